-- What a footballer can do. Players and robots use the same moves.

local RUN_SPEED, GRIP = 105, 9
local REACH, KICK_SPEED, CLOSE_CONTROL = 20, 340, 7

local moves = {}

function moves.ball(): Entity
	return world.all({ "Ball" })[1]
end

function moves.can_reach(e: Entity, ball: Entity): boolean
	return world.Match.phase ~= "kick_off"
		and vector.magnitude(ball.Transform.position - e.Transform.position) < REACH
end

-- Running into the ball pushes it, and running into a footballer shoves them: the engine does both.
function moves.run(e: Entity, wish: vector, dt: number)
	if world.Match.phase == "kick_off" then
		return
	end
	e.Mover.velocity += (wish * RUN_SPEED - e.Mover.velocity) * GRIP * dt
	if vector.magnitude(wish) < 0.1 then
		return
	end
	e.Footballer.facing = vector.normalize(wish)
	-- A ball that is ahead is drawn in front of the feet, so that it follows a gentle turn.
	local ball, facing = moves.ball(), e.Footballer.facing
	local to_ball = ball.Transform.position - e.Transform.position
	local ahead = vector.dot(to_ball, facing)
	if ahead > 0 and moves.can_reach(e, ball) then
		local slip = ball.Body.velocity - facing * vector.dot(ball.Body.velocity, facing)
		local aside = to_ball - facing * ahead
		ball.Body.velocity -= (aside * 10 + slip) * CLOSE_CONTROL * dt
	end
end

-- Sends the ball between where the footballer faces and where the ball lies.
function moves.kick(e: Entity)
	local ball = moves.ball()
	if moves.can_reach(e, ball) then
		local away = vector.normalize(ball.Transform.position - e.Transform.position)
		ball.Body.velocity = vector.normalize(away + e.Footballer.facing * 0.9) * KICK_SPEED
		emit.Kicked({ position = ball.Transform.position })
	end
end

return moves
