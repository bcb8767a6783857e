-- A command that shared/ handles runs on its sender in the next tick, so the hotbar never waits for the server.

on.Hold(function(command, player)
	player.Bag.held = command.slot
end)

on.Swap(function(command, player)
	local bag = player.Bag
	bag.slots[command.from], bag.slots[command.to] = bag.slots[command.to], bag.slots[command.from]
end)

-- If two miners reach a gem together, both see it vanish, and the server decides who keeps it.
rule("pick up gems", { "Transform", "Bag" }, function(e)
	for _, gem in world.near(e.Transform.position, 12, { "Gem" }) do
		emit.Puff({ particles = "sparkle", sound = "sounds/gold.wav", position = gem.Transform.position })
		gem:despawn()
		e.Bag.gems += 1
	end
end)
