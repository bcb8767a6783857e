-- Lists of items, as in a bag or an offer. Each item has one stack at most.
local stacks = {}

function stacks.count(list: { Stack }, item: string): number
	for _, stack in list do
		if stack.item == item then
			return stack.count
		end
	end
	return 0
end

-- Gives a new list. Taking more than there is makes one that no field accepts, which undoes the whole rule.
function stacks.add(list: { Stack }, item: string, change: number): { Stack }
	local count, index = stacks.count(list, item) + change, #list + 1
	for at, stack in list do
		if stack.item == item then
			index = at
		end
	end
	local result = table.clone(list)
	result[index] = { item = item, count = count }
	if count == 0 then
		table.remove(result, index)
	end
	return result
end

return stacks
