local bag = require("./lib/bag")
local reach = require("../shared/lib/reach")

local function can_shop(goose: Entity): boolean
	return world.nearest(goose.Transform.position, reach.ALLOWED, { "Shop" }) ~= nil
end

local function ring_till(goose: Entity, gold: number)
	goose.Bag.gold += gold
	emit.Puff({ sound = "sounds/gold.wav", position = goose.Transform.position })
end

hook("shopkeeper", "Usable.on_use", function(_, goose)
	emit.ShopOpened({ goose = goose })
end)

on.Buy(function(command, goose)
	local price = data.items[command.item].price
	if not (price and can_shop(goose)) then
		return
	elseif goose.Bag.gold < price then
		emit.Told({ goose = goose, text = `You are {price - goose.Bag.gold} gold short.` })
	else
		ring_till(goose, -price)
		bag.give(goose, command.item, 1)
	end
end)

on.Sell(function(command, goose)
	local worth, count = data.items[command.item].worth, bag.count(goose, command.item)
	if worth and count > 0 and can_shop(goose) then
		bag.take(goose, command.item, count)
		ring_till(goose, worth * count)
		post.Sold({ id = goose.Player.id, name = goose.Player.name, gold = worth * count })
	end
end)
