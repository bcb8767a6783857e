each_tick("list", function()
	for _, room in world.rooms() do
		local details = room.details
		if details.access == "public" and room.details.mode then
			print(details.leader, room.details.size, room.players + 1)
		end
	end
	local scores = world.Round.scores
	if scores.ann == 1 then
		print(scores.bob, world.Board.best.ann)
	end
	post.Scored({ name = os.date("%Y"), points = time.utc_ms % 7 })
	post.Scored({}, { all = true })
end)

on.ScoredRefused(function(message)
	post.Scored(message, { room = "cave" })
end)

on.HttpAnswered(function(answer)
	local reply, why = json.decode(answer.body)
	print(reply.anything, why, answer.headers["content-type"], json.encode({ answer.status }))
end)
