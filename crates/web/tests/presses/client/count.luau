each_tick("count ticks", function()
	local me = world.me()
	if me and me.Input.fire_pressed then
		world.Seen.ticks += 1
	end
end)

each_frame("count frames", function()
	local me, seen = world.me(), world.Seen
	if me and me.Input.fire_pressed then
		seen.frames += 1
	end
	if ui.pressed("accept") then
		seen.ui += 1
	end
	if me then
		print(`server {me.Count.presses}, ticks {seen.ticks}, frames {seen.frames}, ui {seen.ui}.`)
	end
end)
