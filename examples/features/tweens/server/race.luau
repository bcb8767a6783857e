on.SceneStarted(function()
	for row, ease in { "linear", "in_quad", "out_cubic", "in_out_back", "out_bounce" } do
		local y = row * 28 - 84
		local dot = world.spawn("dot", vec2(-120, y))
		tweens.start(dot.Transform, { position = vec2(120, y) }, 2000, { ease = ease, name = "arrived" })
		tweens.start(dot.Shape, { color = "#ee6352" }, 500, { returns = true, plays = math.huge })
	end
end)

on.TweenFinished(function(event)
	if event.entity then
		event.entity.Shape.kind = "rect"
	end
end)
