each_frame("quit", function()
	local me = world.me()
	if me and me.Input.quit_pressed then
		window.quit()
	end
end)
