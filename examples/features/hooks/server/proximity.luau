rule("notice", { "Transform", "Proximity" }, function(e)
	local other = world.nearest(e.Transform.position, e.Proximity.radius, { "Health" })
	if other then
		e.Proximity:on_near(other)
	end
end)

hook("pickup", "Proximity.on_near", function(e)
	e:despawn()
end)

hook("landmine", "Proximity.on_near", function(e, other)
	other.Health.hp -= 2
	super(e, other)
end)

hook("power_up", "Proximity.on_near", function(e, other)
	other.Health.hp += 5
	super(e, other)
end)

hook("Proximity.on_added", function()
	world.Field.left += 1
end)

hook("Proximity.on_removed", function()
	world.Field.left -= 1
end)
