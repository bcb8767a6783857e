on.SceneStarted(function()
	camera.position = vec2(0, -15)
end)

-- Shadows and name tags are local entities: they are never sent.
hook("Footballer.on_added", function(e)
	world.spawn("shadow", e.Transform.position).Parent.entity = e
	if e:has("Player") then
		local tag = world.spawn("name_tag", e.Transform.position)
		tag.Parent.entity, tag.Text.text = e, e.Player.name
		tag.Text.color = if e == world.me() then "#fff3b0" else "#ffffff"
	end
end)

-- A footballer turns by mirroring their sprite, which their name must undo.
rule("name tags", { "Text", "Parent" }, function(tag)
	local parent = tag.Parent.entity
	if parent then
		tag.Parent.scale = parent.Transform.scale
	end
end)

on.Kicked(function(event)
	particles.burst("turf", event.position)
	audio.play("sounds/kick.wav", { position = event.position, pitch = 0.9 + math.random() * 0.2 })
end)

on.Scored(function(event)
	particles.burst("confetti", event.position, { rotation = -math.sign(event.position.x), layer = 1 })
	camera.shake(3, 300)
	audio.play("sounds/goal.ogg")
end)

machine("Match.phase", {
	playing = {
		enter = function()
			audio.play("whistle")
		end,
	},
})
