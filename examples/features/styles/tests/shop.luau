test("a button has its style's padding around its font's line", function(t)
	assert(t.join("Ann").ui.find("Buy a bun").size.y == 5 + 8 + 5)
end)
