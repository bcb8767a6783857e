local function resume()
	world.pop_scene()
end

local function travel(level: "meadow" | "dusk")
	return function()
		send.Travel({ level = level })
		resume()
	end
end

local OPTIONS = {
	function()
		world.Options.shakes = ui.toggle("Screen shake", world.Options.shakes)
	end,
	{ "Sound and controls", ui.settings },
}

local TITLE = {
	anchor = "bottom_right",
	margin = 8,
	{
		"Play",
		function()
			send.Play()
		end,
	},
	{ "Host or join", ui.multiplayer },
	{ "Options", OPTIONS },
}

local PAUSED = {
	title = "Paused",
	back = resume,
	{ "Resume", resume },
	{ "Levels", { { "Sunny meadow", travel("meadow") }, { "Dusky caves", travel("dusk") } } },
	{ "Host or join", ui.multiplayer },
	{ "Options", OPTIONS },
}

each_frame("menus", function()
	local me, overlay = world.me(), world.top_scene()
	if not (me and me:has("Goose")) then
		if not overlay then
			world.push_scene("title")
		end
		ui.menu(TITLE)
	elseif overlay == "title" then
		world.pop_scene()
	elseif overlay == "paused" then
		ui.menu(PAUSED)
	elseif ui.pressed("menu") then
		world.push_scene("paused")
	end
end)
