local widgets = require("../lib/widgets")

return function(me: Entity, close: () -> ())
	widgets.panel("Bag", function()
		ui.box({ width = 232, height = 133, gap = 1, scroll = true }, function()
			for _, stack in me.Bag.items do
				local item = data.items[stack.item]
				local note = if me.Goose.hat == item.worn
					then "Worn"
					elseif item.worn then "Wear it"
					else item.about
				if widgets.item(stack.item, `{note}   ×{stack.count}`) then
					send.Wear({ item = stack.item })
				end
			end
			if #me.Bag.items == 0 then
				ui.label("Nothing but feathers.", { style = "heading" })
			end
		end)
		if ui.button("Close") then
			close()
		end
	end)
end
