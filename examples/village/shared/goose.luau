local SPEED, SWIM_SPEED = 84, 60
local FEET = vec2(0, 4)

local function wish(goose: Entity): vector
	local way = goose.Input.pointer - goose.Transform.position
	if goose.Input.follow and vector.magnitude(way) > 6 then
		return vector.normalize(way)
	end
	return goose.Input.move
end

local function is_in_water(goose: Entity): boolean
	local feet = { position = goose.Transform.position + FEET, size = vec2(1, 1) }
	return #physics.overlapping(feet, { layers = { "water" } }) > 0
end

rule("waddle", { "Goose", "Mover" }, function(e)
	local way, is_swimming = wish(e), is_in_water(e)
	e.Mover.velocity = way * (if is_swimming then SWIM_SPEED else SPEED)
	if way.x ~= 0 then
		e.Transform.scale = vec2(math.sign(way.x), 1)
	end
	-- A peck or a honk plays to its end.
	if e.Animation.next == "" then
		e.Animation.tag = if is_swimming then "swim" elseif way == vector.zero then "idle" else "walk"
	end
end)

rule("honk", { "Goose" }, function(e)
	if e.Input.honk_pressed and e.Animation.tag ~= "honk" then
		e:play("honk", "idle")
		emit.Honked({ goose = e })
	end
end)
