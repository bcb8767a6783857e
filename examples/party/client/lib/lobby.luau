local party = require("../../shared/lib/party")

local function open_parties()
	for _, listing in world.Lobby.parties do
		ui.box({ style = "row", id = listing.code }, function()
			ui.box({ grow = 1, gap = 0 }, function()
				ui.label(`{listing.leader}'s party`)
				ui.label(
					`Players: {listing.players}/{party.SEATS}   Bots: {listing.bots}`,
					{ style = "hint" }
				)
			end)
			if ui.button("Hop in", { style = "small", background = "accent", color = "#241b4b" }) then
				send.Join({ code = listing.code })
			end
		end)
	end
	if #world.Lobby.parties == 0 then
		ui.label("No party is open. Make one!", { style = "empty" })
	end
end

local function top_ten()
	for place, score in world.Board.top do
		ui.box({ style = "row", min_height = 40 }, function()
			ui.label(place, { style = "hint", width = 20 })
			ui.label(score.name, { grow = 1 })
			ui.label(score.points, { color = "accent" })
		end)
	end
	if #world.Board.top == 0 then
		ui.label("Finish a match to get here.", { style = "empty" })
	end
end

local function tab(text: string, name: "parties" | "top")
	if ui.button(text, { style = if world.Form.tab == name then "tab_open" else "tab" }) then
		world.Form.tab = name
	end
end

return function()
	local form = world.Form
	ui.box({ direction = "row", justify = "between" }, function()
		ui.label("Think Alike", { style = "title" })
		if ui.button("Menu", { style = "small" }) then
			form.is_menu_open = true
		end
	end)
	if ui.button("Make a public party", { style = "primary" }) then
		send.Create({ is_public = true })
	end
	if ui.button("Make a private party") then
		send.Create({ is_public = false })
	end
	ui.box({ direction = "row", gap = 8 }, function()
		local options = { placeholder = "Party code", max_len = 32, grow = 1, gap = 0, padding = 0 }
		local code, is_entered = ui.input("", form.code, options)
		form.code = string.upper(code)
		if ui.button("Join", { width = 96, disabled = code == "" }) or is_entered then
			form.notice = ""
			send.Join({ code = code })
		end
	end)
	ui.label(form.notice, { style = "notice" })
	ui.box({ direction = "row", gap = 8 }, function()
		tab("Open parties", "parties")
		tab("Top ten", "top")
	end)
	ui.box({ style = "rows" }, if form.tab == "parties" then open_parties else top_ten)
end
