test("a pad stays lit until the last puck has left it", function(t)
	local pad = world.all({ "Pad" })[1]
	t.step(30)
	assert(#pad.Collider.touching == 2)
	t.step(30)
	assert(#pad.Collider.touching == 1 and pad.Shape.color == "#59cd90")
	t.step(60)
	assert(#pad.Collider.touching == 0 and pad.Shape.color == "#2e3852")
end)
