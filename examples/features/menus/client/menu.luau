local function close()
	world.Menus.menu = false
end

local function level(name: string)
	return {
		name,
		function()
			world.Menus.level = name
			close()
		end,
	}
end

local function options()
	world.Menus.shake = ui.toggle("Shake", world.Menus.shake)
end

each_frame("menu", function()
	ui.label(`Level: {world.Menus.level}`)
	if ui.pressed("menu") then
		world.Menus.menu = true
	end
	if world.Menus.menu then
		ui.menu({
			title = "Paused",
			back = close,
			{ "Resume", close },
			{ "Levels", { level("Meadow"), level("Dusk") } },
			-- An entry that is only a function declares widgets of its own.
			{ "Options", { options } },
			{ "Quit", window.quit },
		})
	end
end)
