local trade = require("./panels/trade")

local function close()
	world.Menus.open = "none"
end

local PANELS = {
	bag = require("./panels/bag"),
	shop = require("./panels/shop"),
	chat = require("./panels/chat"),
}

local PAUSE = {
	title = "Puddlewick",
	back = close,
	{ "Resume", close },
	{ "Host or join", ui.multiplayer },
	{ "Sound and controls", ui.settings },
	{ "Quit", window.quit },
}

on.ShopOpened(function()
	world.Menus.open = "shop"
end)

each_tick("shortcuts", function()
	local me, open = world.me(), world.Menus.open
	if me and me.Input.bag_pressed then
		world.Menus.open = if open == "bag" then "none" else "bag"
	elseif me and me.Input.chat_pressed then
		world.Menus.open = if open == "chat" then "none" else "chat"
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
