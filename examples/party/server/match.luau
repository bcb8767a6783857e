-- The game itself. To make another party game, replace this file and client/lib/match.luau.

local party = require("../shared/lib/party")

local function is_leading(player: Entity, phase: string): boolean
	return player == world.Party.leader and world.Party.phase == phase
end

local function answer(guest: Entity, number: number)
	if world.Party.phase == "asking" and not guest.Guest.has_answered then
		guest.Guest.answer, guest.Guest.has_answered = number, true
	end
end

local function ask()
	local state = world.Party
	state.phase, state.until_ms = "asking", time.scene_ms + data.quiz.ask_ms
	state.round += 1
	state.question = state.question % #data.quiz.questions + 1
	state.goal = if state.round % 2 == 1 then "match" else "differ"
	for _, guest in party.guests() do
		guest.Guest.answer, guest.Guest.has_answered, guest.Guest.shown = 0, false, 0
		if guest.Player.is_bot then
			guest:start_timer("think", math.random(800, 2500))
		end
	end
end

local function reveal()
	local state, votes = world.Party, {}
	state.phase, state.until_ms = "reveal", time.scene_ms + data.quiz.reveal_ms
	for _, guest in party.guests() do
		votes[guest.Guest.answer] = (votes[guest.Guest.answer] or 0) + 1
	end
	for _, guest in party.guests() do
		local seat = guest.Guest
		local others = votes[seat.answer] - 1
		local gain = if state.goal == "match" then others elseif others == 0 then party.DIFFER_POINTS else 0
		seat.shown, seat.gain = seat.answer, if seat.has_answered then gain else 0
		seat.score += seat.gain
	end
end

local function finish()
	world.Party.phase = "results"
	world.allow_joins()
	for _, guest in party.guests() do
		if not guest.Player.is_bot and guest.Guest.score > 0 then
			post.Scored({ id = guest.Player.id, name = guest.Player.name, points = guest.Guest.score })
		end
	end
end

local function have_all_answered(): boolean
	for _, guest in party.guests() do
		if guest.Player.connected and not guest.Guest.has_answered then
			return false
		end
	end
	return true
end

on.Start(function(_, player)
	if is_leading(player, "gathering") and #party.guests() >= party.MIN_GUESTS then
		world.refuse_joins("That party is already playing.")
		world.Party.round, world.Party.question = 0, math.random(#data.quiz.questions)
		for _, guest in party.guests() do
			guest.Guest.score = 0
		end
		ask()
	end
end)

on.PlayAgain(function(_, player)
	if is_leading(player, "results") then
		world.Party.phase = "gathering"
	end
end)

on.Answer(function(command, player)
	answer(player, command.number)
end)

on.TimerFired(function(event)
	if event.name == "think" and event.entity then
		answer(event.entity, math.random(4))
	end
end)

each_tick("run the rounds", function()
	local state = world.Party
	local is_time_up = time.scene_ms >= state.until_ms
	if state.phase == "asking" and (is_time_up or have_all_answered()) then
		reveal()
	elseif state.phase == "reveal" and is_time_up then
		if state.round < data.quiz.rounds then
			ask()
		else
			finish()
		end
	end
end)
