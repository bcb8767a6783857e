task("build", function()
	for brick = 0, 39 do
		local row = brick // 10
		world.spawn("brick", vec2(brick % 10 * 24 + row % 2 * 12 - 114, 40 - row * 12))
		wait_ms(50)
	end
end)

task("paint", function()
	after("build")
	for _, brick in world.all({ "Shape" }) do
		brick.Shape.color = "#fac05e"
		wait_ms(0)
	end
end)

on.SceneStarted(function()
	tasks.start("paint")
	tasks.start("build")
end)
