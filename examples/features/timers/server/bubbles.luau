on.SceneStarted(function()
	world.start_timer("blow", 250, { repeats = true })
end)

on.TimerFired(function(event)
	if event.name == "blow" then
		world.spawn("bubble", vec2(math.random(-140, 140), math.random(-70, 70))):start_timer("pop", 1000)
	elseif event.entity then
		event.entity:despawn()
	end
end)
