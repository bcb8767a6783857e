-- There are always four footballers. A player takes a robot's place, and a robot takes it back.

local function substitute(leaving: Entity, coming: Entity)
	coming.Footballer.team, coming.Footballer.home = leaving.Footballer.team, leaving.Footballer.home
	coming.Footballer.facing = leaving.Footballer.facing
	coming:teleport(leaving.Transform.position)
end

-- Returns a robot of the team that has the most robots, and so the fewest players.
local function spare_robot(): Entity?
	local blue, red = {}, {}
	for _, robot in world.all({ "Robot" }) do
		table.insert(if robot.Footballer.team == "blue" then blue else red, robot)
	end
	return if #red > #blue then red[1] else blue[1]
end

on.PlayerJoined(function(event)
	local robot = spare_robot()
	if robot then
		substitute(robot, event.player)
		robot:despawn()
	end
end)

on.PlayerLeft(function(event)
	substitute(event.player, world.spawn("robot"))
end)
