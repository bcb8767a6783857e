local widgets = require("./lib/widgets")

local function slot(stack: Stack)
	ui.box({ style = "slot", id = stack.item }, function()
		ui.image(widgets.icon(stack.item))
		if stack.count > 1 then
			ui.label(stack.count, { style = "hud", anchor = "bottom_right", margin = { 2, 0 } })
		end
	end)
end

each_frame("hud", function()
	local me = world.me()
	if not me then
		return
	end
	local goal = data.goals.steps[me.Goose.goal]
	ui.box({ style = "slot", anchor = "top_left", padding = { 6, 4 } }, function()
		ui.label("Goal", { color = "accent" })
		ui.label(if goal then goal.text else "Enjoy your reign")
	end)
	ui.box({ style = "slot", anchor = "top_right", padding = { 6, 4 } }, function()
		widgets.gold(me.Bag.gold)
	end)
	ui.box({ anchor = "bottom_left", direction = "row", gap = 1 }, function()
		for _, stack in me.Bag.items do
			slot(stack)
		end
	end)
	ui.box({ anchor = "bottom_right", direction = "row", gap = 2 }, function()
		ui.label(`{ui.binding("honk")}: Honk`, { style = "hud", margin = { 3, 0 } })
		if ui.button(`{ui.binding("bag")}: Bag`) then
			world.Menus.open = "bag"
		end
		if ui.button(`{ui.binding("chat")}: Chat`) then
			world.Menus.open = "chat"
		end
	end)
end)
