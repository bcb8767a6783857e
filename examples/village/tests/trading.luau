local helpers = require("./lib/helpers")
local count = helpers.count

local function open_trade(t: Tester): (Client, Client)
	local ann, bob = t.join("Ann"), t.join("Bob")
	ann.player.Bag.gold, ann.player.Bag.items = 30, { { item = "gem", count = 2 } }
	bob.player.Bag.gold = 70
	helpers.go(t, ann, vec2(360, 250))
	helpers.use(t, bob, ann.player)
	helpers.press(t, ann, "use")
	assert(ann.player.Trader.partner == bob.player)
	return ann, bob
end

local function accept(client: Client)
	client.send.AcceptTrade({ version = client.world.me().Trader.version })
end

test("a gem is traded for gold", function(t)
	local ann, bob = open_trade(t)
	ann.ui.click("Gem")
	bob.ui.click("+10")
	t.step(5)
	ann.ui.click("Accept")
	bob.ui.click("Accept")
	t.step(30)
	assert(count(ann, "gem") == 1 and count(bob, "gem") == 1)
	assert(ann.player.Bag.gold == 40 and bob.player.Bag.gold == 60)
	assert(table.find(bob.ui.texts(), "The trade is done, and saved."))
end)

test("a change of offer clears acceptance, also one that is on its way", function(t)
	local ann, bob = open_trade(t)
	accept(ann)
	t.step(5)
	bob.send.OfferGold({ gold = 50 })
	t.step(5)
	assert(not ann.player.Trader.accepted)
	t.network({ latency_ms = 100 })
	bob.send.OfferGold({ gold = -50 })
	t.step(2)
	accept(ann)
	t.step(30)
	assert(not ann.player.Trader.accepted)
end)

test("a trade ends when one walks off", function(t)
	local ann, bob = open_trade(t)
	helpers.go(t, bob, vec2(200, 220))
	assert(ann.player.Trader.partner == nil and bob.player.Trader.partner == nil)
end)

test("a trade ends when what was offered is gone", function(t)
	local ann, bob = open_trade(t)
	ann.send.OfferItem({ item = "gem", count = 2 })
	helpers.go(t, ann, vec2(400, 230))
	ann.send.Sell({ item = "gem" })
	t.step(5)
	assert(ann.player.Bag.gold == 80 and bob.player.Trader.partner == nil)
end)

test("a trade ends when one leaves", function(t)
	local ann, bob = open_trade(t)
	ann.send.OfferItem({ item = "gem", count = 2 })
	bob.leave()
	t.step(10)
	assert(#ann.player.Trader.items == 0 and count(ann, "gem") == 2)
	assert(table.find(ann.ui.texts(), "The trade is off."))
end)

test("no run of commands changes the total of gold or gems", function(t)
	local ann, bob = open_trade(t)
	t.network({ latency_ms = 30, jitter_ms = 20, loss = 0.1 })
	local gold, payments = ann.player.Bag.gold, 0
	for _ = 1, 400 do
		local client, other = ann, bob
		if math.random(2) == 1 then
			client, other = bob, ann
		end
		local roll = math.random(10)
		if not client.player.Trader.partner then
			client.send.Use({ thing = client.world.get(other.player.id) })
		elseif roll == 1 then
			client.send.OfferGold({ gold = math.random(-50, 200) })
		elseif roll == 2 then
			client.send.OfferItem({ item = "gem", count = math.random(-3, 3) })
		elseif roll == 3 then
			client.send.CancelTrade()
		else
			accept(client)
		end
		t.step(4)
		assert(
			ann.player.Bag.gold + bob.player.Bag.gold == 100 and count(ann, "gem") + count(bob, "gem") == 2
		)
		payments += if ann.player.Bag.gold == gold then 0 else 1
		gold = ann.player.Bag.gold
	end
	assert(payments > 0, "no gold ever changed wings")
end)
