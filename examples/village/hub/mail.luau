local function send_back(mail: Mail, problem: string)
	post.Mail(
		{ sender_id = mail.sender_id, letter = mail.letter, problem = problem },
		{ player = mail.sender_id }
	)
end

-- Names are not unique. The first goose to use one keeps it, so that a newcomer cannot take their mail.
on.Arrived(function(goose)
	local name = string.lower(goose.name)
	if not world.Directory.ids[name] then
		world.Directory.ids[name] = goose.id
	end
end)

on.Mail(function(mail)
	local id = world.Directory.ids[string.lower(mail.letter.to)]
	if id then
		post.Mail(mail, { player = id })
	else
		send_back(mail, `Nobody is called {mail.letter.to}.`)
	end
end)

-- If the sender's inbox is full too, this tries again until it has room.
on.MailRefused(function(mail)
	send_back(mail, `{mail.letter.to} has too much mail.`)
end)
