local land = require("../shared/lib/land")

local GEM_CHANCE = 0.15

local function block_at(cell: vector, depth: number, seed: number): number
	if cell.y >= land.HEIGHT - 3 then
		return land.BEDROCK
	elseif depth == 0 then
		return land.GRASS
	elseif depth < 4 + 3 * math.noise(cell.x / 5, cell.y / 5, seed) then
		return land.DIRT
	elseif math.noise(cell.x / 3, cell.y / 3, seed + 1) > 0.42 then
		return land.GOLD
	end
	return land.STONE
end

local function generate(ground: Entity, backdrop: Entity)
	local seed = math.random() * 200
	for x = 0, land.WIDTH - 1 do
		local top = land.SURFACE + math.round(6 * math.noise(x / 14, 0.5, seed))
		for y = top, land.HEIGHT - 1 do
			local cell, depth = vec2(x, y), y - top
			local block = block_at(cell, depth, seed)
			local is_cave = depth > 3 and math.noise(x / 9, y / 5, seed + 2) > 0.2
			tiles.set(backdrop, cell, if block == land.GOLD then land.STONE else block)
			if block == land.BEDROCK or not is_cave then
				tiles.set(ground, cell, block)
				local above = cell - vec2(0, 1)
				if depth > 0 and tiles.get(ground, above) == land.AIR and math.random() < GEM_CHANCE then
					world.spawn("gem", tiles.center_of(ground, above) + vec2(0, 2))
				end
			end
		end
	end
end

on.SceneStarted(function(event)
	if not event.restored then
		generate(land.ground(), assert(world.tilemap("backdrop")))
	end
end)

-- A new miner starts on top of whatever is in the middle of the world.
on.PlayerJoined(function(event)
	if not event.restored then
		local ground = land.ground()
		local cell = vec2(land.WIDTH / 2 + math.random(-3, 3), -1)
		while tiles.get(ground, cell + vec2(0, 1)) == land.AIR do
			cell += vec2(0, 1)
		end
		event.player:teleport(tiles.center_of(ground, cell))
	end
end)
