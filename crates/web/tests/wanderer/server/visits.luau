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
