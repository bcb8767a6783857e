-- A hinge joins its two ends as they stand.
on.SceneStarted(function()
	local last: Entity? = nil
	for place = 1, 7 do
		local link = world.spawn("link", vec2(-77 + 14 * place, -60))
		link.Joint.b = last
		last = link
	end
end)
