on.AnimationEvent(function(event)
	local goose = event.entity
	goose.Walker.steps += 1
	if goose.Walker.steps % 6 == 0 then
		goose:play("honk", "run")
	end
end)
