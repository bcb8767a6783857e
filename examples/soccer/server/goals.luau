-- Only the server counts goals, so that no one cheers for a shot that was in fact saved.

local GOALS_TO_WIN = 5

on.Touched(function(event)
	local match, goal, ball = world.Match, event.entity, event.other
	if
		match.phase ~= "playing" or not (goal.alive and ball.alive and goal:has("Goal") and ball:has("Ball"))
	then
		return
	end
	match.last_scorer = goal.Goal.scores_for
	if match.last_scorer == "blue" then
		match.blue += 1
	else
		match.red += 1
	end
	match.phase = if math.max(match.blue, match.red) >= GOALS_TO_WIN then "won" else "goal"
	match.since_ms = time.scene_ms
	emit.Scored({ position = ball.Transform.position })
end)
