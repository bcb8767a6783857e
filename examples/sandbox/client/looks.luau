local aim = require("../shared/lib/aim")
local land = require("../shared/lib/land")

-- Pickaxes and name tags are local entities: they are never sent.
hook("Miner.on_added", function(miner)
	world.spawn("pickaxe", miner.Transform.position).Parent.entity = miner
	if miner ~= world.me() then
		local tag = world.spawn("name_tag", miner.Transform.position)
		tag.Parent.entity, tag.Text.text = miner, miner.Player.name
	end
end)

-- A miner turns by mirroring their sprite, which their name must undo.
rule("name tags", { "Text", "Parent" }, function(tag)
	local parent = tag.Parent.entity
	if parent then
		tag.Parent.scale = parent.Transform.scale
	end
end)

rule("swing and crack", { "Pickaxe", "Parent" }, function(pickaxe)
	local miner = pickaxe.Parent.entity
	pickaxe.Parent.rotation = 0
	if miner and miner.Miner.progress > 0 then
		pickaxe.Parent.rotation = math.sin(time.scene_ms / 35)
		local position = tiles.center_of(land.ground(), miner.Miner.cell)
		draw.sprite("cracks.png", position, { frame = math.ceil(miner.Miner.progress * 3), layer = 0 })
	end
end)

each_frame("cursor", function()
	local me = world.me()
	if me then
		local position = tiles.center_of(land.ground(), aim(me))
		draw.rect(position, vec2(land.TILE, land.TILE), { width = 1, color = "#ffffffb0" })
	end
end)

-- The miner who caused this gets it at once, by prediction, and the others from the server.
on.Puff(function(event)
	audio.play(event.sound, { position = event.position, pitch = 0.9 + math.random() * 0.2 })
	if event.particles ~= "" then
		particles.burst(event.particles, event.position, { color = event.color, layer = 2 })
	end
end)
