-- Ann stands left of Bo and aims at him.
local function duel(t)
	t.network({ latency_ms = 100 })
	local ann, bo = t.join("Ann"), t.join("Bo")
	ann.player.Transform.position = vec2(-60, 0)
	bo.player.Transform.position = vec2(60, 0)
	ann.input.aim = vec2(60, 0)
	t.step(30)
	return ann, bo
end

local function tap(t, client)
	client.input.fire = true
	t.step(1)
	client.input.fire = false
end

test("a shot shows at once, and is never doubled", function(t)
	local ann = duel(t)
	ann.input.aim = vec2(-60, 100)
	local corrections = ann.net.corrections
	tap(t, ann)
	assert(ann.world.me().Gun.ammo == 7 and world.count({ "Bullet" }) == 0)
	for _ = 1, 30 do
		assert(ann.world.count({ "Bullet" }) == 1)
		t.step(1)
	end
	assert(ann.world.all({ "Bullet" })[1].id == world.all({ "Bullet" })[1].id)
	assert(ann.net.corrections == corrections)
end)

test("a shot hits a runner where the shooter saw him", function(t)
	local ann, bo = duel(t)
	bo.player.Transform.position = vec2(-20, -120)
	bo.input.move = vec2(0, 1)
	repeat
		t.step(1)
	until ann.world.get(bo.player.id).Transform.position.y < -100
	repeat
		t.step(1)
	until ann.world.get(bo.player.id).Transform.position.y > -3
	tap(t, ann)
	t.step(6)
	assert(bo.player.Transform.position.y > 30, "in truth he is well past")
	t.step(10)
	assert(bo.player.Fighter.hp == 2)
end)

test("three hits score, and the victim comes back whole", function(t)
	local ann, bo = duel(t)
	for _ = 1, 3 do
		tap(t, ann)
		t.step(30)
	end
	assert(bo.world.get(ann.player.id).Fighter.score == 1)
	assert(bo.player.Fighter.hp == 3 and math.abs(bo.player.Transform.position.x) >= 260)
end)

test("ammo is private, runs out and is reloaded", function(t)
	local ann, bo = duel(t)
	ann.input.aim = vec2(-60, 100)
	ann.input.fire = true
	t.step(100)
	ann.input.fire = false
	assert(ann.player.Gun.ammo == 0)
	assert(not bo.world.get(ann.player.id):has("Gun"))
	t.step(70)
	assert(ann.world.me().Gun.ammo == 8)
end)

test("pillars stop fighters and bullets", function(t)
	local ann, bo = duel(t)
	ann.player.Transform.position = vec2(100, 80)
	bo.player.Transform.position = vec2(240, 80)
	ann.input.aim, ann.input.move = vec2(240, 80), vec2(1, 0)
	t.step(60)
	tap(t, ann)
	t.step(40)
	assert(ann.player.Transform.position.x <= 128 and bo.player.Fighter.hp == 3)
end)
