on.SceneStarted(function()
	for row = 0, 4 do
		for column = 0, 4 - row do
			world.spawn("crate", vec2(20 + 18 * column + 9 * row, 66 - 16 * row))
		end
	end
	local ball = world.spawn("ball", vec2(-130, 40))
	physics.impulse(ball, vec2(250, -260) * ball.Body.mass)
end)
