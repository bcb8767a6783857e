local widgets = require("./lib/widgets")

local function slot(stack: Stack)
	ui.box({ style = "slot", id = stack.item }, function()
		ui.image(widgets.icon(stack.item))
		if stack.count > 1 then
			ui.label(stack.count, { style = "hud", anchor = "bottom_right", margin = { 2, 0 } })
		end
	end)
end

local function goal(me: Entity): string
	for key, progress in me.Journal.quests do
		if not progress.is_done then
			return data.quests[key].text
		end
	end
	return "Enjoy your reign"
end

local function opener(panel: string, text: string)
	if ui.button(`{ui.binding(panel)}: {text}`) then
		world.Menus.open = panel
	end
end

each_frame("hud", function()
	local me = world.me()
	if not me then
		return
	end
	ui.box({ style = "slot", anchor = "top_left", padding = { 6, 4 } }, function()
		ui.label("Goal", { color = "accent" })
		ui.label(goal(me))
	end)
	ui.box({ anchor = "top_right", direction = "row", gap = 2 }, function()
		opener("quests", "Quests")
		opener("mail", "Mail")
		opener("board", "Top ten")
		ui.box({ style = "slot", padding = { 6, 4 } }, function()
			widgets.gold(me.Bag.gold)
		end)
	end)
	ui.box({ anchor = "bottom_left", direction = "row", gap = 1 }, function()
		for _, stack in me.Bag.items do
			slot(stack)
		end
	end)
	ui.box({ anchor = "bottom_right", direction = "row", gap = 2 }, function()
		ui.label(`{ui.binding("honk")}: Honk`, { style = "hud", margin = { 3, 0 } })
		opener("bag", "Bag")
		opener("chat", "Chat")
	end)
end)
