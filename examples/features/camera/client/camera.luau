on.SceneStarted(function()
	camera.follow(world.me())
	camera.lag_ms = 120
	camera.bound(vec2(0, 0), vec2(400, 300))
	tweens.start(camera, { zoom = 2 }, 800, { ease = "out_cubic" })
end)

rule("stomp", { "Input" }, function(e)
	if e.Input.stomp_pressed then
		camera.shake(6, 300)
	end
end)
