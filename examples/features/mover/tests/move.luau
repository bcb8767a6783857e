test("a player crosses the hill and rides the ferry with no correction", function(t)
	t.network({ latency_ms = 100 })
	local ann, ferry = t.join("Ann"), world.all({ "Ferry" })[1]
	t.step(60)
	for tick = 1, 400 do
		local gap = ferry.Transform.position.x - ann.player.Transform.position.x
		local is_aboard = ann.player.Mover.floor == ferry
		ann.input.move = vec2(math.clamp(gap / 30, -1, 1), 0)
		ann.input.jump = not is_aboard and ann.player.Transform.position.y > 50 and tick % 2 == 0
		t.step(1)
	end
	assert(ann.player.Mover.floor == ferry and ann.net.corrections == 0)
end)
