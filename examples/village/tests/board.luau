local helpers = require("./lib/helpers")

local function sell_gems(t: Tester, client: Client, count: number)
	client.player.Bag.items = { { item = "gem", count = count } }
	helpers.go(t, client, helpers.first("stall").Transform.position + vec2(0, 28))
	client.send.Sell({ item = "gem" })
	t.step(30)
end

test("the board adds up sales from every village, shows in the cave, and survives a crash", function(t)
	local ann, bob = t.join("Ann"), t.join("Bob", { room = "flock" })
	local cat = helpers.join_in_cave(t, "Cat")
	sell_gems(t, ann, 2)
	sell_gems(t, bob, 3)
	assert(cat.world.Board.top[1].name == "Bob")
	sell_gems(t, ann, 2)
	t.restart({ crash = true })
	cat.reconnect()
	helpers.press(t, cat, "board")
	assert(#cat.world.Board.top == 2 and cat.world.Board.top[1].name == "Ann")
	assert(helpers.sees(cat, "100") and helpers.sees(cat, "75"))
end)

test("the board has ten, and the hub remembers the rest", function(t)
	local ann = t.join("Ann")
	sell_gems(t, ann, 1)
	for number = 1, 11 do
		local other = t.join(`Goose {number}`)
		sell_gems(t, other, 2)
		other.leave()
	end
	assert(#world.Board.top == 10 and world.Board.top[10].name == "Goose 10")
	assert(#t.hub().Ledger.sellers == 12 and #world.Ledger.sellers == 0)
	t.restart()
	ann.reconnect()
	sell_gems(t, ann, 2)
	assert(world.Board.top[1].name == "Ann" and world.Board.top[1].gold == 75)
end)
