local TILE = 16

on.SceneStarted(function()
	camera.lag_ms, camera.offset = 110, vec2(0, -16)
	assets.preload(if world.scene() == "meadow" then "dusk" else "meadow")
end)

each_frame("camera", function()
	local me, ground = world.me(), world.tilemap("ground")
	if ground then
		local first, last = tiles.bounds(ground)
		if first and last then
			camera.bound(first * TILE, (last + vec2(1, 1)) * TILE)
		end
	end
	if me and me:has("Goose") then
		camera.follow(me)
	else
		camera.position = world.Flock.checkpoint
	end
end)

on.Hurt(function(event)
	if event.goose == world.me() and world.Options.shakes then
		camera.shake(4, 250)
	end
end)
