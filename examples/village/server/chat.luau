local QUIET_MS = 500

on.Say(function(command, goose)
	-- No line breaks, no blank lines and no floods.
	local text = string.gsub(command.text, "[%c%s]+", " ")
	if string.find(text, "%S") and not goose:timer_ms("quiet") then
		goose:start_timer("quiet", QUIET_MS)
		emit.Said({ speaker = goose, text = text })
		post.Chatted({ name = goose.Player.name, text = text }, { all = true })
	end
end)

-- Every open room gets this, including the speaker's.
on.Chatted(function(chat)
	emit.Heard({ name = chat.name, text = chat.text })
end)
