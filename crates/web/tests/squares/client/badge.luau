on.SceneStarted(function()
	-- A local id is far below what 32 bits hold.
	local badge = world.spawn("badge")
	assert(badge.id < -2 ^ 32 and world.get(badge.id) == badge)
	badge.Transform.position = vec2(0, 70)
end)
