local stacks = require("../../shared/lib/stacks")

local helpers = {}

function helpers.count(client: Client, item: string): number
	return stacks.count(client.player.Bag.items, item)
end

function helpers.first(class: string): Entity
	for _, e in world.all({ "Transform" }) do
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

return helpers
