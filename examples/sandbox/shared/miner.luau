local land = require("./lib/land")

local RUN_SPEED, GRIP, JUMP_SPEED, FASTEST_FALL = 100, 1200, 265, 360

rule("run and jump", { "Miner", "Input" }, function(e, dt)
	local position, velocity = e.Transform.position, e.Mover.velocity
	-- A key that is held with another still runs at full speed.
	local wish = math.clamp(e.Input.move.x * 1.5, -1, 1)
	local to_dig = tiles.center_of(land.ground(), e.Miner.cell) - position
	if wish ~= 0 then
		e.Transform.scale = vec2(math.sign(wish), 1)
	elseif e.Miner.progress > 0 and math.abs(to_dig.x) <= land.TILE / 2 then
		wish = to_dig.x / land.TILE * 2 -- Lines up with a shaft, so as to fit into it.
	elseif e.Miner.progress > 0 then
		e.Transform.scale = vec2(math.sign(to_dig.x), 1)
	end

	local x = velocity.x + math.clamp(wish * RUN_SPEED - velocity.x, -GRIP * dt, GRIP * dt)
	local y = math.min(velocity.y, FASTEST_FALL)
	if e.Input.jump_pressed and e.Mover.on_floor then
		y = -JUMP_SPEED
		emit.Puff({ sound = "sounds/jump.wav", position = position })
	end
	e.Mover.velocity = vec2(x, y)
	e.Animation.tag = if not e.Mover.on_floor then "jump" elseif math.abs(x) > 20 then "run" else "stand"
end)

rule("stay in the world", { "Miner", "Transform" }, function(e)
	local position = e.Transform.position
	e.Transform.position = vec2(math.clamp(position.x, 8, land.WIDTH * land.TILE - 8), position.y)
end)
