local widgets = require("../lib/widgets")

local function row(key: string, progress: Quest)
	local quest = data.quests[key]
	ui.box({ style = "card", id = key, opacity = if progress.is_done then 0.6 else 1 }, function()
		ui.label(quest.text)
		ui.box({ direction = "row", gap = 8 }, function()
			for item, count in progress.found do
				widgets.tally(item, `{count}/{quest.needs[item] or count}`)
			end
			ui.label(
				if progress.is_done then "Done" else "Reward",
				{ style = "heading", grow = 1, text_align = "right" }
			)
			widgets.gold(quest.gold)
		end)
	end)
end

return function(me: Entity, close: () -> ())
	widgets.panel("Quests", function()
		ui.box({ width = 232, max_height = 180, gap = 1, scroll = true }, function()
			for key, progress in me.Journal.quests do
				row(key, progress)
			end
		end)
		if ui.button("Close") then
			close()
		end
	end)
end
