local function open_menu(t: Tester, name: string): Client
	local client = t.join(name)
	client.ui.press("menu")
	client.ui.click("Host or join")
	return client
end

test("one player hosts from the menu, and a friend joins with the code", function(t)
	local ann, bo = open_menu(t, "Ann"), open_menu(t, "Bo")
	ann.ui.click("Host")
	assert(ann.ui.find("TEST1"))
	bo.ui.click("Code")
	bo.ui.type("TEST1")
	bo.ui.click("Join")
	assert(bo.ui.find("Leave"))
end)
