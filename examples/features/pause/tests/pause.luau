test("online, a pause covers only its own player's view", function(t)
	local ann, ball = t.join("Ann"), world.all({ "Shape" })[1]
	t.step(40)
	local was = ball.Transform.position
	t.step(10)
	assert(ann.world.top_scene() == "paused" and ball.Transform.position ~= was)
	ann.input.pause = true
	t.step(2)
	assert(ann.world.top_scene() == nil)
end)
