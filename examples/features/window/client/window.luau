on.WindowResized(function(event)
	world.Window.news = `Resized to {event.size.x} by {event.size.y}`
end)

on.WindowUnfocused(function()
	world.Window.left_at_ms = time.wall_ms
end)

on.WindowFocused(function()
	world.Window.news = `You were away for {(time.wall_ms - world.Window.left_at_ms) // 1000} s`
end)

each_frame("window", function()
	ui.label(world.Window.news)
	window.fullscreen = ui.toggle("Fullscreen", window.fullscreen)
	if ui.button("Quit") then
		window.quit()
	end
end)
