local RUN_SPEED, GRIP, JUMP_SPEED, FASTEST_FALL = 110, 1100, 316, 340
-- A jump counts this long before landing, and this long after running off a ledge.
local GRACE_MS = 100
local FEET = vec2(0, 11)

local function steer(e: Entity, dt: number, wish: number)
	local velocity = e.Mover.velocity
	local change = math.clamp(wish * RUN_SPEED - velocity.x, -GRIP * dt, GRIP * dt)
	e.Mover.velocity = vec2(velocity.x + change, math.min(velocity.y, FASTEST_FALL))
	if wish ~= 0 then
		e.Transform.scale = vec2(math.sign(wish), 1)
	end
end

local function obey(e: Entity, dt: number)
	-- A key that is held with another still runs at full speed.
	steer(e, dt, math.clamp(e.Input.move.x * 1.5, -1, 1))
	e.Mover.drops = e.Input.move.y > 0.8
	if e.Input.jump_pressed then
		e:start_timer("wants to jump", GRACE_MS)
	end
	if e:timer_ms("wants to jump") and (e.Mover.on_floor or e:timer_ms("off a ledge")) then
		e:cancel_timer("wants to jump")
		e:cancel_timer("off a ledge")
		e:start_timer("rising", 300)
		e.Mover.velocity = vec2(e.Mover.velocity.x, -JUMP_SPEED)
		emit.Puff({ particles = "dust", sound = "sounds/jump.wav", position = e.Transform.position + FEET })
	elseif e:timer_ms("rising") and not e.Input.jump then
		e:cancel_timer("rising")
		e.Mover.velocity *= vec2(1, 0.55)
	elseif e.Input.honk_pressed then
		e.Goose.state = "honking"
	end
end

machine("Goose.state", {
	standing = {
		enter = function(e, from)
			if from == "falling" then
				emit.Puff({
					particles = "dust",
					sound = "sounds/land.wav",
					position = e.Transform.position + FEET,
				})
			end
		end,
		update = function(e, dt)
			e.Animation.tag = if e.Mover.velocity.x == 0 then "idle" else "run"
			if not e.Mover.on_floor then
				e.Goose.state = "falling"
				if e.Mover.velocity.y >= 0 then
					e:start_timer("off a ledge", GRACE_MS)
				end
			end
			obey(e, dt)
		end,
	},
	falling = {
		update = function(e, dt)
			e.Animation.tag = if e.Mover.velocity.y < 0 then "jump" else "fall"
			if e.Mover.on_floor then
				e.Goose.state = "standing"
			end
			obey(e, dt)
		end,
	},
	honking = {
		enter = function(e)
			e:play("honk")
			emit.Honked({ goose = e })
		end,
		update = function(e, dt, ms)
			steer(e, dt, 0)
			if ms > 260 then
				e.Goose.state = if e.Mover.on_floor then "standing" else "falling"
			end
		end,
	},
	hurt = {
		enter = function(e)
			e:play("hurt")
		end,
		update = function(e, _, ms)
			if ms > 300 then
				e.Goose.state = "falling"
			end
		end,
		leave = function(e)
			if e.Goose.hearts == 0 then
				e.Goose.hearts = 3
				e.Transform.position, e.Mover.velocity = world.Flock.checkpoint, vec2(0, 0)
			end
		end,
	},
})
