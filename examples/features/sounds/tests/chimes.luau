test("four chimes ring, one after another, and the fire burns on", function(t)
	local ann, pitches = t.join("Ann"), {}
	for _ = 1, 120 do
		t.step(1)
		for _, sound in ann.world.all({ "Sound", without = { "Shape" } }) do
			if pitches[#pitches] ~= sound.Sound.pitch then
				table.insert(pitches, sound.Sound.pitch)
			end
		end
	end
	assert(#pitches == 4 and ann.world.count({ "Sound" }) == 1)
end)
