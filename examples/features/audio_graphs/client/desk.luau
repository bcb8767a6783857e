on.SceneStarted(function()
	audio.play("theme")
end)

each_frame("desk", function()
	ui.box({ anchor = "center", gap = 12 }, function()
		if ui.button("Fire") then
			audio.set(audio.play("laser"), "beam.hz", 120, 250)
		end
		ui.settings()
	end)
end)
