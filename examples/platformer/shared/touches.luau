local hurt = require("./lib/hurt")

rule("touch", { "Goose", "Collider" }, function(e)
	for _, other in physics.overlapping(e) do
		if other:has("Hazard") then
			hurt(e, other.Hazard.damage)
		elseif other:has("Touchable") then
			other.Touchable:on_touch(e)
		end
	end
end)

hook("bread", "Touchable.on_touch", function(bread)
	world.Flock.bread += 1
	bread:despawn()
end)

hook("spring", "Touchable.on_touch", function(spring, goose)
	if goose.Mover.velocity.y >= 0 then
		goose:cancel_timer("rising")
		goose.Mover.velocity = vec2(goose.Mover.velocity.x, -470)
		spring:play("bounce", "rest")
		emit.Puff({ particles = "dust", sound = "sounds/spring.wav", position = spring.Transform.position })
	end
end)
