local party = require("../../shared/lib/party")

local COLORS = { "#ff8fa3", "#6fd3ff", "#ffd166", "#7ae7b0" }
local GOALS = {
	match = { text = "Think alike!", hint = "1 point for each player who agrees", color = "#7ae7b0" },
	differ = {
		text = "Be the only one!",
		hint = `{party.DIFFER_POINTS} points if no one agrees`,
		color = "#ff8fa3",
	},
}

local match = {}

local function answer_tile(number: number, text: string, me: Entity)
	local names = {}
	for _, guest in party.guests() do
		if guest.Guest.shown == number then
			table.insert(names, guest.Player.name)
		end
	end
	local is_mine = me.Guest.answer == number
	local is_faded = if world.Party.phase == "reveal"
		then #names == 0
		else me.Guest.has_answered and not is_mine
	ui.box({ width = 160 }, function()
		local look = { style = "answer", background = COLORS[number], border = if is_mine then 5 else 0 }
		if ui.button(text, if is_faded then { style = "answer_faded" } else look) then
			send.Answer({ number = number })
		end
		ui.label(table.concat(names, ", "), { style = "voters", anchor = "bottom" })
	end)
end

function match.round(me: Entity)
	local state = world.Party
	local question, goal = data.quiz.questions[state.question], GOALS[state.goal]
	local is_asking = state.phase == "asking"
	ui.label(`Round {state.round} of {data.quiz.rounds}   Score: {me.Guest.score}`, { style = "subtitle" })
	ui.bar(if is_asking then (state.until_ms - time.scene_ms) / data.quiz.ask_ms else 0)
	ui.box({ grow = 1, justify = "center", gap = 2, text_align = "center" }, function()
		ui.label(goal.text, { size = 22, color = goal.color })
		ui.label(goal.hint, { style = "hint" })
		ui.label(question.text, { size = 30, margin = { 0, 14, 0, 0 } })
	end)
	ui.box({ direction = "row", wrap = true, gap = 8 }, function()
		for number, text in question.answers do
			answer_tile(number, text, me)
		end
	end)
	local answered = 0
	for _, guest in party.guests() do
		answered += if guest.Guest.has_answered then 1 else 0
	end
	if is_asking then
		ui.label(`{answered} of {#party.guests()} have answered`, { style = "subtitle", height = 44 })
	else
		ui.label(
			if me.Guest.gain > 0 then `+{me.Guest.gain}` else "No points",
			{ style = "title", height = 44 }
		)
	end
end

function match.results(me: Entity)
	local guests = party.guests()
	table.sort(guests, function(a, b)
		return a.Guest.score > b.Guest.score
	end)
	local is_tie = #guests > 1 and guests[1].Guest.score == guests[2].Guest.score
	ui.label(
		if is_tie then "It's a tie!" else `{guests[1].Player.name} wins!`,
		{ style = "title", margin = 20 }
	)
	ui.box({ style = "rows" }, function()
		for _, guest in guests do
			ui.box({ style = "row", color = if guest == me then "accent" else nil }, function()
				ui.label(guest.Player.name, { grow = 1 })
				ui.label(guest.Guest.score, { size = 24 })
			end)
		end
	end)
	if me ~= world.Party.leader then
		ui.label("Waiting for the leader", { style = "subtitle" })
	elseif ui.button("Play again", { style = "primary" }) then
		send.PlayAgain()
	end
	if ui.button("Back to the lobby") then
		send.Leave()
	end
end

return match
