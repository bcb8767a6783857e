test("every ease ends on the very spot", function(t)
	t.step(60)
	assert(world.all({ "Shape" })[1].Transform.position.x == 0)
	t.step(60)
	for _, dot in world.all({ "Shape" }) do
		assert(dot.Transform.position.x == 120 and dot.Shape.kind == "rect")
	end
end)
