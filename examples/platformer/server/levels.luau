local SCARVES = { "#e8483a", "#3f8fe0", "#f5b83d", "#4cbf6b", "#b36be0", "#ff8fb8", "#38c8c8", "#ff8a3d" }

local function free_scarf(): string
	local taken = {}
	for _, goose in world.all({ "Goose" }) do
		taken[goose.Goose.scarf] = true
	end
	for _, scarf in SCARVES do
		if not taken[scarf] then
			return scarf
		end
	end
	return SCARVES[1]
end

local function place(goose: Entity, nth: number)
	local scarf = if goose:has("Goose") then goose.Goose.scarf else free_scarf()
	goose:become("goose")
	goose.Goose.scarf, goose.Transform.position = scarf, world.Flock.checkpoint + vec2(nth % 4 * 14, 0)
end

on.SceneStarted(function()
	tasks.reset("go on")
	world.Flock.checkpoint = world.all({ "Start" })[1].Transform.position
	world.Flock.bread, world.Flock.all_bread, world.Flock.is_home = 0, world.count({ "Bread" }), false
	for nth, goose in world.all({ "Goose" }) do
		place(goose, nth - 1)
	end
end)

on.Play(function(_, player)
	if not player:has("Goose") then
		place(player, world.count({ "Goose" }))
	end
end)

on.Travel(function(command)
	world.change_scene(command.level)
end)

on.Touched(function(event)
	local mark, goose = event.entity, event.other
	if not (mark.alive and goose.alive and goose:has("Goose")) then
		return
	end
	if mark:has("Flag") and mark.Animation.tag == "down" then
		mark:play("up")
		world.Flock.checkpoint = mark.Transform.position
		emit.Puff({ particles = "sparkle", sound = "sounds/flag.wav", position = mark.Transform.position })
		-- One goose's flag heals the whole flock.
		for _, friend in world.all({ "Goose" }) do
			friend.Goose.hearts = 3
		end
	elseif mark:has("Nest") and tasks.start("go on") then
		emit.Puff({ particles = "confetti", position = mark.Transform.position })
	end
end)

task("go on", function()
	world.Flock.is_home = true
	wait_ms(3000)
	world.change_scene(if world.scene() == "meadow" then "dusk" else "meadow")
end)
