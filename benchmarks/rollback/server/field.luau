on.SceneStarted(function()
	for i = 0, 49 do
		local position = vec2(i % 10 * 56 - 252, i // 10 * 56 - 140)
		if i % 2 == 0 then
			world.spawn("ball", position)
		else
			world.spawn("crate", position)
		end
	end
end)

on.PlayerJoined(function(event)
	event.player.Transform.position = vec2(math.random(-280, 280), 150)
end)

-- No client can predict a kick, so every snapshot is a rollback, and no body falls asleep.
each_tick("kick", function()
	local bodies = world.all({ "Body" })
	bodies[math.random(#bodies)].Body.velocity = vec2(math.random(-150, 150), math.random(-150, 150))
end)
