test("the stack falls, and then everything sleeps", function(t)
	local top = world.all({ "Body" })[15]
	local height = top.Transform.position.y
	t.step(900)
	assert(top.Transform.position.y > height + 10)
	for _, e in world.all({ "Body" }) do
		assert(e.Body.asleep and e.Transform.position.y < 67)
	end
end)
