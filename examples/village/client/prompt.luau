-- Offers the one thing that the goose can do where it stands.
local field = require("../shared/lib/field")
local reach = require("../shared/lib/reach")
local widgets = require("./lib/widgets")

type Deed = { verb: string, position: vector, thing: Entity?, cell: vector? }

local function plot_underfoot(me: Entity): Deed?
	local layer = world.tilemap("field")
	if not layer then
		return nil
	end
	local cell = tiles.cell_at(layer, me.Transform.position + vec2(0, 3))
	local job, position = field.plot(cell)
	return if job then { verb = job, position = position, cell = cell } else nil
end

local function is_spent(thing: Entity): boolean
	return thing:has("Source") and thing.Source.left == 0
end

local function nearest_thing(me: Entity): Deed?
	local best, least = nil, math.huge
	for _, thing in world.near(me.Transform.position, reach.OFFERED, { "Usable" }) do
		local position = thing.Transform.position
		-- Geese come last, so that a crowd cannot hide the shop.
		local distance = vector.magnitude(position - me.Transform.position)
			+ (if thing:has("Goose") then 100 else 0)
		if distance < least and thing ~= me and not is_spent(thing) then
			local verb = if me.Trader.invited == thing then "Asked…" else thing.Usable.verb
			best, least = { verb = verb, position = position, thing = thing }, distance
		end
	end
	return best
end

local function offered(): Deed?
	local me = world.me()
	if not me or me.Trader.partner or world.Menus.open ~= "none" then
		return nil
	end
	return plot_underfoot(me) or nearest_thing(me)
end

local function act(deed: Deed?)
	if deed and deed.cell then
		send.Tend({ cell = deed.cell })
	elseif deed then
		send.Use({ thing = deed.thing })
	end
end

each_tick("use", function()
	local me = world.me()
	if me and me.Input.use_pressed then
		act(offered())
	end
end)

each_frame("prompt", function()
	local deed = offered()
	if not deed then
		return
	end
	if deed.cell then
		draw.rect(deed.position, vec2(16, 16), { width = 1, color = "#fff2a8", layer = -1 })
	end
	-- Below both the thing and the goose, to hide neither.
	local y = math.max(deed.position.y, assert(world.me()).Transform.position.y)
	widgets.above(vec2(deed.position.x, y + 28), function()
		if ui.button(`{ui.binding("use")}: {deed.verb}`) then
			act(deed)
		end
	end)
end)
