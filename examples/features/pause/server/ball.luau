on.SceneStarted(function()
	local ball = world.all({ "Shape", without = { "Screen" } })[1]
	tweens.start(ball.Transform, { position = vec2(120, 0) }, 2000, { returns = true, plays = math.huge })
end)
