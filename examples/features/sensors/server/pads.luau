-- Both of the two hear of a contact, each as `entity`.
on.Touched(function(event)
	if event.entity:has("Pad") then
		event.entity.Shape.color = "#59cd90"
	end
end)

on.Parted(function(event)
	if event.entity:has("Pad") and #event.entity.Collider.touching == 0 then
		event.entity.Shape.color = "#2e3852"
	end
end)

rule("wrap around", { "Mover" }, function(e)
	if e.Transform.position.x > 170 then
		e.Transform.position -= vec2(340, 0)
	end
end)
