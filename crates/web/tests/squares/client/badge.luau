on.SceneStarted(function()
	world.spawn("badge", vec2(0, 70))
end)
