-- Each zone is a room of its own. A goose takes its saved fields along, and nothing else.

local function destination(door: Entity, goose: Entity): string
	return if door.Door.to == "" then goose.Goose.home else door.Door.to
end

on.Touched(function(event)
	local door, goose = event.entity, event.other
	if door.alive and goose.alive and door:has("Door") and goose:has("Goose") then
		-- So that it is never saved standing in the doorway.
		goose.Transform.position = door.Transform.position + door.Door.step
		goose:send_to(destination(door, goose))
	end
end)

on.PlayerJoined(function(event)
	local goose = event.player
	if event.restored and event.from == "" then
		return -- It is back where it left off.
	end
	-- Friends may have a village of their own, so home is not always "main".
	if world.scene() == "cave" and event.from ~= "" then
		goose.Goose.home = event.from
	end
	goose.Transform.position = world.all({ "Start" })[1].Transform.position + vec2(goose.id % 3 * 20 - 20, 0)
	for _, door in world.all({ "Door" }) do
		if destination(door, goose) == event.from then
			goose.Transform.position = door.Transform.position + door.Door.step
		end
	end
end)
