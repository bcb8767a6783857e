local TILE = 16

on.SceneStarted(function()
	camera.lag_ms = 110
end)

each_frame("camera", function()
	local ground = world.tilemap("ground")
	if ground then
		local first, last = tiles.bounds(ground)
		if first and last then
			camera.bound(first * TILE, (last + vec2(1, 1)) * TILE)
		end
	end
	camera.follow(world.me())
end)
