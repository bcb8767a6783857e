-- The tile layer that can be farmed.
local field = {}

-- What a cell is ready for, by its tile's class in Tiled, and where it is.
function field.plot(cell: vector): ("Dig" | "Plant" | nil, vector)
	local layer = world.tilemap("field")
	local tile = if layer then tiles.get(layer, cell) else 0
	if not layer or tile == 0 then
		return nil, vector.zero
	end
	local center = tiles.center_of(layer, cell)
	if world.nearest(center, 1, { "Crop" }) then
		return nil, center
	end
	return if tiles.info(layer, tile).class == "dug" then "Plant" else "Dig", center
end

return field
