on.SceneStarted(function()
	world.start_timer("show how it looks", 500)
end)

on.TimerFired(function()
	world.push_scene("paused")
end)

each_tick("pause", function()
	local me = world.me()
	if me and me.Input.pause_pressed and not world.pop_scene() then
		world.push_scene("paused")
	end
end)
