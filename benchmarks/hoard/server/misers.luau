-- Each of 100,000 saved entities changes in every tick, so that no checkpoint can leave any out.
on.SceneStarted(function(event)
	for number = 1, if event.restored then 0 else 100000 do
		world.spawn("miser", vec2(number % 317, number // 317)).Miser.name = `Miser {number}`
	end
end)

rule("hoard", { "Miser", "Transform" }, function(e, dt)
	e.Miser.gold += 1
	e.Transform.position += vec2(dt, 0)
end)
