each_frame("draw", function()
	local wave = {}
	for x = -150, 150, 5 do
		table.insert(wave, vec2(x, 55 + 12 * math.sin(x / 20 + time.scene_ms / 300)))
	end
	draw.line(wave, { width = 2, color = "#3fa7d6" })
	draw.rect(vec2(-110, -15), vec2(44, 44), { color = "#ee6352", rotation = 0.3 })
	draw.circle(vec2(-40, -15), 26, { color = "#59cd90", width = 4 })
	draw.polygon({ vec2(5, 10), vec2(35, -42), vec2(65, 10) }, { color = "#fac05e" })
	draw.sprite("goose.png", vec2(110, -15), { frame = 11, scale = vec2(2, 2) })
	draw.rect(camera.size / 2, camera.size - vec2(8, 8), { screen = true, width = 1 })
end)
