-- Each level has its music, which ends with it.
on.SceneStarted(function()
	audio.play(
		`sounds/{world.scene()}.ogg`,
		{ bus = "music", loop = true, fade_in_ms = 300, fade_out_ms = 600 }
	)
end)

each_frame("muffle", function()
	audio.set("music", "muffle.mix", if world.top_scene() == "paused" then 1 else 0, 100)
end)

on.Puff(function(event)
	if event.particles == "confetti" then
		audio.play("sounds/home.ogg", { bus = "fanfare" })
	elseif event.sound ~= "" then
		audio.play(event.sound, { position = event.position })
	end
end)

on.Vanished(function(event)
	if event.class == "bread" then
		audio.play("sounds/bread.wav", { position = event.position, pitch = 1 + math.random() * 0.12 })
	end
end)

on.AnimationEvent(function(event)
	audio.play("sounds/step.wav", { follow = event.entity, volume = 2, pitch = 0.9 + math.random() * 0.2 })
end)

on.Hurt(function(event)
	audio.play("sounds/hurt.wav", { follow = event.goose })
end)

-- Each goose has a voice of its own.
on.Honked(function(event)
	audio.play("sounds/honk.wav", { follow = event.goose, pitch = 0.85 + event.goose.id % 5 * 0.08 })
end)
