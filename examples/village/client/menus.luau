local trade = require("./panels/trade")

local function close()
	world.Menus.open = "none"
end

local function opener(panel: string): () -> ()
	return function()
		world.Menus.open = panel
	end
end

local PANELS = {
	bag = require("./panels/bag"),
	shop = require("./panels/shop"),
	chat = require("./panels/chat"),
	quests = require("./panels/quests"),
	mail = require("./panels/mail"),
	board = require("./panels/board"),
}

-- Each has an input action of the same name.
local SHORTCUTS = { "bag", "chat", "quests", "mail", "board" }

local PAUSE = {
	title = "Puddlewick",
	back = close,
	{ "Resume", close },
	{ "Quests", opener("quests") },
	{ "Mail", opener("mail") },
	{ "Top ten", opener("board") },
	{ "Host or join", ui.multiplayer },
	{ "Sound and controls", ui.settings },
	{ "Quit", window.quit },
}

on.ShopOpened(function()
	world.Menus.open = "shop"
end)

each_tick("shortcuts", function()
	local me = world.me()
	for _, panel in SHORTCUTS do
		if me and me.Input[`{panel}_pressed`] then
			world.Menus.open = if world.Menus.open == panel then "none" else panel
		end
	end
end)

each_frame("menus", function()
	local me, open = world.me(), world.Menus.open
	local partner = me and me.Trader.partner
	if not me then
		return
	elseif partner then
		close()
		trade(me, partner)
	elseif open == "pause" then
		ui.menu(PAUSE)
	elseif open ~= "none" then
		PANELS[open](me, close)
		if ui.pressed("back") then
			close()
		end
	elseif ui.pressed("menu") then
		world.Menus.open = "pause"
	end
end)
