local bag = require("./lib/bag")

local function add_found(goose: Entity, key: string, item: string, count: number)
	local journal = goose.Journal
	local found = (journal.quests[key].found[item] or 0) + count
	journal.quests[key].found[item] = math.min(found, data.quests[key].needs[item])
end

local function start(goose: Entity, key: string)
	goose.Journal.quests[key] = {}
	-- What is in the bag counts, so that nobody has to buy a second pickaxe.
	for item in data.quests[key].needs do
		add_found(goose, key, item, bag.count(goose, item))
	end
end

local function is_met(key: string, progress: Quest): boolean
	for item, count in data.quests[key].needs do
		if (progress.found[item] or 0) < count then
			return false
		end
	end
	return true
end

on.Gained(function(event)
	for key in event.goose.Journal.quests do
		if data.quests[key].needs[event.item] then
			add_found(event.goose, key, event.item, event.count)
		end
	end
end)

rule("quests", { "Journal" }, function(e)
	for key, quest in data.quests do
		local progress = e.Journal.quests[key]
		if not progress then
			local before = quest.after and e.Journal.quests[quest.after]
			if not quest.after or (before and before.is_done) then
				start(e, key)
			end
		elseif not progress.is_done and is_met(key, progress) then
			e.Journal.quests[key].is_done = true
			e.Bag.gold += quest.gold
			emit.Told({ goose = e, text = `Quest done! Here is {quest.gold} gold.`, is_good = true })
		end
	end
end)
