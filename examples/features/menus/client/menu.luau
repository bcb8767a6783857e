local function close()
	world.Screen.menu = false
end

local function level(name: string)
	return {
		name,
		function()
			world.Screen.level = name
			close()
		end,
	}
end

local function options()
	world.Screen.shake = ui.toggle("Shake", world.Screen.shake)
end

each_frame("menu", function()
	ui.label(`Level: {world.Screen.level}`)
	if ui.pressed("menu") then
		world.Screen.menu = true
	end
	if world.Screen.menu then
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
