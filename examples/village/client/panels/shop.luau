local widgets = require("../lib/widgets")

local WARES = {}
for key, item in data.items do
	if item.price then
		table.insert(WARES, key)
	end
end
table.sort(WARES, function(a, b)
	return data.items[a].price < data.items[b].price
end)

local function wares()
	for _, item in WARES do
		if widgets.item(item, data.items[item].price) then
			send.Buy({ item = item })
		end
	end
end

local function goods(me: Entity)
	for _, stack in me.Bag.items do
		local worth = data.items[stack.item].worth
		if worth and widgets.item(stack.item, `{stack.count} for {stack.count * worth}`) then
			send.Sell({ item = stack.item })
		end
	end
end

return function(me: Entity, close: () -> ())
	widgets.panel("Mabel's stall", function()
		ui.box({ direction = "row", gap = 8 }, function()
			widgets.column("Sell", function()
				goods(me)
			end)
			widgets.column("Buy", wares)
		end)
		if ui.button("Goodbye") then
			close()
		end
	end)
end
