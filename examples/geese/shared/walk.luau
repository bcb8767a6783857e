-- Rules in shared/ are for what a player steers.

local EDGE = vec2(300, 160)

rule("walk", { "Transform", "Walker", "Input" }, function(e, dt)
	local move = e.Input.move
	local to = e.Transform.position + move * e.Walker.speed * dt
	e.Transform.position = vec2(math.clamp(to.x, -EDGE.x, EDGE.x), math.clamp(to.y, -EDGE.y, EDGE.y))
	if move.x ~= 0 then
		-- A negative scale mirrors the picture.
		e.Transform.scale = vec2(2 * math.sign(move.x), 2)
	end
end)

rule("honk", { "Transform", "Input" }, function(e)
	if e.Input.honk_pressed then
		emit.Honked({ at = e.Transform.position })
	end
end)
