rule("walk", { "Transform", "Input" }, function(e, dt)
	local position = e.Transform.position + e.Input.move * 60 * dt
	e.Transform.position = vec2(math.clamp(position.x, -140, 140), position.y)
end)
