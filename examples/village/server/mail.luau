-- A message is saved together with the bag that paid for it, and is handled exactly once. So even a crash
-- cannot lose or double what is in a letter.
local bag = require("./lib/bag")

local WAIT_MS = 1000

on.PlayerJoined(function(event)
	post.Arrived({ id = event.player.Player.id, name = event.player.Player.name })
end)

on.SendLetter(function(command, goose)
	local letter = table.clone(command.letter)
	-- The server signs it, so that nobody can write in another's name.
	letter.from = goose.Player.name
	if goose:timer_ms("mailed") then
		emit.Told({ goose = goose, text = "One letter at a time, please." })
	elseif not bag.has_all(goose, letter.gold, letter.items) then
		emit.Told({ goose = goose, text = "You cannot send more than you have." })
	else
		goose:start_timer("mailed", WAIT_MS)
		bag.take_all(goose, letter.gold, letter.items)
		post.Mail({ sender_id = goose.Player.id, letter = letter })
		emit.Told({ goose = goose, text = "Your letter is on its way." })
	end
end)

on.Mail(function(mail, goose)
	bag.give_all(goose, mail.letter.gold, mail.letter.items)
	if mail.problem == "" then
		table.insert(goose.Mailbox.letters, 1, mail.letter)
		emit.Told({ goose = goose, text = `A letter from {mail.letter.from}!`, is_good = true })
	else
		emit.Told({ goose = goose, text = `Your letter came back. {mail.problem}` })
	end
end)

on.MailRefused(function(mail)
	local returned =
		{ sender_id = mail.sender_id, letter = mail.letter, problem = "The post office is full." }
	post.Mail(returned, { player = mail.sender_id })
end)
