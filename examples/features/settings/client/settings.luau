each_frame("settings", function()
	-- In a tree of menus it is an entry: { "Settings", ui.settings }.
	ui.menu({ title = "Settings", backdrop = "none", ui.settings })
	ui.label(`Honk: {ui.binding("honk")}`, { anchor = "bottom_left" })
end)
