local moves = require("./lib/moves")

local PACE, GOAL_X, REST_MS = 0.75, 210, 450

local function is_nearest_of_team(e: Entity, position: vector): boolean
	local distance = vector.magnitude(position - e.Transform.position)
	for _, other in world.near(position, distance, { "Footballer" }) do
		if other ~= e and other.Footballer.team == e.Footballer.team then
			return false
		end
	end
	return true
end

-- The robot that is nearer to the ball gets behind it, shoots and falls back. The other keeps goal.
rule("robots", { "Robot", "Footballer" }, function(e, dt)
	local ball = moves.ball()
	local position, ball_position = e.Transform.position, ball.Transform.position
	local side = math.sign(e.Footballer.home.x)
	local target = vec2(side * (GOAL_X - 35), math.clamp(ball_position.y / 2, -24, 24))
	if world.Match.phase ~= "playing" then
		target = e.Footballer.home
	elseif is_nearest_of_team(e, ball_position) and not e:timer_ms("rest") then
		local aim = vec2(-side * GOAL_X, 40 * math.sin(time.scene_ms / 700 + e.Footballer.home.x))
		local shot = vector.normalize(aim - ball_position)
		local lined_up = vector.dot(vector.normalize(ball_position - position), shot)
		if math.abs(ball_position.x) > 180 or math.abs(ball_position.y) > 80 then
			lined_up = 1 -- There is no room behind a ball at the boards.
		end
		target = ball_position - shot * (if lined_up > 0.8 then 0 else 18)
		if lined_up < 0 then
			target += vec2(0, if position.y < ball_position.y then -18 else 18) -- Goes round the ball.
		elseif lined_up > 0.5 and moves.can_reach(e, ball) then
			e:start_timer("rest", REST_MS)
			e.Footballer.facing = shot
			moves.kick(e)
		end
	end
	local way = target - position
	moves.run(e, way / math.max(vector.magnitude(way), 8) * PACE, dt)
end)
