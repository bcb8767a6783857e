local widgets = require("../lib/widgets")

local function kept(me: Entity)
	for _, stack in me.Bag.items do
		local left = stack.count - (me.Trader.items[stack.item] or 0)
		if left > 0 and widgets.item(stack.item, `×{left}`) then
			send.OfferItem({ item = stack.item, count = 1 })
		end
	end
end

local function offer(goose: Entity)
	local is_mine = goose == world.me()
	local step = widgets.gold_steps(goose.Trader.gold, if is_mine then { -10, 1, 10 } else {})
	if step then
		send.OfferGold({ gold = step })
	end
	for item, count in goose.Trader.items do
		if widgets.item(item, `×{count}`) and is_mine then
			send.OfferItem({ item = item, count = -1 })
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
