-- Each tick edits random entries of one map. Compare `--set Settings.entries=10` with the default.
on.SceneStarted(function()
	for number = 1, world.Settings.entries do
		world.Board.scores[`player {number}`] = 0
	end
end)

rule("score", function()
	local entries = world.Settings.entries
	for _ = 1, world.Settings.edits do
		world.Board.scores[`player {math.random(entries)}`] += 1
	end
end)
