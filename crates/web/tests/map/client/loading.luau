each_frame("loading", function()
	if assets.progress < 1 then
		hud.text("████", vec2(10, 10))
	end
end)
