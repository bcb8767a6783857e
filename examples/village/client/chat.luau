local widgets = require("./lib/widgets")

local LINES, LINE_MS, BUBBLE_MS = 5, 15_000, 5000

on.Heard(function(event)
	table.insert(world.Log.lines, { name = event.name, text = event.text, at_ms = time.wall_ms })
	if #world.Log.lines > LINES then
		table.remove(world.Log.lines, 1)
	end
end)

on.Said(function(event)
	local speaker = event.speaker
	if not speaker.alive then
		return
	end
	speaker:add("Bubble")
	speaker.Bubble.text = event.text
	speaker:start_timer("bubble", BUBBLE_MS)
end)

-- Clear of a sign, a head or a name tag.
local function height(speaker: Entity): number
	if speaker.class == "sign" then
		return 0
	end
	return if speaker:has("Player") and speaker ~= world.me() then 32 else 21
end

each_frame("bubbles", function()
	for _, speaker in world.all({ "Bubble" }) do
		if speaker:timer_ms("bubble") then
			widgets.above(speaker.Transform.position - vec2(0, height(speaker)), function()
				ui.label(speaker.Bubble.text, { style = "bubble" })
				ui.image("ui/bubble_tail.png", { offset = vec2(0, -1) })
			end)
		end
	end
end)

each_frame("log", function()
	ui.box({ style = "hud", anchor = "bottom_left", margin = { 5, 30 }, width = 200 }, function()
		for _, line in world.Log.lines do
			if world.Menus.open == "chat" or time.wall_ms - line.at_ms < LINE_MS then
				ui.label(`{line.name}: {line.text}`)
			end
		end
	end)
end)
