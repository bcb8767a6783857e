local function hearts(goose: Entity)
	for heart = 1, 3 do
		ui.image("heart.png", { frame = if heart <= goose.Goose.hearts then 1 else 2 })
	end
end

each_frame("hud", function()
	local me = world.me()
	if not (me and me:has("Goose")) then
		return
	end
	ui.box({ anchor = "top_left", margin = 6, gap = 3 }, function()
		for _, goose in world.all({ "Goose" }) do
			ui.box({ style = "hud", margin = 0 }, function()
				hearts(goose)
				ui.box({
					width = 5,
					height = 5,
					background = goose.Goose.scarf,
					radius = 3,
					margin = { 2, 0 },
				})
				ui.label(goose.Player.name)
			end)
		end
	end)
	ui.box({ style = "hud", anchor = "top_right" }, function()
		ui.image("bread.png")
		ui.label(`{world.Flock.bread} / {world.Flock.all_bread}`)
	end)
	if world.Flock.is_home then
		ui.label("Home at last!", { style = "hud", anchor = "center", size = 24 })
	end
end)
