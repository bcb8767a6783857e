on.PlayerJoined(function(event)
	event.player.Diary.visits += 1
	world.Sign.visits += 1
	world.save(
		`{world.Room.name}: visit {event.player.Diary.visits} of {world.Sign.visits}, as {event.player.Player.id}`
	)
end)

on.Saved(function(event)
	print(event.name)
end)

rule("go", { "Input" }, function(e)
	if e.Input.go_pressed then
		e:send_to(if world.Room.name == "cave" then "main" else "cave")
	end
end)

on.PlayerJoined(function(event)
	local diary = event.player.Diary
	print(`{event.player.Player.name} has {diary.steps} steps and {diary.farewells} farewells`)
end)

on.PlayerLeft(function(event)
	event.player.Diary.farewells += 1
end)

rule("step", { "Input", "Diary" }, function(e)
	if e.Input.step_pressed then
		e.Diary.steps += 1
		print(`step {e.Diary.steps}.`)
	end
	if e.Input.misbehave_pressed then
		e:kick()
	end
	if e.Input.keep_pressed then
		world.save("kept")
		print("keeping")
	end
end)
