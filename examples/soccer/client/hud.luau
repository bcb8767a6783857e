local TEAMS = {
	blue = { name = "Blue", color = "#8fc7ff" },
	red = { name = "Red", color = "#ff9585" },
}

each_frame("score", function()
	local match = world.Match
	ui.box({ style = "scoreboard", anchor = "top" }, function()
		ui.label(match.blue, { color = TEAMS.blue.color })
		ui.label("-")
		ui.label(match.red, { color = TEAMS.red.color })
	end)
	local scorer = TEAMS[match.last_scorer]
	if match.phase == "kick_off" then
		ui.label("Get ready", { style = "banner", anchor = "center" })
	elseif match.phase ~= "playing" then
		local text = if match.phase == "won" then `{scorer.name} wins!` else "GOAL!"
		ui.label(text, { style = "banner", anchor = "center", color = scorer.color })
	end
	ui.label(`{ui.binding("move")}: run    {ui.binding("kick")}: kick`, { style = "hud", anchor = "bottom" })
end)
