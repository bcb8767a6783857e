-- # Assets and tiles

export type Rectangle = { corner: vector, size: vector }
export type Tag = { first: number, last: number, direction: string, repeats: number }
export type Flips = { flip_x: boolean?, flip_y: boolean?, flip_diagonal: boolean? }

declare assets: {
	--- Returns an image's metadata, or nil if the asset is not an image. `size` is the size of one frame.
	info: (image: Asset) -> { size: vector, frames: number, durations_ms: { number }, tags: { [string]: Tag }, slices: { string } }?,
	--- Returns a slice of an Aseprite file, or nil if there is no such slice.
	slice: (image: Asset, name: string, frame: number?) -> (Rectangle & { center: Rectangle?, pivot: vector? })?,
	--- Returns the length of a sound, or nil if the asset is not a sound.
	duration_ms: (sound: Asset) -> number?,
	-- @in client
	--- The loading progress of the assets that are needed now, from 0 to 1. Client only.
	read progress: number,
	-- @in client
	--- Returns the loading state of one asset. Client only.
	state: (asset: Asset) -> "not_begun" | "loading" | "ready" | "failed",
	-- @in client
	--- Preloads another scene's assets. Pass nil to cancel that. Client only.
	preload: (scene: SceneName?) -> (),
}

declare tiles: {
	--- Returns the tile in a cell of a tilemap layer. Tiles are numbered from 1, as in the map's file, and 0 means
	--- no tile. A cell is a vector of two whole numbers.
	get: (layer: Entity, cell: vector) -> number,
	--- Returns how the tile in a cell is flipped.
	flips: (layer: Entity, cell: vector) -> Flips,
	--- Changes the tile in one cell, which costs 10 steps of the rule's budget. In `shared/`, the change is predicted.
	set: (layer: Entity, cell: vector, tile: number, flips: Flips?) -> (),
	--- Changes every tile in a rectangle of cells, including both corners.
	fill: (layer: Entity, from: vector, to: vector, tile: number, flips: Flips?) -> (),
	--- Converts a world position to the cell that contains it.
	cell_at: (layer: Entity, position: vector) -> vector,
	--- Returns the world position of a cell's centre.
	center_of: (layer: Entity, cell: vector) -> vector,
	--- Returns the layer's top-left and bottom-right cells. The rectangle covers the layer's area in the map, and
	--- any tiles that rules have set outside that area. Returns nil if the layer has no area and no tiles.
	bounds: (layer: Entity) -> (vector?, vector?),
	--- Returns a tile's class, custom properties and collision shapes from its tileset.
	info: (layer: Entity, tile: number) -> { class: string, properties: { [string]: any }, collision: { { points: { vector }, closed: boolean } } },
}

-- # Camera, drawing and particles
-- Everything in this section is for `client/` scripts only. The *view* is the area that this player's camera shows.
-- *Virtual pixels* are the units of `[window] size` in `game.toml`, whatever size the window really has.
-- `DrawOptions` holds the options that every `draw` function takes.

-- @in client
declare camera: {
	--- The world position at the centre of the view. It starts at the origin. Setting it stops the camera from
	--- following an entity.
	position: vector,
	--- The zoom factor. A larger number magnifies the world.
	zoom: number,
	--- The offset from the followed entity to the centre of the view.
	offset: vector,
	--- Smooths following. In this time the camera moves about two thirds of the way to the followed entity.
	lag_ms: number,
	--- Post-processing effects for this player's view, applied after the scene's own. Changing the scene clears
	--- them.
	post: { EffectName },
	--- The entity that positional sounds are heard from. With nil, they are heard from the centre of the view.
	listener: Entity?,
	--- The size of the view, in virtual pixels.
	read size: vector,
	--- Makes the camera follow an entity and keep it at the centre. Pass nil to stop following.
	follow: (e: Entity?) -> (),
	--- Sets the camera's limits, so that it shows nothing outside the two corners. Calling it with no arguments
	--- removes the limits, and so does changing the scene.
	bound: (corner: vector?, opposite: vector?) -> (),
	--- Shakes the screen by up to this many virtual pixels, and fades the shake out. A weaker shake does not
	--- interrupt a stronger one.
	shake: (pixels: number, ms: number) -> (),
	--- Converts a screen position to a world position. Screen positions are in virtual pixels from the view's top
	--- left.
	to_world: (point: vector) -> vector,
	--- Converts a world position to a screen position.
	to_screen: (position: vector) -> vector,
}

-- @in client
declare draw: {
	--- Draws a rectangle centred on `position`. With `width`, it draws only an outline inside the edge. Every
	--- drawing lasts for one frame, or until the next tick if it was made in a tick.
	rect: (position: vector, size: vector, options: (DrawOptions & { width: number?, rotation: number? })?) -> (),
	--- Draws a circle centred on `position`. With `width`, it draws only an outline inside the edge.
	circle: (position: vector, radius: number, options: (DrawOptions & { width: number? })?) -> (),
	--- Draws a line through up to 4,096 points. The default `width` is 1.
	line: (points: { vector }, options: (DrawOptions & { width: number?, closed: boolean? })?) -> (),
	--- Draws a filled polygon. It may be concave, but it must not cross itself.
	polygon: (points: { vector }, options: DrawOptions?) -> (),
	--- Draws an image, or one frame of a sprite sheet.
	sprite: (image: Asset, position: vector, options: (DrawOptions & { frame: number?, rotation: number?, scale: vector? })?) -> (),
}

export type DrawOptions = {
	--- The colour to draw in. The default is white.
	color: Color?,
	--- The drawing appears above the entities of this layer. The default is 1000.
	layer: number?,
	--- If true, positions are on the screen rather than in the world.
	screen: boolean?,
}

-- @in client
declare particles: {
	--- Emits one burst of the particles in `particles/NAME.toml`. That file's `burst` key says how many. `color`
	--- tints the particles.
	burst: (name: ParticlesName, position: vector, options: { rotation: number?, color: Color?, layer: number? }?) -> (),
}
