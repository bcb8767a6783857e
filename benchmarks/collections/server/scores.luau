-- Each tick edits random entries of one map. Compare `--set Settings.entries=10` with the default.
-- `Settings.active` limits the edits to that many entries, spread over the map, which then stay in the CPU's cache.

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
	local active = math.min(world.Settings.active, world.Settings.entries)
	local spacing = world.Settings.entries // active
	for _ = 1, world.Settings.edits do
		world.Board.scores[NAMES[math.random(active) * spacing]] += 1
	end
end)
