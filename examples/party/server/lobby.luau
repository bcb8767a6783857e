local party = require("../shared/lib/party")

local MAX_LISTED = 20

local function tell(player: Entity, text: string)
	emit.Noticed({ text = text }, { to = { player } })
end

on.Create(function(command, player)
	if party.is_lobby(world.Room.name) then
		world.create_room(if command.is_public then "public" else "private", player)
	end
end)

on.RoomCreated(function(event)
	local player = event.entity
	if not (player and player.alive) then
		return
	elseif event.error ~= "" then
		tell(player, "No party can start right now.")
		return
	end
	if event.name == "public" then
		post.MadePublic({}, { room = event.room })
	end
	player:send_to(event.room)
end)

on.Join(function(command, player)
	if not party.is_lobby(world.Room.name) then
		return
	end
	local room = world.find_room(command.code)
	if not room or party.is_lobby(room.name) then
		tell(player, "No party has that code.")
	elseif room.is_locked then
		tell(player, "That party is already playing.")
	elseif room.players >= party.SEATS then
		tell(player, "That party is full.")
	else
		player:send_to(room.name)
	end
end)

on.Removed(function(message, player)
	tell(player, message.reason)
end)

-- `world.rooms()` has the private parties too, so players get only this copy.
each_tick("list open parties", function()
	if not party.is_lobby(world.Room.name) or time.tick % 15 ~= 0 then
		return
	end
	local open = {}
	for _, room in world.rooms() do
		local details = room.details
		local has_space = room.players < party.SEATS and not room.is_locked
		if details.access == "public" and has_space and #open < MAX_LISTED then
			local listing =
				{ code = room.name, leader = details.leader, bots = details.bots, players = room.players }
			table.insert(open, listing)
		end
	end
	world.Lobby.parties = open
end)
