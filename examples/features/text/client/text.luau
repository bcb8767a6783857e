each_frame("text", function()
	ui.box({ anchor = "center", gap = 12, align = "center" }, function()
		ui.label(
			"Honk!",
			{ font = "pixel.ttf", size = 64, color = "#ffb347", outline = 3, shadow = vec2(0, 5) }
		)
		ui.label("A line that is too long for its width breaks between words, and each part is aligned.", {
			width = 260,
			size = 12,
			text_align = "center",
		})
		-- The pixel font has no Greek and no arrows, so those come from the built-in font.
		ui.label("Geese → χήνες", { font = "pixel.ttf", size = 16, color = "#9fd8ff" })
	end)
	hud.text("hud.text needs only a place", vec2(472, 250), { size = 10, align = "right", color = "#9aa5b8" })
end)
