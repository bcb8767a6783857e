-- Each tick edits random entries of one map. Compare `--set Settings.entries=10` with the default.

-- The keys are made beforehand, since making a string costs more than an edit does.
local NAMES = {}
for number = 1, 100000 do
	NAMES[number] = `player {number}`
end

on.SceneStarted(function()
	for number = 1, world.Settings.entries do
		world.Board.scores[NAMES[number]] = 0
	end
end)

each_tick("score", function()
	local entries = world.Settings.entries
	for _ = 1, world.Settings.edits do
		world.Board.scores[NAMES[math.random(entries)]] += 1
	end
end)
