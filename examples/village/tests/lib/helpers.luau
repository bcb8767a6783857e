local bag = require("../../server/lib/bag")

local helpers = {}

function helpers.count(client: Client, item: string): number
	return bag.count(client.player, item)
end

function helpers.first(class: string, room: World?): Entity
	for _, e in (room or world).all({ "Transform" }) do
		if e.class == class then
			return e
		end
	end
	error(`there is no {class}`)
end

function helpers.go(t: Tester, client: Client, position: vector)
	client.player.Transform.position = position
	t.step(10)
end

function helpers.press(t: Tester, client: Client, action: string)
	client.input[action] = true
	t.step(2)
	client.input[action] = false
	t.step(10)
end

-- Stands before a thing, and presses the key.
function helpers.use(t: Tester, client: Client, thing: Entity)
	helpers.go(t, client, thing.Transform.position + vec2(0, 20))
	helpers.press(t, client, "use")
end

function helpers.sees(client: Client, text: string): boolean
	return table.find(client.ui.texts(), text) ~= nil
end

function helpers.walk_through_door(t: Tester, client: Client)
	local door = t.room(client.world.Room.name).all({ "Door" })[1]
	helpers.go(t, client, door.Transform.position + door.Door.step)
	client.input.move = -vector.normalize(door.Door.step)
	t.step(60)
	client.input.move = vector.zero
	client.follow()
end

function helpers.join_in_cave(t: Tester, name: string): Client
	local client = t.join(name)
	helpers.walk_through_door(t, client)
	return client
end

return helpers
