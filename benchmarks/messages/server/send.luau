on.Start(function()
	world.Sender.is_started = true
	world.Sender.due = math.random()
end)

each_tick("send", function(dt)
	if not world.Sender.is_started then
		return
	end
	world.Sender.due += world.Load.per_second * dt
	while world.Sender.due >= 1 do
		world.Sender.due -= 1
		post.Scored({ name = world.Room.name, points = time.tick, posted_ms = time.utc_ms })
	end
end)
