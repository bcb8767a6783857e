-- Totals only grow, so one sale moves one seller, and the whole ledger never needs sorting.
on.Sold(function(sale)
	local board, before = world.Board, world.Ledger.sellers[sale.id]
	local seller = { name = sale.name, gold = sale.gold + (if before then before.gold else 0) }
	world.Ledger.sellers[sale.id] = seller

	local old_place = before and table.find(board.top, before)
	if old_place then
		table.remove(board.top, old_place)
	end
	local place = 1
	while board.top[place] and board.top[place].gold >= seller.gold do
		place += 1
	end
	-- The list's `clamp` drops the eleventh.
	table.insert(board.top, place, seller)
end)
