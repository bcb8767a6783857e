local function close()
	world.Menu.open = false
end

local MENU = {
	title = "Soccer",
	back = close,
	{ "Resume", close },
	{ "Host or join", ui.multiplayer },
	{ "Sound and controls", ui.settings },
	{ "Quit", window.quit },
}

each_frame("menu", function()
	if world.Menu.open then
		ui.menu(MENU)
	elseif ui.button("Menu", { anchor = "top_left" }) or ui.pressed("menu") then
		world.Menu.open = true
	end
end)
