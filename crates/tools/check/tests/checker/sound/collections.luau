rule("journal", { "Journal", "Purse" }, function(e)
	local journal = e.Journal
	journal.quests.wolves = { kills = { grey = 0 } }
	e.Journal.quests.wolves.kills.grey += 1
	e.Journal.quests.wolves = nil
	e.Journal.quests["bears"] = e.Journal.quests.boars or {}
	e.Journal.owned.sword = (e.Journal.owned.sword or 0) + 1
	e.Journal.notes[0] = if #e.Journal.notes > 3 then nil else "first"
	e.Journal.notes = { [0] = "first", [7] = "second" }
	for name, quest in e.Journal.quests do
		world.Round.scores[name] = #quest.kills
	end
	for item in pairs(e.Journal.owned) do
		e.Journal.owned[item] = nil
	end
	table.clear(e.Journal.quests)

	table.insert(e.Purse.slots, { item = "sword", count = 1 })
	e.Purse.slots[#e.Purse.slots] = nil
	e.Purse.slots[1], e.Purse.slots[2] = e.Purse.slots[2], e.Purse.slots[1]
	e.Purse.best.count = 2
	table.sort(e.Purse.slots, function(a, b)
		return a.count < b.count
	end)
	print(table.remove(e.Purse.slots, 1))
end)
