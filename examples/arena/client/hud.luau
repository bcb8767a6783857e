local tuning = require("../shared/tuning")

each_frame("hud", function()
	local me = world.me()
	if not me then
		return
	end
	local ammo = string.rep("|", me.Gun.ammo) .. string.rep(".", tuning.MAGAZINE - me.Gun.ammo)
	hud.text(`Health {string.rep("#", me.Fighter.hp)}`, vec2(16, 424), { color = "#f2766b" })
	hud.text(if me.Gun.reload_ms > 0 then "Reloading" else `Ammo {ammo}`, vec2(784, 424), { align = "right" })

	local fighters = world.all({ "Player", "Fighter" })
	table.sort(fighters, function(a, b)
		return a.Fighter.score > b.Fighter.score or a.Fighter.score == b.Fighter.score and a.id < b.id
	end)
	for place = 1, math.min(#fighters, 4) do
		local fighter = fighters[place]
		local line = `{fighter.Player.name} {fighter.Fighter.score}`
		hud.text(line, vec2(192 * place - 176, 6), { color = fighter.Shape.color })
	end
end)
