local land = {
	TILE = 16,
	-- In cells.
	WIDTH = 128,
	HEIGHT = 64,
	SURFACE = 16,
	-- A block's number is its frame in assets/blocks.png.
	AIR = 0,
	GRASS = 1,
	DIRT = 2,
	STONE = 3,
	GOLD = 4,
	BRICK = 5,
	PLANK = 6,
	BEDROCK = 7,
}

-- The blocks that can be dug.
land.BLOCKS = {
	[land.GRASS] = { dig_ms = 200, color = "#6cc24a", sound = "sounds/dig.wav", gives = land.DIRT },
	[land.DIRT] = { dig_ms = 200, color = "#ad6f45", sound = "sounds/dig.wav" },
	[land.STONE] = { dig_ms = 400, color = "#9a9db2", sound = "sounds/mine.wav" },
	[land.GOLD] = { dig_ms = 700, color = "#ffd166", sound = "sounds/mine.wav" },
	[land.BRICK] = { dig_ms = 300, color = "#e57c58", sound = "sounds/mine.wav" },
	[land.PLANK] = { dig_ms = 200, color = "#e9ba78", sound = "sounds/dig.wav" },
}

function land.ground(): Entity
	return (assert(world.tilemap("ground")))
end

function land.contains(cell: vector): boolean
	return cell.x >= 0 and cell.x < land.WIDTH and cell.y >= 0 and cell.y < land.HEIGHT
end

return land
