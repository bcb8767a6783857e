-- These rules run on the server, and at once on the client of whoever owns the entity.

local tuning = require("./tuning")

rule("walk", { "Transform", "Fighter", "Input" }, function(e, dt)
	local to = e.Transform.position + e.Input.move * tuning.WALK_SPEED * dt
	for _, pillar in world.near(to, 64, { "Pillar" }) do
		local center, clearance = pillar.Transform.position, pillar.Pillar.radius + tuning.FIGHTER_RADIUS
		if vector.magnitude(to - center) < clearance then
			to = center + vector.normalize(to - center) * clearance
		end
	end
	e.Transform.position = vector.clamp(to, -tuning.EDGE, tuning.EDGE)
	local aim = e.Input.aim - e.Transform.position
	e.Transform.rotation = math.atan2(aim.y, aim.x)
end)

rule("shoot", { "Transform", "Gun", "Input" }, function(e, dt)
	local gun = e.Gun
	gun.cooldown_ms -= 1000 * dt
	if gun.reload_ms > 0 then
		gun.reload_ms -= 1000 * dt
		gun.ammo = if gun.reload_ms == 0 then tuning.MAGAZINE else gun.ammo
	elseif gun.ammo == 0 or e.Input.reload_pressed and gun.ammo < tuning.MAGAZINE then
		gun.reload_ms = tuning.RELOAD_MS
	elseif (e.Input.fire or e.Input.fire_pressed) and gun.cooldown_ms == 0 then
		local aim = vec2(math.cos(e.Transform.rotation), math.sin(e.Transform.rotation))
		local muzzle = e.Transform.position + aim * (tuning.FIGHTER_RADIUS + 8)
		local bullet = world.spawn("bullet", muzzle)
		bullet.Bullet.velocity = aim * tuning.BULLET_SPEED
		bullet.Transform.rotation = e.Transform.rotation
		gun.ammo -= 1
		gun.cooldown_ms = tuning.COOLDOWN_MS
		emit.Fired({ at = muzzle })
	end
end)

rule("fly", { "Transform", "Bullet" }, function(e, dt)
	e.Transform.position += e.Bullet.velocity * dt
	e.Bullet.life_ms -= 1000 * dt
	local pillar = world.nearest(e.Transform.position, 64, { "Pillar" })
	local is_blocked = pillar
		and vector.magnitude(pillar.Transform.position - e.Transform.position) < pillar.Pillar.radius
	if is_blocked or e.Bullet.life_ms <= 0 then
		e:despawn()
	end
end)
