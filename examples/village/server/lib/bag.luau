local stacks = require("../../shared/lib/stacks")

local bag = {}

function bag.count(goose: Entity, item: string): number
	return stacks.count(goose.Bag.items, item)
end

function bag.give(goose: Entity, item: string, count: number)
	goose.Bag.items = stacks.add(goose.Bag.items, item, count)
	emit.Gained({ goose = goose, text = `+{count} {data.items[item].name}` })
end

function bag.take(goose: Entity, item: string, count: number)
	goose.Bag.items = stacks.add(goose.Bag.items, item, -count)
	if bag.count(goose, item) == 0 and goose.Goose.hat == data.items[item].worn then
		goose.Goose.hat = ""
	end
end

return bag
