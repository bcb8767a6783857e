on.SceneStarted(function()
	audio.play("chime.wav", { pan = 0.5 })
end)

on.SoundEnded(function(event)
	local pitch = event.entity.Sound.pitch * 1.25
	if pitch < 2 then
		audio.play(event.file, { pan = 0.5, pitch = pitch })
	end
end)
