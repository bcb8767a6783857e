rule("run", { "Input", "Mover" }, function(e)
	e.Mover.velocity = e.Input.move * 180
end)
