test("a goose honks after six steps, and runs on", function(t)
	local goose = world.all({ "Walker" })[1]
	repeat
		t.step(1)
	until goose.Animation.tag == "honk"
	assert(goose.Walker.steps == 6)
	t.step(1)
	assert(goose.Sprite.frame == 14)
	t.step(60)
	assert(goose.Animation.tag == "run" and goose.Walker.steps > 6)
end)
