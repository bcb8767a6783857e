-- Each zone has its music, which ends with it.
on.SceneStarted(function()
	audio.play(
		`sounds/{world.scene()}.ogg`,
		{ bus = "music", loop = true, fade_in_ms = 300, fade_out_ms = 600 }
	)
end)

on.Puff(function(event)
	audio.play(event.sound, { position = event.position, pitch = 0.95 + math.random() * 0.1 })
end)

on.Told(function(event)
	audio.play(if event.is_good then "sounds/cheer.ogg" else "sounds/notice.wav")
end)

on.Said(function()
	audio.play("sounds/chat.wav")
end)

-- Each goose has a voice of its own.
on.Honked(function(event)
	audio.play("sounds/honk.wav", { follow = event.goose, pitch = 0.85 + event.goose.id % 5 * 0.08 })
end)
