-- A miner's client runs these rules at once, so a hole or a new block is there without waiting for the server.

local aim = require("./lib/aim")
local bag = require("./lib/bag")
local land = require("./lib/land")

local ROOM_FOR_A_BLOCK = vec2(15.5, 15.5)

rule("choose mouse or keys", { "Miner", "Input" }, function(e)
	if e.Input.dig_there or e.Input.build_there or e.Input.build_there_pressed then
		e.Miner.uses_mouse = true
	elseif e.Input.dig or e.Input.build or e.Input.build_pressed then
		e.Miner.uses_mouse = false
	end
end)

rule("dig", { "Miner", "Input" }, function(e, dt)
	local ground, cell = land.ground(), aim(e)
	local tile = tiles.get(ground, cell)
	local block = land.BLOCKS[tile]
	if not (block and (e.Input.dig or e.Input.dig_there)) then
		e.Miner.progress = 0
		return
	end
	if cell ~= e.Miner.cell then
		e.Miner.cell, e.Miner.progress = cell, 0
	end
	e.Miner.progress += 1000 * dt / block.dig_ms
	if e.Miner.progress >= 1 then
		e.Miner.progress = 0
		tiles.set(ground, cell, land.AIR)
		bag.add(e, block.gives or tile)
		local position = tiles.center_of(ground, cell)
		emit.Puff({ particles = "chips", color = block.color, sound = block.sound, position = position })
	end
end)

rule("build", { "Miner", "Input" }, function(e)
	if not (e.Input.build or e.Input.build_pressed or e.Input.build_there or e.Input.build_there_pressed) then
		return
	end
	local ground, cell = land.ground(), aim(e)
	local position = tiles.center_of(ground, cell)
	local is_free = land.contains(cell)
		and tiles.get(ground, cell) == land.AIR
		and #physics.overlapping(
				{ position = position, size = ROOM_FOR_A_BLOCK },
				{ query = { "Miner" } }
			)
			== 0
	local tile = is_free and bag.take(e)
	if tile then
		tiles.set(ground, cell, tile)
		emit.Puff({ sound = "sounds/land.wav", position = position })
	end
end)
