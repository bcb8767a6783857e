-- The server allows more than a client offers, since it sees a goose a moment late.
local reach = { OFFERED = 28, ALLOWED = 48 }

function reach.allows(goose: Entity, position: vector): boolean
	return vector.magnitude(goose.Transform.position - position) <= reach.ALLOWED
end

return reach
