-- Every room and player gets a copy of `Board`, so it has only ten names, and no ids.

on.Scored(function(message)
	local ledger = world.Ledger
	local before = ledger.scores[message.id]
	ledger.scores[message.id] =
		{ name = message.name, points = message.points + (if before then before.points else 0) }

	-- Scores only grow, so no one else can have entered the top ten.
	local best = table.clone(ledger.best)
	if not table.find(best, message.id) then
		table.insert(best, message.id)
	end
	table.sort(best, function(a, b)
		return ledger.scores[a].points > ledger.scores[b].points
	end)
	best[11] = nil
	ledger.best = best

	table.clear(world.Board.top)
	for _, id in best do
		table.insert(world.Board.top, ledger.scores[id])
	end
end)
