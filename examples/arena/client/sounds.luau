on.SceneStarted(function()
	audio.play("sounds/battle.ogg", { bus = "music", loop = true })
end)

on.Fired(function(event)
	audio.play("sounds/shot.wav", { position = event.at, pitch = 0.95 + math.random() * 0.1 })
end)

on.Hit(function(event)
	audio.play(if event.was_fatal then "sounds/down.wav" else "sounds/hit.wav", { position = event.at })
end)
