-- It tells the server all that happens, where the tests read it in the log.
local function report(text: string)
	send.Report({ text = text })
end

on.WindowResized(function(event)
	report(`{event.size.x} by {event.size.y} after {time.wall_ms > 1e12}`)
end)

each_frame("form", function()
	-- Where a touch screen has its stick.
	if
		ui.button(
			"Tap",
			{ anchor = "bottom_left", margin = 0, width = 100, height = 80, background = "#f00" }
		)
	then
		report("tapped")
	end
	local text, entered = ui.input("", nil, { anchor = "top_left", width = 200, height = 30, max_len = 12 })
	if entered then
		report(`said {text}`)
	end
	pcall(ui.box, function()
		error("the box is closed all the same")
	end)
	if ui.pressed("menu") then
		world.Screen.paused = true
	end
	if world.Screen.paused then
		ui.menu({
			background = "#00f",
			back = function()
				world.Screen.paused = false
				report(`closed with {ui.binding("move")}`)
			end,
			{ "Settings", ui.settings },
		})
	end
end)
