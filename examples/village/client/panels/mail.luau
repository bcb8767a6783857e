local widgets = require("../lib/widgets")

local function received(me: Entity)
	for _, letter in me.Mailbox.letters do
		ui.box({ style = "card" }, function()
			ui.label(letter.from, { color = "accent" })
			ui.label(letter.text)
			ui.box({ direction = "row", gap = 4, wrap = true }, function()
				if letter.gold > 0 then
					widgets.gold(letter.gold)
				end
				for item, count in letter.items do
					widgets.tally(item, count)
				end
			end)
		end)
	end
	if #me.Mailbox.letters == 0 then
		ui.label("No letters yet.")
	end
end

local function write()
	local draft = world.Draft
	draft.letter.to = ui.input("", draft.letter.to, { placeholder = "To whom?", max_len = 64 })
	draft.letter.text = ui.input("", draft.letter.text, { placeholder = "Your note", max_len = 80 })
	ui.label(
		"Letters find geese in any zone, and wait for those who are away.",
		{ style = "heading", grow = 1 }
	)
	if ui.button("Send", { disabled = draft.letter.to == "" }) then
		send.SendLetter({ letter = draft.letter })
		draft.letter = {}
	end
end

local function enclose(me: Entity)
	local draft = world.Draft
	local step = widgets.gold_steps(draft.letter.gold, { -10, 1, 10 })
	draft.letter.gold = math.clamp(draft.letter.gold + (step or 0), 0, me.Bag.gold)
	for _, stack in me.Bag.items do
		local count = draft.letter.items[stack.item] or 0
		if widgets.item(stack.item, `{count} of {stack.count}`) then
			draft.letter.items[stack.item] = if count < stack.count then count + 1 else nil
		end
	end
end

return function(me: Entity, close: () -> ())
	widgets.panel("Mail", function()
		ui.box({ direction = "row", gap = 8 }, function()
			widgets.column("Received", function()
				received(me)
			end)
			widgets.column("Write", write)
			widgets.column("Enclose", function()
				enclose(me)
			end)
		end)
		if ui.button("Close") then
			close()
		end
	end)
end
