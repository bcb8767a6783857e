local bag = require("./lib/bag")

local RANGE = 80

local function is_with(goose: Entity, other: Entity?): boolean
	return other ~= nil
		and other.Player.connected
		and vector.magnitude(goose.Transform.position - other.Transform.position) <= RANGE
end

-- Nobody can be held to terms that they have not seen.
local function unsettle(goose: Entity)
	goose.Trader.accepted = false
	goose.Trader.version += 1
end

local function reset(goose: Entity, partner: Entity?)
	local trader = goose.Trader
	trader.partner, trader.invited, trader.gold, trader.items = partner, nil, 0, {}
	unsettle(goose)
end

-- A handler happens whole or not at all, so goods cannot be lost or doubled halfway.
local function hand_over(giver: Entity, taker: Entity)
	bag.take_all(giver, giver.Trader.gold, giver.Trader.items)
	bag.give_all(taker, giver.Trader.gold, giver.Trader.items)
	reset(giver, nil)
	world.save("trade", giver)
end

-- It may have sold or planted what it offered.
local function can_pay(goose: Entity): boolean
	return bag.has_all(goose, goose.Trader.gold, goose.Trader.items)
end

-- A trade opens once each has asked the other.
hook("goose", "Usable.on_use", function(other, goose)
	if other == goose or goose.Trader.partner or other.Trader.partner then
		return
	elseif other.Trader.invited == goose then
		reset(goose, other)
		reset(other, goose)
	elseif goose.Trader.invited ~= other then
		goose.Trader.invited = other
		emit.Told({ goose = other, text = `{goose.Player.name} would like to trade.` })
	end
end)

on.OfferGold(function(command, goose)
	local partner = goose.Trader.partner
	if partner then
		goose.Trader.gold = math.clamp(goose.Trader.gold + command.gold, 0, goose.Bag.gold)
		unsettle(goose)
		unsettle(partner)
	end
end)

on.OfferItem(function(command, goose)
	local partner, item = goose.Trader.partner, command.item
	if partner then
		local offered = goose.Trader.items[item] or 0
		local count = math.clamp(offered + command.count, 0, bag.count(goose, item))
		goose.Trader.items[item] = if count > 0 then count else nil
		unsettle(goose)
		unsettle(partner)
	end
end)

on.AcceptTrade(function(command, goose)
	local partner = goose.Trader.partner
	-- An older version means that an offer changed while this was on its way.
	if not partner or command.version ~= goose.Trader.version then
		return
	end
	goose.Trader.accepted = true
	if partner.Trader.accepted and can_pay(goose) and can_pay(partner) then
		hand_over(goose, partner)
		hand_over(partner, goose)
	end
end)

on.Saved(function(event)
	if event.name == "trade" and event.entity and event.entity.alive then
		emit.Told({ goose = event.entity, text = "The trade is done, and saved.", is_good = true })
	end
end)

local function call_off(goose: Entity)
	local partner = goose.Trader.partner
	if partner then
		for _, each in { goose, partner } do
			reset(each, nil)
			emit.Told({ goose = each, text = "The trade is off." })
		end
	end
end

on.CancelTrade(function(_, goose)
	call_off(goose)
end)

on.PlayerLeft(function(event)
	call_off(event.player)
end)

rule("watch trades", { "Trader" }, function(e)
	if not (is_with(e, e.Trader.partner) and can_pay(e)) then
		call_off(e)
	end
	if not is_with(e, e.Trader.invited) then
		e.Trader.invited = nil
	end
end)
