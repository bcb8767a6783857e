-- `saves.sql` is a store that this script filled, in a first run. In any later one, it checks all that it put there.
local VALUES: { [string]: any } = {
	flag = true,
	count = -7,
	weight = 0.5,
	place = vec2(1.5, -2),
	color = "#10203040",
	label = "gås",
	breed = "chest",
}

local function fill(player: Entity)
	local keyed, taken, plain = table.unpack(world.all({ "Transform", without = { "Tilemap" } }))
	taken:despawn()
	local spawned = world.spawn("chest")
	for name, value in VALUES do
		(keyed.Bag :: any)[name] = value
	end
	plain.Bag.count, spawned.owner, world.Town.mayor = 3, player, player
	spawned:remove("Bag")
	player.Bag.items = { { kind = "bow", from = spawned } }
	player:add("Curse")
	player.Curse.depth = 9
	player:start_timer("player", 60000)
	spawned:start_timer("spawned", 60000, { repeats = true })
	world.start_timer("world", 60000)
	tiles.set(world.all({ "Tilemap" })[1], vec2(-3, 40), 2)
end

local function check(player: Entity)
	local keyed, plain, spawned, extra = table.unpack(world.all({ "Transform", without = { "Tilemap" } }))
	for name, value in VALUES do
		assert((keyed.Bag :: any)[name] == value, name)
	end
	assert(plain.Bag.count == 3 and plain.Bag.label == "plain" and not extra and not spawned:has("Bag"))
	assert(spawned.owner == player and world.Town.mayor == player and player.Curse.depth == 9)
	assert(player.Bag.items[1].kind == "bow" and player.Bag.items[1].from == spawned)
	for _, left in
		{ player:timer_ms("player") or 0, spawned:timer_ms("spawned") or 0, world.timer_ms("world") or 0 }
	do
		assert(left > 58000 and left < 59500)
	end
	assert(tiles.get(world.all({ "Tilemap" })[1], vec2(-3, 40)) == 2)
	print("all is as it was")
end

on.PlayerJoined(function(event)
	local act = if event.restored then check else fill
	act(event.player)
end)
