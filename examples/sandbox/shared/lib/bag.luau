local bag = {}

-- Adds to the stack of this block, or starts one. There are more slots than kinds of block to carry.
function bag.add(miner: Entity, block: number)
	local slots = table.clone(miner.Bag.slots)
	local best
	for index, slot in slots do
		if slot.count > 0 and slot.block == block or slot.count == 0 and not best then
			best = index
		end
	end
	if best then
		slots[best] = { block = block, count = slots[best].count + 1 }
		miner.Bag.slots = slots
	end
end

-- Takes one block from the held slot, and returns it. Returns nil if that slot is empty.
function bag.take(miner: Entity): number?
	local slots = table.clone(miner.Bag.slots)
	local slot = slots[miner.Bag.held]
	if slot.count == 0 then
		return nil
	end
	slots[miner.Bag.held] = { block = slot.block, count = slot.count - 1 }
	miner.Bag.slots = slots
	return slot.block
end

return bag
