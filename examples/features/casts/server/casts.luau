local LAMP = vec2(-140, -10)

on.SceneStarted(function()
	for step = -5, 3 do
		world.spawn("beam").Beam.angle = step * 0.05
	end
end)

rule("shine", { "Beam" }, function(e)
	local angle = e.Beam.angle
	local far = LAMP + vec2(math.cos(angle), math.sin(angle)) * 400
	local hit = physics.ray(LAMP, far)
	local tip = if hit then hit.position else far
	e.Transform.position, e.Transform.rotation = (LAMP + tip) / 2, angle
	e.Shape.size = vec2(vector.magnitude(tip - LAMP), 1)
end)

rule("roll", { "Ghost" }, function(e)
	local hit = physics.cast({ shape = "circle", size = vec2(16, 16) }, vec2(-140, 70), vec2(160, 70))
	if hit then
		e.Transform.position = hit.position
	end
end)
