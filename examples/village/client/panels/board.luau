local widgets = require("../lib/widgets")

return function(me: Entity, close: () -> ())
	widgets.panel("Top ten", function()
		ui.label("Who has sold the most to Mabel", { style = "heading" })
		ui.box({ width = 282, height = 94, gap = 1, wrap = true, align = "start" }, function()
			for place, seller in world.Board.top do
				ui.box({ style = "slot", width = 140, height = 18, padding = { 6, 0 } }, function()
					ui.label(place, { style = "heading", width = 11 })
					ui.label(
						seller.name,
						{ grow = 1, color = if seller.name == me.Player.name then "accent" else nil }
					)
					widgets.gold(seller.gold)
				end)
			end
			if #world.Board.top == 0 then
				ui.label("Nobody yet. Be the first!")
			end
		end)
		if ui.button("Close") then
			close()
		end
	end)
end
