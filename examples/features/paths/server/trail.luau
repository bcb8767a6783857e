local MUD = 2

on.SceneStarted(function()
	local maze = assert(world.tilemap("Maze"))
	local from, to = tiles.center_of(maze, vec2(1, 1)), tiles.center_of(maze, vec2(14, 9))
	for _, point in paths.find(maze, from, to, { costs = { [MUD] = 4 } }) or {} do
		world.spawn("crumb", point)
	end
end)
