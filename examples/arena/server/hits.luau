local tuning = require("../shared/tuning")

local COLORS = table.freeze({ "#5ec8f2", "#f2766b", "#9be27a", "#f2c75e", "#c792ea", "#f29ad0" })
local HP = 3

local function respawn(fighter: Entity)
	local side = if math.random() < 0.5 then -1 else 1
	fighter.Transform.position = vec2(side * math.random(260, 340), math.random(-150, 150))
	fighter.Fighter.hp = HP
	fighter.Gun.ammo = tuning.MAGAZINE
end

on.PlayerJoined(function(event)
	event.player.Shape.color = COLORS[(world.count({ "Player" }) - 1) % #COLORS + 1]
	respawn(event.player)
end)

-- A shot is judged against where the others were on the shooter's screen, so no one has to lead a target
-- by their own ping.
rule("hit", { "Transform", "Bullet" }, function(bullet)
	local shooter = bullet.owner
	if not shooter then
		bullet:despawn()
		return
	end
	local at = bullet.Transform.position
	for _, victim in world.as_seen_by(shooter).near(at, tuning.FIGHTER_RADIUS + 2, { "Fighter" }) do
		if victim ~= shooter then
			bullet:despawn()
			victim.Fighter.hp -= 1
			emit.Hit({ at = at, was_fatal = victim.Fighter.hp == 0 })
			if victim.Fighter.hp == 0 then
				shooter.Fighter.score += 1
				respawn(victim)
			end
			return
		end
	end
end)
