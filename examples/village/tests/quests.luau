local helpers = require("./lib/helpers")

local DAY_MS = 86_400_000

test("a quest counts what is found, pays once, and starts the next", function(t)
	local ann = t.join("Ann")
	local gold = ann.player.Bag.gold
	for _ = 1, 3 do
		helpers.use(t, ann, helpers.first("bush"))
	end
	helpers.press(t, ann, "quests")
	assert(helpers.sees(ann, "3/3") and helpers.sees(ann, "0/1") and #ann.player.Journal.quests == 1)
	helpers.go(t, ann, helpers.first("apple_tree").Transform.position + vec2(0, 34))
	helpers.press(t, ann, "honk")
	assert(helpers.sees(ann, "Done") and helpers.sees(ann, data.quests.farm.text))
	t.restart()
	ann.reconnect()
	t.step(10)
	assert(ann.player.Bag.gold == gold + data.quests.forage.gold)
end)

test("a journal is private, and lasts through zones and a crash", function(t)
	local ann, bob = helpers.join_in_cave(t, "Ann"), t.join("Bob")
	ann.player.Journal.quests.tools = { is_done = true }
	helpers.use(t, ann, helpers.first("mushrooms", t.room("cave")))
	helpers.walk_through_door(t, ann)
	t.step(10)
	assert(#bob.world.get(ann.player.id).Journal.quests == 0)
	t.restart({ crash = true })
	ann.reconnect()
	assert(ann.world.me().Journal.quests.mine.found.mushroom == 1)
end)

test("what is in the bag counts when a quest starts", function(t)
	local ann = t.join("Ann")
	ann.player.Bag.items = { { item = "pickaxe", count = 1 } }
	ann.player.Journal.quests.forage.is_done = true
	t.step(5)
	assert(ann.player.Journal.quests.tools.is_done)
end)

test("the daily reward comes once a day, whatever the zone or the restarts", function(t)
	local ann = helpers.join_in_cave(t, "Ann")
	t.restart({ crash = true })
	ann.reconnect()
	t.step(10)
	assert(ann.player.Bag.gold == 15)
	t.set_time(time.utc_ms + DAY_MS)
	t.step(10)
	t.restart()
	ann.reconnect()
	t.step(10)
	assert(ann.player.Bag.gold == 25)
	ann.leave()
	t.step(10)
	t.set_time(time.utc_ms + 7 * DAY_MS)
	ann.reconnect()
	t.step(10)
	assert(ann.player.Bag.gold == 35, "missed days do not add up")
end)
