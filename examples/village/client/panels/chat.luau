-- A pad has no keyboard.
local PHRASES = { "Hello!", "Trade?", "Follow me!", "Thank you!" }

return function(_: Entity, close: () -> ())
	local function say(text: string)
		send.Say({ text = text })
		close()
	end
	ui.box({ style = "menu", anchor = "bottom", modal = true, backdrop = "none" }, function()
		local text, is_entered =
			ui.input("", nil, { placeholder = "Say something", max_len = 80, focus = true })
		if is_entered then
			say(text)
		end
		ui.box({ direction = "row", gap = 2 }, function()
			for _, phrase in PHRASES do
				if ui.button(phrase, { id = phrase }) then
					say(phrase)
				end
			end
			if ui.button("Close") then
				close()
			end
		end)
	end)
end
