local bag = {}

type Items = { [string]: number }

-- Each item has one stack at most. Returns its index and its count.
local function find(goose: Entity, item: string): (number, number)
	for index, stack in goose.Bag.items do
		if stack.item == item then
			return index, stack.count
		end
	end
	return #goose.Bag.items + 1, 0
end

function bag.count(goose: Entity, item: string): number
	local _, count = find(goose, item)
	return count
end

function bag.give(goose: Entity, item: string, count: number)
	local index, held = find(goose, item)
	goose.Bag.items[index] = { item = item, count = held + count }
	emit.Gained({ goose = goose, item = item, count = count })
end

-- Taking more than there is fails, which undoes the whole rule.
function bag.take(goose: Entity, item: string, count: number)
	local index, held = find(goose, item)
	goose.Bag.items[index].count -= count
	if held == count then
		table.remove(goose.Bag.items, index)
		if goose.Goose.hat == data.items[item].worn then
			goose.Goose.hat = ""
		end
	end
end

function bag.has_all(goose: Entity, gold: number, items: Items): boolean
	for item, count in items do
		if bag.count(goose, item) < count then
			return false
		end
	end
	return goose.Bag.gold >= gold
end

function bag.give_all(goose: Entity, gold: number, items: Items)
	goose.Bag.gold += gold
	for item, count in items do
		bag.give(goose, item, count)
	end
end

function bag.take_all(goose: Entity, gold: number, items: Items)
	goose.Bag.gold -= gold
	for item, count in items do
		bag.take(goose, item, count)
	end
end

return bag
