local widgets = {}

function widgets.icon(item: string): string
	return `items/{item}.png`
end

function widgets.gold(amount: number)
	ui.box({ direction = "row", gap = 2 }, function()
		ui.image("ui/gold.png")
		ui.label(amount)
	end)
end

-- An amount of gold, with a button for each step. Returns the step that was pressed.
function widgets.gold_steps(amount: number, steps: { number }): number?
	local pressed = nil
	ui.box({ direction = "row", height = 18, gap = 1 }, function()
		ui.box({ grow = 1 }, function()
			widgets.gold(amount)
		end)
		for _, step in steps do
			if ui.button(string.format("%+d", step), { id = step, padding = { 4, 3 } }) then
				pressed = step
			end
		end
	end)
	return pressed
end

-- An item's icon, and a note after it.
function widgets.tally(item: string, note: string | number)
	ui.box({ direction = "row", gap = 1 }, function()
		ui.image(widgets.icon(item))
		ui.label(note)
	end)
end

-- A button with an item's icon and name, and a note at its end.
function widgets.item(item: string, note: string | number): boolean
	local is_pressed = false
	ui.box({ id = item }, function()
		is_pressed =
			ui.button(data.items[item].name, { height = 18, padding = { 20, 0, 4, 0 }, text_align = "left" })
		ui.image(widgets.icon(item), { anchor = "left", margin = 2 })
		ui.label(note, { anchor = "right", margin = 5 })
	end)
	return is_pressed
end

function widgets.column(heading: string, body: () -> ())
	ui.box({ width = 112, gap = 2 }, function()
		ui.label(heading, { style = "heading" })
		ui.box({ height = 114, gap = 1, scroll = true }, body)
	end)
end

-- A window with a title and the player's gold. It has the keys and the pad to itself.
function widgets.panel(title: string, body: () -> ())
	ui.box({ style = "menu", anchor = "center", modal = true }, function()
		ui.box({ direction = "row", justify = "between", gap = 12 }, function()
			ui.label(title, { style = "menu_title" })
			widgets.gold(assert(world.me()).Bag.gold)
		end)
		body()
	end)
end

-- Centres widgets above a point of the world.
function widgets.above(position: vector, body: () -> ())
	local size = vec2(150, 80)
	local corner = camera.to_screen(position) - vec2(size.x / 2, size.y)
	ui.box({
		anchor = "top_left",
		margin = 0,
		offset = corner,
		width = size.x,
		height = size.y,
		align = "center",
		justify = "end",
	}, body)
end

return widgets
