local bag = require("./lib/bag")

local SCARVES = { "#e8483a", "#3f8fe0", "#f5b83d", "#4cbf6b", "#b36be0", "#ff8fb8", "#38c8c8", "#ff8a3d" }
local DAY_MS, DAILY_GOLD = 86_400_000, 10

on.PlayerJoined(function(event)
	if not event.restored then
		event.player.Goose.scarf = SCARVES[event.player.id % #SCARVES + 1]
	end
	event.player.Light.intensity = if world.scene() == "cave" then 0.6 else 0
end)

on.Wear(function(command, goose)
	local hat = data.items[command.item].worn
	if hat and bag.count(goose, command.item) > 0 then
		goose.Goose.hat = if goose.Goose.hat == hat then "" else hat
	end
end)

rule("daily reward", { "Goose" }, function(e)
	local today = time.utc_ms // DAY_MS
	if e.Goose.rewarded_day < today then
		e.Goose.rewarded_day = today
		e.Bag.gold += DAILY_GOLD
		emit.Told({ goose = e, text = `A new day! Here is {DAILY_GOLD} gold.`, is_good = true })
	end
end)
