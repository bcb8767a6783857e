each_tick("report", function()
	print(`saw {world.Beacon.beat} as {assert(world.me()).id} at {session.link or "home"}`)
end)

each_frame("quit", function()
	if assert(world.me()).Input.quit_pressed then
		window.quit()
	end
end)
