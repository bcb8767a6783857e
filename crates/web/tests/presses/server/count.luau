rule("count", { "Input", "Count" }, function(e)
	if e.Input.fire_pressed then
		e.Count.presses += 1
	end
end)
