on.SceneStarted(function()
	for x = -80, 80, 160 do
		local lever, door = world.spawn("lever", vec2(x, 40)), world.spawn("door", vec2(x, -20))
		door:subscribe(lever, "Pulled")
		lever:start_timer("pull", 1000 + x, { repeats = true })
	end
end)

on.TimerFired(function(event)
	emit.Pulled({ lever = event.entity })
end)

-- It runs first, so the door sees the lever as it is now.
default.Pulled(function(event)
	event.lever.Lever.is_down = not event.lever.Lever.is_down
	event.lever.Transform.rotation = if event.lever.Lever.is_down then 0.8 else 0
end)

hook("door", "Pulled", function(door, event)
	door.Transform.scale = vec2(if event.lever.Lever.is_down then 0.2 else 1, 1)
end)

each_tick("count", function()
	world.Tally.pulls += #world.events("Pulled")
end)
