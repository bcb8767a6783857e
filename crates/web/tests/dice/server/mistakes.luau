--!nocheck

local function recurse(): number
	return recurse() + 1
end

local function recurseThroughNatives()
	table.sort({ 1, 2 }, recurseThroughNatives)
end

local function raise()
	error("raised")
end

local mistakes = {
	raise,
	recurse,
	recurseThroughNatives,
	function(e)
		e.Die.face = 7
	end,
	function(e)
		return e.Die.colour
	end,
	function()
		error({})
	end,
	function()
		require("./broken")
	end,
	function()
		print(setmetatable({}, { __tostring = raise }))
	end,
	function()
		coroutine.wrap(raise)()
	end,
	function()
		return string.rep("x", 2 ^ 29)
	end,
}

-- What a failed call wrote or spawned must be undone.
rule("fail", { "Die" }, function(e)
	e.Die.rolls += 1
	if math.random(100) == 1 then
		world.spawn("die")
		mistakes[math.random(#mistakes)](e)
	end
end)

each_tick("catch", function()
	local die = world.all({ "Die" })[1]
	if die and time.tick % 7 == 0 then
		local _, caught = pcall(mistakes[time.tick % (#mistakes - 1) + 1], die)
		world.Tally.words = if type(caught) == "string" then caught else typeof(caught)
		world.Tally.sum += #world.Tally.words
	end
end)

each_tick("never end", function()
	world.Tally.sum += 1
	if time.tick == 500 then
		pcall(function()
			while true do
			end
		end)
	end
end)
