local function shows(client: Client, text: string): boolean
	return table.find(client.ui.texts(), text) ~= nil
end

local function travel(t: Tester, client: Client)
	t.step(10)
	client.follow()
	t.step(20)
end

local function make_party(t: Tester, access: string): (Client, string)
	local ann = t.join("Ann")
	ann.ui.click(`Make a {access} party`)
	travel(t, ann)
	return ann, ann.world.Room.name
end

local function type_code(t: Tester, client: Client, code: string)
	client.ui.click("Party code")
	client.ui.type(code)
	client.ui.click("Join")
	t.step(10)
end

local function join_party(t: Tester, name: string, code: string): Client
	local client = t.join(name)
	type_code(t, client, code)
	travel(t, client)
	return client
end

local function start_match(t: Tester): (Client, Client, Client, string)
	local ann, code = make_party(t, "public")
	local bob, cy = join_party(t, "Bob", code), join_party(t, "Cy", code)
	ann.ui.click("Start")
	t.step(20)
	return ann, bob, cy, code
end

-- Ann and Bob always agree, and win three rounds. Cy wins the other two.
local function play_match(t: Tester, ann: Client, bob: Client, cy: Client)
	for _ = 1, data.quiz.rounds do
		local answers = data.quiz.questions[ann.world.Party.question].answers
		ann.ui.click(answers[1])
		bob.ui.click(answers[1])
		cy.ui.click(answers[2])
		t.step(data.quiz.reveal_ms * 60 / 1000 + 20)
	end
end

test("only public parties are listed", function(t)
	local _, code = make_party(t, "public")
	local bob, cy = t.join("Bob"), t.join("Cy")
	bob.ui.click("Make a private party")
	travel(t, bob)
	assert(#cy.world.Lobby.parties == 1 and shows(cy, "Ann's party"))
	cy.ui.click("Hop in")
	travel(t, cy)
	assert(shows(cy, string.upper(code)) and shows(cy, "Ann") and not shows(cy, "Start"))
end)

test("a wrong code is answered", function(t)
	local ann = t.join("Ann")
	type_code(t, ann, "nope")
	assert(shows(ann, "No party has that code."))
end)

test("a bot gives up its seat, and a full party is answered", function(t)
	local ann, code = make_party(t, "private")
	ann.ui.click("Add a bot")
	for number = 2, 8 do
		join_party(t, `Guest {number}`, code)
	end
	assert(t.room(code).count({ "Guest" }) == 8 and not shows(ann, "Beep"))
	local late = t.join("Late")
	type_code(t, late, code)
	assert(shows(late, "That party is full."))
end)

test("a match locks the party", function(t)
	local _, _, _, code = start_match(t)
	local late = t.join("Late")
	type_code(t, late, code)
	assert(shows(late, "That party is already playing.") and #world.Lobby.parties == 0)
	assert(not pcall(t.join, "Later", { room = code }))
end)

test("answers are hidden until the reveal", function(t)
	local ann, bob = start_match(t)
	ann.send.Answer({ number = 3 })
	t.step(10)
	local seen = assert(bob.world.get(ann.player.id)).Guest
	assert(seen.has_answered and seen.answer ~= 3 and seen.shown == 0)
	t.step(data.quiz.ask_ms * 60 / 1000)
	assert(seen.shown == 3)
end)

test("a kicked player can come back, and a banned one cannot", function(t)
	local ann, code = make_party(t, "public")
	local bob = join_party(t, "Bob", code)
	bob.send.Kick({ guest = bob.world.Party.leader })
	ann.ui.click("Kick")
	travel(t, bob)
	assert(shows(bob, "The leader sent you out."))
	bob.ui.click("Hop in")
	travel(t, bob)
	ann.ui.click("Ban")
	travel(t, bob)
	bob.ui.click("Hop in")
	t.step(10)
	travel(t, bob)
	assert(shows(bob, "You are banned from that party.") and t.room(code).count({ "Guest" }) == 1)
end)

test("the lead passes on, and the last to leave ends the party", function(t)
	local ann, code = make_party(t, "public")
	local bob = join_party(t, "Bob", code)
	ann.ui.click("Leave")
	travel(t, ann)
	assert(shows(ann, "Bob's party"))
	bob.ui.click("Add a bot")
	bob.ui.click("Leave")
	travel(t, bob)
	assert(bob.world.Room.name == "main" and not world.find_room(code))
end)

test("one player can play with bots, and play again", function(t)
	local ann = make_party(t, "private")
	for _, button in { "Add a bot", "Add a bot", "Add a bot", "Remove", "Start" } do
		ann.ui.click(button)
		t.step(10)
	end
	t.step(200)
	assert(shows(ann, "2 of 3 have answered"))
	t.step(data.quiz.rounds * (data.quiz.ask_ms + data.quiz.reveal_ms) * 60 / 1000)
	ann.ui.click("Play again")
	t.step(10)
	assert(shows(ann, "Start") and #t.hub().Board.top == 0)
end)

test("the top ten keeps the best ten", function(t)
	for points = 1, 12 do
		post.Scored({ id = `id {points}`, name = `P{points}`, points = points })
	end
	post.Scored({ id = "id 1", name = "P1", points = 20 })
	t.step(20)
	local top = world.Board.top
	assert(#top == 10 and top[1].name == "P1" and top[1].points == 21 and top[10].name == "P4")
end)

test("a crash during a match sends its players to the lobby", function(t)
	local ann, _, _, code = start_match(t)
	t.room(code).save()
	t.step(5)
	t.restart({ crash = true })
	ann.reconnect()
	t.step(20)
	assert(shows(ann, "Make a public party") and not world.find_room(code))
end)

for _, crash in { false, true } do
	test(`all-time scores survive a {if crash then "crash" else "restart"}`, function(t)
		local ann, bob, cy = start_match(t)
		play_match(t, ann, bob, cy)
		assert(shows(ann, "Cy wins!"))
		t.restart({ crash = crash })
		local dee = t.join("Dee")
		t.step(20)
		dee.ui.click("Top ten")
		local top = t.hub().Board.top
		assert(#top == 3 and top[1].points == 4 and top[2].points == 3 and shows(dee, "Cy"))
	end)
end
