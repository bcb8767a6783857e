test("walking onto a coin takes it, and another appears", function(t)
	local ann = t.join("Ann")
	ann.input.move = vec2(1, 0)
	t.step(40)
	assert(ann.player.Purse.coins == 1)
	assert(world.count({ "Coin" }) == 5)
end)

test("a friend on a bad link sees the score", function(t)
	t.network({ latency_ms = 80, jitter_ms = 20, loss = 0.1 })
	local ann, bo = t.join("Ann"), t.join("Bo")
	ann.player.Purse.coins = 7
	t.step(60)
	assert(assert(bo.world.get(ann.player.id)).Purse.coins == 7)
end)

test("a honk makes one ripple for everyone", function(t)
	local ann, bo = t.join("Ann"), t.join("Bo")
	ann.input.honk = true
	t.step(10)
	assert(ann.world.count({ "Ripple" }) == 1)
	assert(bo.world.count({ "Ripple" }) == 1)
end)
