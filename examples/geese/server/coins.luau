-- Rules in server/ decide what players must not decide for themselves.

local REACH = 22

local function somewhere_away_from(position: vector): vector
	local place
	repeat
		place = vec2(math.random(-290, 290), math.random(-130, 150))
	until vector.magnitude(place - position) > 6 * REACH
	return place
end

rule("take coins", { "Transform", "Purse" }, function(e)
	for _, coin in world.near(e.Transform.position, REACH, { "Coin" }) do
		emit.CoinTaken({ at = coin.Transform.position })
		coin:despawn()
		e.Purse.coins += 1
		world.spawn("coin", somewhere_away_from(e.Transform.position))
	end
end)

on.PlayerJoined(function(event)
	local earlier = world.count({ "Player" }) - 1
	event.player.Transform.position = vec2(-40, 40) * (earlier % 4)
end)
