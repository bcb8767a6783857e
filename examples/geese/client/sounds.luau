on.SceneStarted(function()
	audio.play("sounds/meadow.ogg", { bus = "music", loop = true })
end)

on.CoinTaken(function(event)
	audio.play("sounds/coin.wav", { position = event.at })
end)

on.Honked(function(event)
	audio.play("sounds/honk.wav", { position = event.at, pitch = 0.9 + math.random() * 0.2 })
end)
