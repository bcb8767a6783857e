local stacks = require("../../shared/lib/stacks")
local widgets = require("../lib/widgets")

local function kept(me: Entity)
	for _, stack in me.Bag.items do
		local left = stack.count - stacks.count(me.Trader.items, stack.item)
		if left > 0 and widgets.item(stack.item, `×{left}`) then
			send.OfferItem({ item = stack.item, count = 1 })
		end
	end
end

local function offer(goose: Entity)
	local is_mine = goose == world.me()
	ui.box({ direction = "row", height = 18, gap = 1 }, function()
		ui.box({ grow = 1 }, function()
			widgets.gold(goose.Trader.gold)
		end)
		for _, gold in if is_mine then { -10, 1, 10 } else {} do
			if ui.button(string.format("%+d", gold), { id = gold, padding = { 4, 3 } }) then
				send.OfferGold({ gold = gold })
			end
		end
	end)
	for _, stack in goose.Trader.items do
		if widgets.item(stack.item, `×{stack.count}`) and is_mine then
			send.OfferItem({ item = stack.item, count = -1 })
		end
	end
end

return function(me: Entity, partner: Entity)
	local name = partner.Player.name
	widgets.panel(`Trading with {name}`, function()
		ui.box({ direction = "row", gap = 8 }, function()
			widgets.column("You keep", function()
				kept(me)
			end)
			widgets.column("You give", function()
				offer(me)
			end)
			widgets.column(`{name} gives`, function()
				offer(partner)
			end)
		end)
		ui.box({ direction = "row", gap = 4 }, function()
			ui.label(
				if partner.Trader.accepted then `{name} has accepted.` else `{name} is thinking…`,
				{ grow = 1 }
			)
			if ui.button(if me.Trader.accepted then "Accepted" else "Accept") then
				send.AcceptTrade({ version = me.Trader.version })
			end
			if ui.button("Cancel") or ui.pressed("back") then
				send.CancelTrade()
			end
		end)
	end)
end
