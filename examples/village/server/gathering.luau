local bag = require("./lib/bag")

local HONK_RANGE = 52

local function gather(source: Entity, goose: Entity)
	if source.Source.left == 0 then
		return
	end
	source.Source.left -= 1
	bag.give(goose, source.Source.item, 1)
	local is_rock = source:has("Usable") and source.Usable.needs_pickaxe
	emit.Puff({
		particles = if is_rock then "chips" else "leaves",
		sound = if is_rock then "sounds/mine.wav" else "sounds/pick.wav",
		position = source.Transform.position,
	})
end

hook("bush", "Usable.on_use", gather)
hook("mushrooms", "Usable.on_use", gather)
hook("ore", "Usable.on_use", gather)

on.Honked(function(event)
	for _, tree in world.near(event.goose.Transform.position, HONK_RANGE, { "Shakeable" }) do
		gather(tree, event.goose)
	end
end)

-- Timers are saved with their entity, so a restart neither resets nor skips the wait.
rule("regrow", { "Source", "Sprite" }, function(e)
	if e.Source.left < e.Source.most and not e:timer_ms("regrow") then
		e:start_timer("regrow", e.Source.regrow_ms)
	end
	e.Sprite.frame = e.Source.left + 1
end)

on.TimerFired(function(event)
	if event.entity and event.name == "regrow" then
		event.entity.Source.left += 1
	end
end)
