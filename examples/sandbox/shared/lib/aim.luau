local land = require("./land")

local REACH = 56

-- Returns the cell in which a miner would dig or build.
return function(miner: Entity): vector
	local from, move = miner.Transform.position, miner.Input.move
	local offset = vec2(miner.Transform.scale.x * land.TILE, 0)
	if miner.Miner.uses_mouse then
		offset = miner.Input.pointer - from
		offset *= REACH / math.max(vector.magnitude(offset), REACH)
	elseif math.abs(move.y) > 0.5 then
		offset = vec2(math.round(move.x), math.round(move.y)) * land.TILE
	end
	return tiles.cell_at(land.ground(), from + offset)
end
