local PONDS = { "Mill pond", "Lily pond", "Duck pond", "Reservoir", "Moat", "Fountain", "Puddle", "The sea" }

each_frame("form", function()
	local form = world.Form
	ui.box({ anchor = "center", direction = "row", align = "start", gap = 16 }, function()
		ui.box({ gap = 4 }, function()
			ui.box({ direction = "row", gap = 6, padding = 6 }, function()
				ui.image("goose.png", { scale = 2 })
				ui.label(if form.name == "" then "A goose" else form.name, { size = 18 })
			end)
			form.name = ui.input("Name", form.name, { placeholder = "Type here", max_len = 16 })
			form.loud = ui.toggle("Loud", form.loud)
			form.hunger = ui.slider("Hunger", form.hunger)
			form.pace = ui.choice("Pace", { "Waddle", "Run", "Fly" }, form.pace)
			ui.bar(form.hunger, { margin = 6 })
			if ui.button(`Honk ({form.honks})`, { disabled = not form.loud }) then
				form.honks += 1
			end
		end)
		ui.box({ gap = 6, padding = { 0, 14, 0, 0 } }, function()
			ui.label("Home")
			form.pond = ui.list(PONDS, form.pond, { height = 150 })
		end)
	end)
end)
