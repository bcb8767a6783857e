-- HIDDEN from those who join.

on.PlayerJoined(function(event)
	local player = event.player
	local isRed = player.Player.name == "Red"
	player.Shape.color = if isRed then "#ff0000" else "#00ff00"
	player.Transform.position = vec2(0, if isRed then -30 else 30)
	print(`{player.Player.name} joined`)
end)

rule("report", { "Player", "Input" }, function(e)
	if e.Input.turn_white_pressed then
		e.Shape.color = "#ffffff"
	end
	if time.tick % 60 == 0 then
		print(`{e.Player.name} is {if e.Player.connected then "here" else "away"}`)
	end
end)
