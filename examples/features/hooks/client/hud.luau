each_frame("hud", function()
	local me = world.me()
	hud.text(`{me and me.Health.hp} hp, {world.Field.left} left`, vec2(8, 8))
end)
