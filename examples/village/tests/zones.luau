local helpers = require("./lib/helpers")

local function walk_through_door(t: Tester, client: Client)
	local door = world.all({ "Door" })[1]
	helpers.go(t, client, door.Transform.position + door.Door.step)
	client.input.move = -vector.normalize(door.Door.step)
	t.step(60)
end

-- A test has one room, so it visits the cave by changing the scene.
local function enter_cave(t: Tester)
	world.change_scene("cave")
	t.step(2)
end

test("the mine's door leads to the cave", function(t)
	local ann = t.join("Ann")
	walk_through_door(t, ann)
	assert(ann.ended == "sent to the room cave", ann.ended)
end)

test("the cave's door leads to the room that a goose came from", function(t)
	enter_cave(t)
	local ann = t.join("Ann")
	ann.player.Goose.home = "flock"
	walk_through_door(t, ann)
	assert(ann.ended == "sent to the room flock", ann.ended)
end)

test("rock needs a pickaxe", function(t)
	enter_cave(t)
	local ann, ore, rubble = t.join("Ann"), helpers.first("ore"), helpers.first("rubble")
	helpers.use(t, ann, ore)
	assert(helpers.count(ann, "ore") == 0)
	ann.player.Bag.items = { { item = "pickaxe", count = 1 } }
	helpers.use(t, ann, ore)
	helpers.go(t, ann, rubble.Transform.position - vec2(0, 40))
	ann.input.move = vec2(0, 1)
	t.step(90)
	assert(ann.player.Transform.position.y < rubble.Transform.position.y, "the rubble bars the way")
	helpers.press(t, ann, "use")
	assert(helpers.count(ann, "ore") == 1 and not rubble.alive)
end)
