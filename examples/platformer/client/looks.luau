-- All of these are local entities: nothing here is sent.
hook("Goose.on_added", function(goose)
	world.spawn("scarf", goose.Transform.position).Parent.entity = goose
end)

each_frame("scarves", function()
	for _, scarf in world.all({ "Scarf" }) do
		local goose = scarf.Parent.entity
		if goose and goose:has("Goose") then
			scarf.Sprite.frame, scarf.Sprite.color = goose.Sprite.frame, goose.Goose.scarf
			scarf.Light.intensity = if world.scene() == "dusk" then 0.5 else 0
		end
	end
end)

on.Puff(function(event)
	particles.burst(event.particles, event.position, { layer = 2 })
end)

on.Vanished(function(event)
	if event.class == "bread" then
		particles.burst("sparkle", event.position, { layer = 2 })
	end
end)

on.AnimationEvent(function(event)
	if event.entity.alive then
		particles.burst("step", event.entity.Transform.position + vec2(0, 10))
	end
end)

on.Hurt(function(event)
	if event.goose.alive then
		particles.burst("feathers", event.goose.Transform.position, { layer = 2 })
		event.goose.Flash.amount = 0
		tweens.start(event.goose.Flash, { amount = 0.8 }, 150, { returns = true, plays = 4 })
	end
end)

on.Honked(function(event)
	if event.goose.alive then
		local from = event.goose.Transform.position + vec2(16 * event.goose.Transform.scale.x, -14)
		local honk = world.spawn("caption", from)
		honk.Text.text = "HONK!"
		tweens.start(
			honk.Transform,
			{ position = from - vec2(0, 12) },
			500,
			{ ease = "out_cubic", name = "honk" }
		)
	end
end)

on.TweenFinished(function(event)
	if event.entity and event.name == "honk" then
		event.entity:despawn()
	end
end)
