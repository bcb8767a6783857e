each_tick("spawn", function()
	world.spawn("die", vec2(math.random(-99, 99), math.random(-99, 99)))
	local dice = world.all({ "Die" })
	if #dice > 20 then
		dice[math.random(#dice)]:despawn()
	end
end)

each_tick("use entities as keys", function()
	local set = {}
	for _, die in world.near(vec2(0, 0), 90, { "Die" }) do
		set[die] = typeof(die) == "Entity" and typeof(die.Die) == "Component" and world.get(die.id) == die
	end
	for die, isSound in set do
		assert(isSound)
		world.Tally.sum = world.Tally.sum / 2 + die.id
	end
end)
