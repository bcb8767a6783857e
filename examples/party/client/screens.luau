local gathering = require("./lib/gathering")
local lobby = require("./lib/lobby")
local match = require("./lib/match")
local party = require("../shared/lib/party")

local SCREENS = { gathering = gathering, asking = match.round, reveal = match.round, results = match.results }

local function close_menu()
	world.Form.is_menu_open = false
end

local MENU = {
	title = "Think Alike",
	back = close_menu,
	{ "Resume", close_menu },
	{ "Host or join", ui.multiplayer },
	{ "Quit", window.quit },
}

on.Noticed(function(event)
	world.Form.notice = event.text
end)

each_frame("screen", function()
	local me = world.me()
	if world.Form.is_menu_open then
		ui.menu(MENU)
	elseif me then
		ui.box({ style = "screen" }, function()
			if party.is_lobby(world.Room.name) then
				lobby()
			else
				-- A client's own resources come along from room to room.
				world.Form.code, world.Form.notice = "", ""
				SCREENS[world.Party.phase](me)
			end
		end)
	end
end)
