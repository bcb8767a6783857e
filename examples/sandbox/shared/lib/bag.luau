local bag = {}

-- Adds to the stack of this block, or starts one. There are more slots than kinds of block to carry.
function bag.add(miner: Entity, block: number)
	local best
	for index, slot in miner.Bag.slots do
		if slot.count > 0 and slot.block == block or slot.count == 0 and not best then
			best = index
		end
	end
	if best then
		miner.Bag.slots[best].block = block
		miner.Bag.slots[best].count += 1
	end
end

-- Takes one block from the held slot, and returns it. Returns nil if that slot is empty.
function bag.take(miner: Entity): number?
	local slot = miner.Bag.slots[miner.Bag.held]
	if slot.count == 0 then
		return nil
	end
	miner.Bag.slots[miner.Bag.held].count -= 1
	return slot.block
end

return bag
