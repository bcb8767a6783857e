-- Choosing the held slot lifts its stack. Choosing another slot then puts the stack there.
local function choose(me: Entity, slot: number)
	local held = me.Bag.held
	if world.Hud.is_slot_lifted then
		send.Swap({ from = held, to = slot })
	end
	send.Hold({ slot = slot })
	world.Hud.is_slot_lifted = slot == held and not world.Hud.is_slot_lifted
end

local function show(me: Entity, index: number, slot: Slot)
	local is_held = index == me.Bag.held
	local lift = if not is_held then 0 elseif world.Hud.is_slot_lifted then -12 else -3
	ui.box({ id = index, offset = { 0, lift } }, function()
		if ui.button("", { style = if is_held then "held_slot" else "slot" }) then
			choose(me, index)
		end
		if slot.count > 0 then
			ui.image("blocks.png", { frame = slot.block, anchor = "center" })
			ui.label(slot.count, { style = "hud", anchor = "bottom_right", margin = { 2, 1 } })
		end
	end)
end

each_frame("hotbar", function()
	local me = world.me()
	if not me or world.Menu.open then
		return
	end
	local held, count = me.Bag.held, #me.Bag.slots
	if me.Input.next_slot_pressed then
		choose(me, held % count + 1)
	elseif me.Input.previous_slot_pressed then
		choose(me, (held - 2) % count + 1)
	elseif me.Input.lift_slot_pressed then
		choose(me, held)
	end

	ui.box({ anchor = "bottom", direction = "row", gap = 1 }, function()
		for index, slot in me.Bag.slots do
			show(me, index, slot)
		end
	end)
	ui.box({ anchor = "top", direction = "row", gap = 2 }, function()
		ui.image("gem.png")
		ui.label(`{me.Bag.gems} found, {world.count({ "Gem" })} left`, { style = "hud" })
	end)
	local tools = `Left click or {ui.binding("dig")}: dig\nRight click or {ui.binding("build")}: build`
	ui.label(tools, { style = "hud", anchor = "bottom_left" })
	local slots =
		`{ui.binding("previous_slot")}, {ui.binding("next_slot")}: choose\n{ui.binding("lift_slot")}: move a stack`
	ui.label(slots, { style = "hud", anchor = "bottom_right", text_align = "right" })
end)
