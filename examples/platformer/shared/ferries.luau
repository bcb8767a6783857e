-- The class is `predicted` and this follows the clock, so every client knows just where a raft is.
rule("ferry", { "Transform", "Ferry" }, function(e)
	local angle = 2 * math.pi * time.scene_ms / e.Ferry.period_ms
	e.Transform.position = e.Ferry.home + e.Ferry.reach * (1 - math.cos(angle)) / 2
end)

hook("Ferry.on_added", function(e)
	e.Ferry.home = e.Transform.position
end)

rule("bees look ahead", { "Transform", "Ferry", "Hazard" }, function(e)
	local is_outbound = time.scene_ms % e.Ferry.period_ms < e.Ferry.period_ms / 2
	e.Transform.scale = vec2(if is_outbound == (e.Ferry.reach.x >= 0) then 1 else -1, 1)
end)
