on.SceneStarted(function()
	for _ = 1, 200 do
		world.spawn("dot")
	end
end)

each_tick("beat", function()
	world.Beacon.beat += 1
	local isPlayed = false
	for _, e in world.all({ "Player" }) do
		isPlayed = isPlayed or e.Player.connected
	end
	print(`sent {world.Beacon.beat} to {if isPlayed then "players" else "nobody"}`)
end)

-- Each dot turns about twice a second, so that snapshots are as large as a busy game's.
rule("drift", { "Transform", "Drift" }, function(e, dt)
	if math.random(15) == 1 then
		e.Drift.velocity = vec2(math.random(-80, 80), math.random(-80, 80)) - e.Transform.position
	end
	e.Transform.position += e.Drift.velocity * dt
end)
