on.SceneStarted(function()
	world.start_timer("puff", 600, { repeats = true })
end)

on.TimerFired(function()
	particles.burst("feathers", vec2(70, -10))
end)
