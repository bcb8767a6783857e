local moves = require("./lib/moves")

-- A kick that is pressed this long before the ball is in reach still counts.
local GRACE_MS = 150

rule("play", { "Footballer", "Input" }, function(e, dt)
	moves.run(e, e.Input.move, dt)
	if e.Input.kick_pressed then
		e:start_timer("wants to kick", GRACE_MS)
	end
	if e:timer_ms("wants to kick") and moves.can_reach(e, moves.ball()) then
		e:cancel_timer("wants to kick")
		moves.kick(e)
	end
end)

rule("animate footballers", { "Footballer", "Mover" }, function(e)
	local tag = if vector.magnitude(e.Mover.velocity) > 15 then "run" else "stand"
	e.Animation.tag = if e:has("Robot") then `robot_{tag}` else tag
	e.Sprite.image = `{e.Footballer.team}.png`
	e.Transform.scale = vec2(if e.Footballer.facing.x < 0 then -1 else 1, 1)
end)

rule("roll the ball", { "Ball", "Body" }, function(e)
	e.Animation.speed = vector.magnitude(e.Body.velocity) / 60
end)
