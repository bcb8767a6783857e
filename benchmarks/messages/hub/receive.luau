local REPORT_MS = 10_000

on.SceneStarted(function()
	for number = 1, world.Load.rooms do
		post.Start({}, { room = `room-{number}` })
	end
	world.Delays.since_ms = time.utc_ms
end)

on.Scored(function(message)
	world.Board.best[message.name] = message.points
	local delay = math.max(0, time.utc_ms - message.posted_ms)
	world.Delays.counts[delay] = (world.Delays.counts[delay] or 0) + 1
end)

local function percentile(counts: { [number]: number }, rank: number): number
	for delay, count in counts do
		rank -= count
		if rank <= 0 then
			return delay
		end
	end
	return 0
end

each_tick("report", function()
	local elapsed_ms = time.utc_ms - world.Delays.since_ms
	if elapsed_ms < REPORT_MS then
		return
	end
	local counts, total = world.Delays.counts, 0
	for _, count in counts do
		total += count
	end
	print(json.encode({
		rooms = #world.Board.best,
		messages_per_second = math.round(total / elapsed_ms * 1000),
		median_ms = percentile(counts, total * 0.5),
		p99_ms = percentile(counts, total * 0.99),
	}))
	world.Delays.counts, world.Delays.since_ms = {}, time.utc_ms
end)
