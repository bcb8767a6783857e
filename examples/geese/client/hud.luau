each_frame("hud", function()
	local me = world.me()
	for place, player in world.all({ "Player", "Purse" }) do
		local is_me = player == me
		local label = if is_me then "Coins" else player.Player.name
		local color = if is_me then "#ffe08a" else "#ffffff"
		hud.text(`{label}: {player.Purse.coins}`, vec2(8, 20 * place - 14), { color = color })
	end
	hud.text("WASD or arrows to walk, space to honk", vec2(320, 340), { size = 12, align = "center" })
end)
