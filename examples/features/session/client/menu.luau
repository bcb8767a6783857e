-- A game's own menu for hosting and joining. `ui.multiplayer` is a ready-made one.

local OWN_WORDS = { unknown_code = "Nobody has that code.", locked = "That game is locked." }

local function host_or_join()
	if ui.button("Host") then
		session.host({ title = "Pond party", public = true })
	end
	local code, is_entered = ui.input("Code", world.Form.code, { max_len = 512 })
	world.Form.code = code
	if ui.button("Join") or is_entered then
		session.join(code)
	end
	for _, game in session.games() do
		if ui.button(`{game.title}: {game.players} playing`, { id = game.code }) then
			session.join(game.code)
		end
	end
end

local function invite(link: string)
	ui.label(session.code or "Share the link")
	ui.qr_code(link)
	if ui.button("Copy link") then
		window.copy(link)
	end
	if session.state == "hosting" then
		local locked, has_changed = ui.toggle("Locked", session.locked)
		if has_changed then
			session.lock(locked)
		end
	end
end

each_frame("menu", function()
	local name, is_entered = ui.input("Name", nil, { max_len = 32 })
	if is_entered then
		send.Rename({ name = name })
	end
	local failure, link = session.error, session.link
	if failure then
		ui.label(OWN_WORDS[failure.kind] or failure.message)
	end
	if session.state == "alone" then
		host_or_join()
		return
	elseif link then
		invite(link)
	end
	if ui.button("Leave") then
		session.leave()
	end
end)
