local bag = require("./lib/bag")
local reach = require("../shared/lib/reach")

-- What using a thing does is up to its class's `on_use` hook.
on.Use(function(command, goose)
	local thing = command.thing
	if
		not (thing and thing.alive and thing:has("Usable") and reach.allows(goose, thing.Transform.position))
	then
		return
	end
	if thing.Usable.needs_pickaxe and bag.count(goose, "pickaxe") == 0 then
		emit.Told({ goose = goose, text = "A beak won't do. Mabel sells pickaxes." })
		return
	end
	goose:play("peck", "idle")
	thing.Usable:on_use(goose)
end)

local function talk(talker: Entity, goose: Entity)
	emit.Said({ speaker = talker, text = talker.Talker.text }, { to = { goose } })
end

hook("sign", "Usable.on_use", talk)
hook("elder", "Usable.on_use", talk)

hook("rubble", "Usable.on_use", function(rubble)
	emit.Puff({ particles = "chips", sound = "sounds/mine.wav", position = rubble.Transform.position })
	rubble:despawn()
end)

hook("chest", "Usable.on_use", function(chest, goose)
	if chest.Chest.is_looted then
		emit.Told({ goose = goose, text = "Empty. Somebody got here first." })
		return
	end
	chest.Chest.is_looted, chest.Sprite.frame = true, 2
	goose.Bag.gold += chest.Chest.gold
	bag.give(goose, chest.Chest.item, chest.Chest.count)
	emit.Told({ goose = goose, text = `Treasure! And {chest.Chest.gold} gold.`, is_good = true })
end)
