local party = {}

-- Bots take seats too, and give them up to people.
party.SEATS = 8
party.MIN_GUESTS = 3
party.DIFFER_POINTS = 2

-- When `main` is full, the engine opens `main-2` and so on. They are lobbies too.
function party.is_lobby(room: string): boolean
	return room == "main" or string.match(room, "^main%-%d+$") ~= nil
end

function party.guests(): { Entity }
	return world.all({ "Guest" })
end

return party
