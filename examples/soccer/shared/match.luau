-- The server says when a goal is scored. Each client predicts the rest, so all kick off in the same tick.

local moves = require("./lib/moves")

local PHASE_MS = { kick_off = 1200, playing = math.huge, goal = 2000, won = 4000 }

local function line_up()
	local ball = moves.ball()
	ball:teleport(vec2(0, 0))
	ball.Body.velocity = vec2(0, 0)
	for _, e in world.all({ "Footballer" }) do
		e:teleport(e.Footballer.home)
		e.Mover.velocity = vec2(0, 0)
		e.Footballer.facing = vec2(-math.sign(e.Footballer.home.x), 0)
	end
end

on.SceneStarted(line_up)

each_tick("referee", function()
	local match = world.Match
	if time.scene_ms - match.since_ms < PHASE_MS[match.phase] then
		return
	end
	if match.phase == "won" then
		match.blue, match.red = 0, 0
	end
	match.phase = if match.phase == "kick_off" then "playing" else "kick_off"
	match.since_ms = time.scene_ms
	if match.phase == "kick_off" then
		line_up()
	end
end)
