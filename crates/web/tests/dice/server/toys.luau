hook("Toy.on_poke", function(e)
	assert(math.random(50) > 1, "poked too hard")
	physics.impulse(e, vec2(math.random(-20, 20), -10))
end)

hook("toy", "Toy.on_poke", function(e)
	pcall(super, e)
	super(e)
end)

rule("poke", { "Toy" }, function(e)
	e.Toy:on_poke()
end)

task("play", function()
	local ramp = world.spawn("ramp")
	for _, ease in { "in_out_elastic", "out_sine", "in_expo", "out_circ" } do
		world.spawn("toy", vec2(math.random(-40, 40), 0))
		world.spawn("runner", vec2(math.random(-40, 40), 0))
		tweens.start(ramp.Transform, { rotation = math.random() - 0.5 }, 1500, { ease = ease })
		pcall(wait_ms, 2000)
	end
	error("played out")
end)

on.SceneStarted(function()
	tasks.start("play")
end)
