-- The first is lowered, and the second runs in the VM.

rule("orbit", { "Transform", "Die" }, function(e, dt)
	local angle = e.Die.wave + dt
	e.Transform.position += vec2(math.cos(angle), math.sin(angle)) * math.random()
end)

rule("wave", { "Die" }, function(e)
	local x, sum = math.random(), 0
	for _, name in
		{ "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log", "log10" }
	do
		sum += math[name](x) * 1e3 + math[name](e.Die.wave % 1 + 1e-9)
	end
	e.Die.wave = sum + math.atan2(x, -2) + x ^ 1.7 + math.log(x, 2) + math.noise(x, sum) + math.sin(1e22 * x)
	world.Tally.sum += assert(tonumber(string.format("%.17g", e.Die.wave)))
end)
