local land = require("../shared/lib/land")

-- Miners stand on a flat slab of dirt, in this cell or beside it.
local HOME = vec2(20, 9)
local DOWN, RIGHT = vec2(0, 1), vec2(1, 0)

local function level(t: Tester)
	t.network({ latency_ms = 100 })
	tiles.fill(land.ground(), HOME - vec2(8, 8), HOME + vec2(8, 0), land.AIR)
	tiles.fill(land.ground(), HOME + vec2(-8, 1), HOME + vec2(8, 20), land.DIRT)
	for _, gem in world.all({ "Gem" }) do
		gem:despawn()
	end
end

local function center(cell: vector): vector
	return tiles.center_of(land.ground(), cell)
end

local function join(t: Tester, name: string, cell: vector): Client
	local client = t.join(name)
	client.player:teleport(center(cell))
	t.step(60)
	return client
end

local function me(client: Client): Entity
	return (assert(client.world.me()))
end

local function count(miner: Entity, block: number): number
	local total = 0
	for _, slot in miner.Bag.slots do
		total += if slot.block == block then slot.count else 0
	end
	return total
end

test("digging a shaft and falling down it is never corrected", function(t)
	level(t)
	local ann = join(t, "Ann", HOME)
	ann.player:teleport(center(HOME) + vec2(6, 0))
	t.step(30)
	local corrections = ann.net.corrections
	ann.input.move, ann.input.dig = DOWN, true
	t.step(240)
	ann.input.dig = false
	t.step(60)
	assert(ann.player.Transform.position.y > center(HOME + DOWN * 8).y)
	assert(count(ann.player, land.DIRT) >= 8)
	assert(me(ann).Transform.position == ann.player.Transform.position)
	assert(ann.net.corrections == corrections, ann.net.mispredicted)
end)

test("a placed block can be stood on at once", function(t)
	level(t)
	local ann = join(t, "Ann", HOME)
	local corrections, start = ann.net.corrections, me(ann).Transform.position
	ann.input.jump = true
	repeat
		t.step(1)
	until me(ann).Mover.velocity.y > 0 and me(ann).Transform.position.y > start.y - 22
	ann.input.pointer, ann.input.build_there = center(HOME), true
	t.step(4)
	assert(tiles.get(land.ground(), HOME) == land.AIR, "the server has not heard of it yet")
	assert(me(ann).Mover.on_floor and math.abs(me(ann).Transform.position.y - (start.y - land.TILE)) < 0.1)
	t.step(30)
	assert(tiles.get(land.ground(), HOME) == land.BRICK and count(ann.player, land.BRICK) == 39)
	assert(ann.net.corrections == corrections, ann.net.mispredicted)
end)

test("no block is placed on a miner", function(t)
	level(t)
	local ann = join(t, "Ann", HOME)
	join(t, "Bo", HOME + RIGHT)
	ann.input.build = true
	t.step(30)
	assert(count(ann.player, land.BRICK) == 40)
end)

for _, loss in { 0, 0.3 } do
	test(`a bag move shows in the next tick and stays, with {loss * 100}% packet loss`, function(t)
		level(t)
		local ann = join(t, "Ann", HOME)
		t.network({ latency_ms = 100, loss = loss })
		for from = 1, 5 do
			ann.send.Swap({ from = from, to = from + 1 })
			for _ = 1, 20 do
				t.step(1)
				assert(me(ann).Bag.slots[from + 1].block == land.BRICK)
			end
		end
		t.step(60)
		assert(ann.player.Bag.slots[6].block == land.BRICK and count(ann.player, land.BRICK) == 40)
	end)
end

test("two miners who dig the same block end with one block between them", function(t)
	level(t)
	local ann, bo = join(t, "Ann", HOME - RIGHT), join(t, "Bo", HOME + RIGHT)
	for _, client in { ann, bo } do
		client.input.pointer, client.input.dig_there = center(HOME + DOWN), true
	end
	t.step(15)
	assert(count(me(ann), land.DIRT) == 1 and count(me(bo), land.DIRT) == 1, "each expects to get it")
	t.step(60)
	assert(count(ann.player, land.DIRT) + count(bo.player, land.DIRT) == 1)
	assert(count(me(ann), land.DIRT) + count(me(bo), land.DIRT) == 1)
end)

test("a gem is picked up before the server knows", function(t)
	level(t)
	world.spawn("gem", center(HOME + RIGHT * 2))
	local ann = join(t, "Ann", HOME)
	local corrections = ann.net.corrections
	ann.input.move = RIGHT
	repeat
		t.step(1)
	until me(ann).Bag.gems == 1
	assert(ann.world.count({ "Gem" }) == 0 and world.count({ "Gem" }) == 1)
	t.step(30)
	assert(ann.player.Bag.gems == 1 and ann.net.corrections == corrections)
end)

test("a miner comes back with the same bag, in the same place", function(t)
	level(t)
	local ann = join(t, "Ann", HOME)
	ann.input.move, ann.input.dig = DOWN, true
	t.step(60)
	ann.input.dig = false
	t.step(60)
	local dirt, position = count(ann.player, land.DIRT), ann.player.Transform.position
	ann.leave()
	t.step(30)
	ann.reconnect()
	assert(dirt > 0 and count(ann.player, land.DIRT) == dirt and ann.player.Transform.position == position)
end)

test("clicking the held slot and then another moves the stack", function(t)
	level(t)
	local ann = join(t, "Ann", HOME)
	ann.ui.click(vec2(178, 254))
	ann.ui.click(vec2(302, 254))
	t.step(30)
	assert(ann.player.Bag.held == 6 and ann.player.Bag.slots[6].block == land.BRICK)
end)
