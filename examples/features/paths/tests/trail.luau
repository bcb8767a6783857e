test("the trail reaches its goal over open ground", function()
	local maze, crumbs = assert(world.tilemap("Maze")), world.all({ "Shape" })
	for _, crumb in crumbs do
		assert(tiles.get(maze, tiles.cell_at(maze, crumb.Transform.position)) == 0)
	end
	assert(tiles.cell_at(maze, crumbs[#crumbs].Transform.position) == vec2(14, 9))
end)
