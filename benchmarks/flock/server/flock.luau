local COUNT, SIDE, SIGHT = 5000, 2500, 50

on.SceneStarted(function()
	for _ = 1, COUNT do
		local boid = world.spawn("boid", vec2(math.random() - 0.5, math.random() - 0.5) * SIDE)
		boid.Boid.velocity = vec2(math.random(-50, 50), math.random(-50, 50))
	end
end)

rule("flock", { "Transform", "Boid" }, function(e, dt)
	local push, heading, count = vec2(0, 0), vec2(0, 0), 0
	for _, other in world.near(e.Transform.position, SIGHT, { "Boid" }) do
		if other ~= e then
			push += e.Transform.position - other.Transform.position
			heading += other.Boid.velocity
			count += 1
		end
	end
	if count > 0 then
		e.Boid.velocity += (push + heading / count - e.Boid.velocity) * dt * 0.1
	end
	e.Transform.position += e.Boid.velocity * dt
end)
