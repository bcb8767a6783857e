test("a long line wraps within its width", function(t)
	local line = "A line that is too long for its width breaks between words, and each part is aligned."
	local size = t.join("Ann").ui.find(line).size
	assert(size.x == 260 and size.y > 3 * 12)
end)
