rule("ferry", { "Ferry" }, function(e)
	e.Transform.position = vec2(56 + 34 * math.sin(time.scene_ms / 900), 51)
end)

-- The engine adds gravity and does the moving, once these rules are through.
rule("steer", { "Input", "Mover" }, function(e)
	local mover, input = e.Mover, e.Input
	local jumps = input.jump_pressed and mover.on_floor
	mover.velocity = vec2(input.move.x * 110, if jumps then -290 else mover.velocity.y)
	mover.drops = input.move.y > 0.5
end)
