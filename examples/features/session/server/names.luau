on.Rename(function(command, player)
	if command.name ~= "" then
		player.Player.name = command.name
	end
end)
