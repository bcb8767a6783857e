each_tick("report", function()
	if world.count({ "Player" }) == 8 then
		print(`rolled back {net.rollback_ticks} ticks in {net.rollback_ms} ms`)
	end
end)
