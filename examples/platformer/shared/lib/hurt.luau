local SAFE_MS = 1200

return function(goose: Entity, damage: number)
	if goose:timer_ms("safe") then
		return
	end
	goose:start_timer("safe", SAFE_MS)
	goose.Goose.hearts -= damage
	goose.Goose.state = "hurt"
	goose.Mover.velocity = vec2(-70 * goose.Transform.scale.x, -260)
	emit.Hurt({ goose = goose })
end
