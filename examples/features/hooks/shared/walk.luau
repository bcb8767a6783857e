rule("walk", { "Transform", "Input" }, function(e, dt)
	e.Transform.position += e.Input.move * 90 * dt
end)
