rule("walk", { "Transform", "Input" }, function(e, dt)
	e.Transform.position += e.Input.move * 120 * dt
end)
