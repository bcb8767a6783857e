-- Who is in a party, and who leads it.

local party = require("../shared/lib/party")

local BOT_NAMES = { "Beep", "Boop", "Cog", "Dot", "Gizmo", "Pixel", "Sprocket" }

local function guests_where(is_bot: boolean): { Entity }
	local found = {}
	for _, guest in party.guests() do
		if guest.Player.is_bot == is_bot then
			table.insert(found, guest)
		end
	end
	return found
end

-- `kick` would disconnect the player, and a leader should only send them back to the lobby.
local function show_out(player: Entity, reason: string)
	player:send_to("main")
	post.Removed({ reason = reason }, { player = player.Player.id })
end

on.MadePublic(function()
	world.Party.is_public = true
end)

on.PlayerJoined(function(event)
	local bots = guests_where(true)
	if world.Party.banned[event.player.Player.id] then
		show_out(event.player, "You are banned from that party.")
	elseif party.is_lobby(world.Room.name) or #party.guests() <= party.SEATS then
		return
	elseif #bots > 0 then
		bots[#bots]:kick()
	else
		show_out(event.player, "That party is full.")
	end
end)

on.Leave(function(_, player)
	if not party.is_lobby(world.Room.name) then
		player:send_to("main")
	end
end)

on.PlayerLeft(function(event)
	local humans = guests_where(false)
	if not party.is_lobby(world.Room.name) and #humans == 1 and humans[1] == event.player then
		world.delete_room()
	end
end)

on.AddBot(function(_, player)
	if player ~= world.Party.leader or world.Party.phase ~= "gathering" or #party.guests() >= party.SEATS then
		return
	end
	local taken = {}
	for _, guest in party.guests() do
		taken[guest.Player.name] = true
	end
	for _, name in BOT_NAMES do
		if not taken[name] then
			world.add_bot(name)
			return
		end
	end
end)

on.Kick(function(command, player)
	local guest = command.guest
	if player ~= world.Party.leader or not (guest and guest.alive) or guest == player then
		return
	elseif guest.Player.is_bot then
		guest:kick()
	elseif command.is_ban then
		-- `world.ban` would ban them from the whole game, which is not for a leader to decide.
		world.Party.banned[guest.Player.id] = true
		show_out(guest, "You are banned from that party.")
	else
		show_out(guest, "The leader sent you out.")
	end
end)

each_tick("lead and advertise", function()
	if party.is_lobby(world.Room.name) then
		return
	end
	local state = world.Party
	for _, human in guests_where(false) do
		if human.Player.connected and not (state.leader and state.leader.Player.connected) then
			state.leader = human
		end
	end
	local leader = state.leader
	world.Room.details.access = if leader and state.is_public then "public" else "private"
	world.Room.details.leader = if leader then leader.Player.name else ""
	world.Room.details.bots = tostring(#guests_where(true))
end)
