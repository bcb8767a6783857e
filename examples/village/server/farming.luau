local bag = require("./lib/bag")
local field = require("../shared/lib/field")
local reach = require("../shared/lib/reach")

local DUG_TILE = 338
local STAGE_MS, RIPE = 10_000, 4

local function plant(goose: Entity, position: vector)
	bag.take(goose, "seeds", 1)
	local crop = world.spawn("crop", position)
	crop.Crop.planter, crop.Crop.planter_name = goose.Player.id, goose.Player.name
	crop:start_timer("grow", STAGE_MS, { repeats = true })
end

on.Tend(function(command, goose)
	local cell = vector.floor(command.cell)
	local job, position = field.plot(cell)
	if not (job and reach.allows(goose, position)) then
		return
	elseif job == "Dig" then
		-- Changed tiles are saved with the room.
		tiles.set(assert(world.tilemap("field")), cell, DUG_TILE)
	elseif bag.count(goose, "seeds") > 0 then
		plant(goose, position)
	else
		emit.Told({ goose = goose, text = "No seeds. Mabel sells them." })
		return
	end
	goose:play("peck", "idle")
	emit.Puff({ particles = "chips", sound = "sounds/dig.wav", position = position })
end)

on.TimerFired(function(event)
	local crop = event.entity
	if crop and event.name == "grow" then
		crop.Crop.stage += 1
		crop.Sprite.frame = crop.Crop.stage
		if crop.Crop.stage == RIPE then
			crop:cancel_timer("grow")
			crop.Usable.verb = "Harvest"
		end
	end
end)

hook("crop", "Usable.on_use", function(crop, goose)
	if crop.Crop.planter ~= goose.Player.id then
		emit.Told({ goose = goose, text = `Beaks off! {crop.Crop.planter_name} planted that.` })
	elseif crop.Crop.stage < RIPE then
		emit.Told({ goose = goose, text = "It is still growing." })
	else
		bag.give(goose, "pumpkin", 1)
		emit.Puff({ particles = "leaves", sound = "sounds/pick.wav", position = crop.Transform.position })
		crop:despawn()
	end
end)
