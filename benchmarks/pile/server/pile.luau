on.SceneStarted(function()
	world.spawn("wall", vec2(0, 450)).Collider.size = vec2(1400, 100)
	world.spawn("wall", vec2(-650, -500)).Collider.size = vec2(100, 2000)
	world.spawn("wall", vec2(650, -500)).Collider.size = vec2(100, 2000)
	world.spawn("paddle", vec2(0, 120))
	for i = 0, 1999 do
		world.spawn(
			if i % 2 == 0 then "crate" else "ball",
			vec2(i % 80 * 14 - 553 + i // 80 % 2 * 3, 90 - i // 80 * 14)
		)
	end
end)
