local function orb(size: number, color: string, parent: Entity?, distance: number): Entity
	local e = world.spawn("orb")
	e.Shape.size, e.Shape.color = vec2(size, size), color
	if parent then
		e:add("Parent")
		e.Parent.entity, e.Parent.position = parent, vec2(distance, 0)
	end
	return e
end

on.SceneStarted(function()
	local sun = orb(40, "#fac05e", nil, 0)
	local planet = orb(16, "#3fa7d6", sun, 60)
	orb(6, "#eeeeee", planet, 18)
	tweens.start(sun.Transform, { rotation = 2 * math.pi }, 8000, { plays = math.huge })
	tweens.start(planet.Parent, { rotation = 2 * math.pi }, 3000, { plays = math.huge })
end)
