local party = require("../../shared/lib/party")

local function guest_row(guest: Entity, me: Entity)
	ui.box({ style = "row", id = guest.id }, function()
		ui.label(guest.Player.name, { grow = 1, color = if guest == me then "accent" else nil })
		if guest == world.Party.leader then
			ui.label("Leader", { style = "hint" })
		elseif guest.Player.is_bot then
			ui.label("Bot", { style = "hint" })
		end
		if me ~= world.Party.leader or guest == me then
			return
		end
		if ui.button(if guest.Player.is_bot then "Remove" else "Kick", { style = "small" }) then
			send.Kick({ guest = guest })
		end
		if not guest.Player.is_bot and ui.button("Ban", { style = "small" }) then
			send.Kick({ guest = guest, is_ban = true })
		end
	end)
end

return function(me: Entity)
	local guests, is_leader = party.guests(), me == world.Party.leader
	ui.label(if world.Party.is_public then "Public party" else "Private party", { style = "subtitle" })
	ui.label(string.upper(world.Room.name), { style = "code" })
	ui.box({ style = "rows" }, function()
		for _, guest in guests do
			guest_row(guest, me)
		end
	end)
	local missing = party.MIN_GUESTS - #guests
	if missing > 0 then
		ui.label(`Need {missing} more to start`, { style = "subtitle" })
	elseif not is_leader then
		ui.label("Waiting for the leader", { style = "subtitle" })
	elseif ui.button("Start", { style = "primary" }) then
		send.Start()
	end
	ui.box({ direction = "row", gap = 8 }, function()
		if ui.button("Leave", { grow = 1 }) then
			send.Leave()
		end
		if is_leader and ui.button("Add a bot", { grow = 1, disabled = #guests >= party.SEATS }) then
			send.AddBot()
		end
	end)
end
