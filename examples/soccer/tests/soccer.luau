local RIGHT = vec2(1, 0)

local function ball_in(some_world: World): Entity
	return some_world.all({ "Ball" })[1]
end

-- Ann is alone on the pitch, with the ball at her feet.
local function practice(t: Tester, position: vector): Client
	t.network({ latency_ms = 100 })
	local ann = t.join("Ann")
	for _, robot in world.all({ "Robot" }) do
		robot:despawn()
	end
	t.step(90)
	ann.player:teleport(position)
	ball_in(world):teleport(position + RIGHT * 15)
	t.step(60)
	return ann
end

test("dribbling is not corrected", function(t)
	local ann = practice(t, vec2(-150, 0))
	local corrections = ann.net.corrections
	for _, move in { RIGHT, vec2(0.8, 0.6), RIGHT, vec2(0.8, -0.6) } do
		ann.input.move = move
		t.step(35)
	end
	local ball = ball_in(world).Transform.position
	assert(
		ball.x > 0 and vector.magnitude(ball - ann.player.Transform.position) < 25,
		"she still has the ball"
	)
	assert(ann.net.corrections == corrections, ann.net.mispredicted)
end)

test("a kick moves the ball in the next tick", function(t)
	local ann = practice(t, vec2(-150, 0))
	local corrections, start = ann.net.corrections, ball_in(world).Transform.position
	ann.input.kick = true
	t.step(1)
	assert(ball_in(ann.world).Transform.position.x > start.x + 4)
	assert(ball_in(world).Transform.position == start, "the server has not heard of it yet")
	t.step(60)
	assert(ann.net.corrections == corrections, ann.net.mispredicted)
end)

for _, speed in { 340, 5000 } do
	test(`a shot at {speed} px/s counts exactly one goal, and a kick-off follows`, function(t)
		local ann = practice(t, vec2(140, 0))
		ball_in(world).Body.velocity = RIGHT * speed
		t.step(160)
		assert(world.Match.blue == 1 and world.Match.red == 0 and ann.world.Match.blue == 1)
		assert(world.Match.phase == "kick_off" and ball_in(ann.world).Transform.position == vec2(0, 0))
		assert(ann.player.Transform.position == ann.player.Footballer.home)
	end)
end

test("a kick-off is not corrected", function(t)
	local ann = practice(t, vec2(140, 0))
	ann.input.kick = true
	t.step(60)
	assert(ann.world.Match.phase == "goal")
	local corrections = ann.net.corrections
	ann.input.move = RIGHT
	t.step(200)
	assert(world.Match.phase == "playing" and ann.net.corrections == corrections, ann.net.mispredicted)
end)

test("the fifth goal wins, and a new match starts", function(t)
	local ann = practice(t, vec2(140, 0))
	world.Match.blue = 4
	ann.input.kick = true
	t.step(60)
	assert(ann.ui.find("Blue wins!"))
	t.step(240)
	assert(world.Match.blue == 0 and world.Match.phase == "kick_off")
end)

test("robots play with a player who is alone, and take the place of one who leaves", function(t)
	t.network({ latency_ms = 100 })
	local ann, bo = t.join("Ann"), t.join("Bo")
	assert(ann.player.Footballer.team ~= bo.player.Footballer.team and world.count({ "Robot" }) == 2)
	bo.leave()
	t.step(150)
	assert(world.count({ "Robot" }) == 3 and ball_in(world).Transform.position ~= vec2(0, 0))
end)

test("four players all end with the server's ball and score", function(t)
	t.network({ latency_ms = 100, jitter_ms = 10, loss = 0.05 })
	local clients = { t.join("Ann"), t.join("Bo"), t.join("Cy"), t.join("Di") }
	for turn = 1, 60 do
		for index, client in clients do
			local way = ball_in(client.world).Transform.position
				- assert(client.world.me()).Transform.position
			client.input.move, client.input.kick = vector.normalize(way), (turn + index) % 4 == 0
		end
		t.step(10)
	end
	for _, client in clients do
		client.input.move = vec2(0, 0)
	end
	t.step(240)
	ball_in(world):teleport(vec2(216, 0))
	t.step(240)
	assert(world.Match.blue > 0)
	for _, client in clients do
		assert(ball_in(client.world).Transform.position == ball_in(world).Transform.position)
		assert(client.world.Match.blue == world.Match.blue and client.world.Match.red == world.Match.red)
	end
end)
