local hurt = require("./lib/hurt")

rule("prowl", { "Transform", "Fox", "Mover" }, function(e)
	local facing = e.Transform.scale.x
	local nose = e.Transform.position + vec2(facing * 9, 0)
	local is_blocked = e.Mover.on_wall and e.Mover.wall_normal.x * facing < 0
	if
		is_blocked
		or e.Mover.on_floor and not physics.ray(nose, nose + vec2(0, 26), { query = { "Tilemap" } })
	then
		facing = -facing
		e.Transform.scale = vec2(facing, 1)
	end
	e.Mover.velocity = vec2(facing * e.Fox.speed, e.Mover.velocity.y)
end)

hook("fox", "Touchable.on_touch", function(fox, goose)
	if goose.Mover.velocity.y <= 0 or goose.Transform.position.y > fox.Transform.position.y - 8 then
		hurt(goose, 1)
		return
	end
	goose.Mover.velocity = vec2(goose.Mover.velocity.x, -280)
	emit.Puff({ particles = "dust", sound = "sounds/stomp.wav", position = fox.Transform.position })
	fox:remove("Touchable")
	fox.Fox.speed = 0
	fox:play("squashed")
	fox:start_timer("vanish", 500)
end)

on.TimerFired(function(event)
	if event.entity and event.name == "vanish" then
		emit.Puff({ particles = "dust", position = event.entity.Transform.position })
		event.entity:despawn()
	end
end)

on.Honked(function(event)
	local from = event.goose.Transform.position
	for _, fox in world.near(from, 72, { "Fox" }) do
		fox.Transform.scale = vec2(if fox.Transform.position.x < from.x then -1 else 1, 1)
	end
end)
