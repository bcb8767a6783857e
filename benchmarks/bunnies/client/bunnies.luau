local HALF_WIDTH, HALF_HEIGHT, GRAVITY = 640, 360, 1800

on.SceneStarted(function()
	for _ = 1, world.Warren.count do
		local bunny =
			world.spawn("bunny", vec2((2 * math.random() - 1) * HALF_WIDTH, -math.random() * HALF_HEIGHT))
		bunny.Hop.velocity = vec2(600 * math.random() - 300, 600 * math.random() - 300)
	end
end)

rule("hop", { "Transform", "Hop" }, function(e, dt)
	local velocity = e.Hop.velocity + vec2(0, GRAVITY * dt)
	local position = e.Transform.position + velocity * dt
	if math.abs(position.x) > HALF_WIDTH then
		position = vec2(math.sign(position.x) * HALF_WIDTH, position.y)
		velocity = vec2(-velocity.x, velocity.y)
	end
	if math.abs(position.y) > HALF_HEIGHT then
		position = vec2(position.x, math.sign(position.y) * HALF_HEIGHT)
		velocity = vec2(velocity.x, -velocity.y)
	end
	e.Transform.position = position
	e.Hop.velocity = velocity
end)
