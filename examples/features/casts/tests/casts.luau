test("a ray stops at the wall's face, and the ball before the post", function(t)
	t.step(1)
	local hit = assert(physics.ray(vec2(100, 0), vec2(200, 0)))
	assert(hit.position == vec2(122, 0) and hit.normal == vec2(-1, 0))
	local ghost = world.all({ "Ghost" })[1].Transform.position
	assert(ghost.x > 0 and #physics.overlapping({ shape = "circle", position = ghost }) == 0)
end)
