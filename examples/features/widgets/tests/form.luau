test("the mouse works the widgets", function(t)
	local ann = t.join("Ann")
	ann.ui.click("Honk (0)")
	ann.ui.click("The sea")
	ann.ui.click("Type here")
	ann.ui.type("Gertrude")
	local form = ann.world.Form
	assert(form.honks == 1 and form.pond == 8 and form.name == "Gertrude")
end)

test("so does a pad", function(t)
	local ann = t.join("Ann")
	for _, button in { "pad_down", "pad_down", "pad_south", "pad_down", "pad_right" } do
		ann.ui.press(button)
	end
	assert(not ann.world.Form.loud and math.abs(ann.world.Form.hunger - 0.65) < 0.001)
end)
