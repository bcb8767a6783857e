local function burst(at: vector, count: number, speed: number)
	for _ = 1, count do
		local angle = math.random() * 2 * math.pi
		world.spawn("spark", at).Spark.velocity = vec2(math.cos(angle), math.sin(angle))
			* speed
			* math.random()
	end
end

-- The shooter gets this at once, by prediction, and the others from the server. Each gets it once.
on.Fired(function(event)
	burst(event.at, 3, 90)
end)

on.Hit(function(event)
	burst(event.at, if event.was_fatal then 40 else 10, 320)
end)

rule("sparks", { "Transform", "Spark" }, function(e, dt)
	e.Transform.position += e.Spark.velocity * dt
	e.Spark.life_ms -= 1000 * dt
	if e.Spark.life_ms <= 0 then
		e:despawn()
	end
end)
