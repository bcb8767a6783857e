test("a guard rests with shut eyes, and turns back", function(t)
	local guard = world.all({ "Guard" })[1]
	t.step(70)
	assert(guard.Guard.legs == "resting" and guard.Shape.color == "#555577")
	t.step(30)
	assert(guard.Guard.pace < 0 and guard.Shape.color == "#fac05e")
end)
