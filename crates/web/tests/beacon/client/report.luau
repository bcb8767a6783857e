each_frame("report", function()
	local me = assert(world.me())
	print(`saw {world.Beacon.beat} as {me.id} at {session.link or "home"}`)
	if me.Input.quit_pressed then
		window.quit()
	end
end)
