rule("walk", { "Transform", "Input" }, function(e, dt)
	e.Transform.position =
		vector.clamp(e.Transform.position + e.Input.move * 200 * dt, vec2(-300, -300), vec2(300, 300))
end)
