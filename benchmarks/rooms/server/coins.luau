-- Each room has 50 coins, which are saved wherever they lie.
each_tick("scatter", function()
	if world.count({ "Coin" }) < 50 then
		world.spawn("coin", vec2(math.random(-300, 300), math.random(-300, 300)))
	end
end)

rule("take", { "Transform", "Purse" }, function(e)
	for _, coin in world.near(e.Transform.position, 18, { "Coin" }) do
		coin:despawn()
		e.Purse.coins += 1
	end
end)
