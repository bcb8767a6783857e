-- What client/ spawns is local: it costs no bandwidth, and no one else sees it.

local RIPPLE_MS = 400

on.SceneStarted(function()
	for _ = 1, 60 do
		world.spawn("tuft", vec2(math.random(-315, 315), math.random(-175, 175)))
	end
end)

local function ripple(event: { at: vector })
	world.spawn("ripple", event.at)
end

on.CoinTaken(ripple)
on.Honked(ripple)

rule("ripples spread and fade", { "Transform", "Shape", "Ripple" }, function(e, dt)
	e.Ripple.age_ms += 1000 * dt
	local progress = e.Ripple.age_ms / RIPPLE_MS
	if progress >= 1 then
		e:despawn()
	else
		e.Transform.scale = vec2(1, 1) * (1 + 9 * progress)
		e.Shape.color = rgb(255, 255, 255, 160 * (1 - progress))
	end
end)
