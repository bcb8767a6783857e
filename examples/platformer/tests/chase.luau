local function play(t: Tester, name: string): Client
	local client = t.join(name)
	t.step(2)
	client.ui.click("Play")
	repeat
		t.step(1)
	until client.player:has("Goose")
	return client
end

local function clear_enemies()
	for _, e in world.all({ "Sprite" }) do
		if e.class == "fox" or e.class == "bee" then
			e:despawn()
		end
	end
end

-- Runs right, and jumps at walls and ledges.
local function run_on(t: Tester, client: Client)
	local goose = client.player
	local ahead = goose.Transform.position + vec2(10, 0)
	local is_at_ledge = not physics.ray(ahead, ahead + vec2(0, 28), { ignore = goose })
	client.input.move = vec2(1, 0)
	client.input.jump = if goose.Mover.on_floor
		then not client.input.jump and (goose.Mover.on_wall or is_at_ledge)
		else client.input.jump
	goose.Goose.hearts = 3
	t.step(1)
end

test("the flock starts from the title, and shares its bread", function(t)
	local ann, bob = play(t, "Ann"), play(t, "Bob")
	assert(ann.player.Goose.scarf ~= bob.player.Goose.scarf)
	ann.player.Transform.position = world.all({ "Bread" })[1].Transform.position
	t.step(5)
	assert(bob.world.top_scene() == nil and table.find(bob.ui.texts(), "1 / 25"))
end)

test("at 100 ms each way, seams, slopes and a raft never correct a goose", function(t)
	t.network({ latency_ms = 100 })
	local ann = play(t, "Ann")
	local goose, raft =
		ann.player, world.nearest(vec2(232, 309), 80, { "Ferry", without = { "Hazard" } }) :: Entity
	t.step(120)
	local before, ticks_on_slopes, ticks_on_raft = ann.net.corrections, 0, 0
	local function walk(direction: number, is_there: () -> boolean)
		ann.input.move = vec2(direction, 0)
		repeat
			t.step(1)
			ticks_on_slopes += if goose.Mover.floor_normal.x ~= 0 then 1 else 0
			ticks_on_raft += if goose.Mover.floor == raft then 1 else 0
		until is_there()
	end
	local function seen_x(e: Entity): number
		return (ann.world.get(e.id) :: Entity).Transform.position.x
	end
	walk(1, function()
		return seen_x(goose) > 190
	end)
	walk(0, function()
		return seen_x(raft) < 233
	end)
	walk(1, function()
		return seen_x(goose) > 226
	end)
	walk(0, function()
		return ticks_on_raft > 600 and seen_x(raft) > 294
	end)
	walk(1, function()
		return seen_x(goose) > 375
	end)
	walk(0, function()
		return goose.Mover.velocity.x == 0
	end)
	assert(ticks_on_slopes > 50 and goose.Goose.hearts == 3)
	assert(ann.net.corrections == before, ann.net.mispredicted)
end)

test("a fox hurts from the side, and is squashed from above", function(t)
	local goose, fox = play(t, "Ann").player, world.all({ "Fox" })[1]
	goose.Transform.position = fox.Transform.position - vec2(0, 4)
	t.step(3)
	assert(goose.Goose.hearts == 2)
	goose.Transform.position, goose.Mover.velocity = fox.Transform.position - vec2(0, 30), vec2(0, 100)
	t.step(60)
	assert(not fox.alive and goose.Goose.hearts == 2)
end)

test("both levels can be run from start to nest", function(t)
	local ann = play(t, "Ann")
	for _, level in { "meadow", "dusk" } do
		clear_enemies()
		while world.scene() == level do
			assert(time.scene_ms < 120_000, `stuck in {level} at {ann.player.Transform.position}`)
			run_on(t, ann)
		end
	end
end)

test("the pause menu opens, and leads to another level", function(t)
	local ann = play(t, "Ann")
	t.step(5)
	ann.ui.press("menu")
	t.step(2)
	ann.ui.click("Levels")
	ann.ui.click("Dusky caves")
	t.step(10)
	assert(world.scene() == "dusk" and ann.world.top_scene() == nil)
end)
