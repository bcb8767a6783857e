-- Named to run last, so that it is on top of any panel.
local TOAST_MS = 3000

on.Told(function(event)
	world.Toast.text = event.text
	world.start_timer("toast", TOAST_MS)
end)

each_frame("toast", function()
	if world.timer_ms("toast") then
		ui.label(world.Toast.text, { style = "bubble", anchor = "top", margin = 24 })
	end
end)
