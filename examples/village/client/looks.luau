-- All of these are local entities: nothing here is sent.
local function attach(class: ClassName, goose: Entity): Entity
	local child = world.spawn(class, goose.Transform.position)
	child.Parent.entity = goose
	return child
end

hook("Goose.on_added", function(goose)
	attach("scarf", goose)
	attach("hat", goose)
	if goose ~= world.me() then
		attach("name_tag", goose).Text.text = goose.Player.name
	end
end)

each_frame("dress", function()
	for _, child in world.all({ "Worn" }) do
		local goose = child.Parent.entity
		if not goose then
			continue
		elseif child.class == "name_tag" then
			-- A goose turns by mirroring itself, which its name must undo.
			child.Parent.scale = goose.Transform.scale
		elseif child.class == "scarf" then
			child.Sprite.frame, child.Sprite.color = goose.Sprite.frame, goose.Goose.scarf
		else
			child.Sprite.frame, child.Sprite.image = goose.Sprite.frame, goose.Goose.hat
		end
	end
end)

local function float(text: string, from: vector, color: Color)
	local caption = world.spawn("caption", from)
	caption.Text.text, caption.Text.color = text, color
	tweens.start(
		caption.Transform,
		{ position = from - vec2(0, 16) },
		800,
		{ ease = "out_cubic", name = "float" }
	)
end

on.TweenFinished(function(event)
	if event.entity and event.name == "float" then
		event.entity:despawn()
	end
end)

on.Gained(function(event)
	local text = `+{event.count} {data.items[event.item].name}`
	float(text, event.goose.Transform.position - vec2(0, 30), "#fff2a8")
end)

on.Honked(function(event)
	if event.goose.alive then
		float(
			"HONK!",
			event.goose.Transform.position + vec2(26 * event.goose.Transform.scale.x, -6),
			"#ffffff"
		)
	end
end)

on.Puff(function(event)
	if event.particles ~= "" then
		particles.burst(event.particles, event.position, { layer = 2 })
	end
end)

on.Told(function(event)
	if event.is_good then
		particles.burst("sparkle", event.goose.Transform.position, { layer = 100 })
	end
end)
