machine("Guard.legs", {
	walking = {
		update = function(e, dt, ms)
			e.Transform.position += vec2(e.Guard.pace * dt, 0)
			if ms >= 1000 then
				e.Guard.legs = "resting"
			end
		end,
	},
	resting = {
		enter = function(e)
			e.Guard.eyes = "shut"
		end,
		update = function(e, _, ms)
			if ms >= 500 then
				e.Guard.legs = "walking"
			end
		end,
		leave = function(e)
			e.Guard.eyes = "open"
			e.Guard.pace *= -1
		end,
	},
})

machine("Guard.eyes", {
	open = {
		enter = function(e)
			e.Shape.color = "#fac05e"
		end,
	},
	shut = {
		enter = function(e)
			e.Shape.color = "#555577"
		end,
	},
})
