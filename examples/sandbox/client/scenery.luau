local land = require("../shared/lib/land")

local HORIZON = land.SURFACE * land.TILE
local PICTURE_WIDTH = 640
-- From far to near. A picture moves with the camera by the share `follows`.
local PICTURES = {
	{ image = "clouds.png", follows = 0.9, y = -90 },
	{ image = "mountains.png", follows = 0.8, y = 10 },
	{ image = "hills.png", follows = 0.6, y = 60 },
}

each_frame("camera", function()
	camera.follow(world.me())
	camera.lag_ms = 100
	camera.bound(vec2(0, -100), vec2(land.WIDTH, land.HEIGHT) * land.TILE)
	world.Hud.darkness = math.clamp((camera.position.y - HORIZON - 40) / 200, 0, 1)
end)

each_frame("sky", function()
	for _, picture in PICTURES do
		local shift = (camera.position - vec2(0, HORIZON)) * picture.follows
		local first = (camera.position.x - shift.x) // PICTURE_WIDTH
		for copy = first, first + 1 do
			draw.sprite(
				picture.image,
				shift + vec2(copy * PICTURE_WIDTH, HORIZON + picture.y),
				{ layer = -3 }
			)
		end
	end
end)
