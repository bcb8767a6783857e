-- # Assets and tiles

export type Rectangle = { corner: vector, size: vector }
export type Tag = { first: number, last: number, direction: string, repeats: number }
export type Flips = { flip_x: boolean?, flip_y: boolean?, flip_diagonal: boolean? }

declare assets: {
	--- What is known of an image, or nil for what is none. `size` is a frame's.
	info: (image: Asset) -> { size: vector, frames: number, durations_ms: { number }, tags: { [string]: Tag }, slices: { string } }?,
	--- One of an Aseprite file's slices, or nil.
	slice: (image: Asset, name: string, frame: number?) -> (Rectangle & { center: Rectangle?, pivot: vector? })?,
	--- How long a sound is, or nil for what is none.
	duration_ms: (sound: Asset) -> number?,
	-- @in client
	--- How much of what is due has loaded, from 0 to 1. Client only.
	read progress: number,
	-- @in client
	--- How far one asset has. Client only.
	state: (asset: Asset) -> "not_begun" | "loading" | "ready" | "failed",
	-- @in client
	--- Loads another scene's art ahead of time, or with nil cancels that. Client only.
	preload: (scene: SceneName?) -> (),
}

declare tiles: {
	--- A cell's tile: a number from 1, as in the map's file, or 0 for none. A cell is two whole numbers.
	get: (layer: Entity, cell: vector) -> number,
	--- How that tile is flipped.
	flips: (layer: Entity, cell: vector) -> Flips,
	--- Changes one cell, for 10 steps. No client predicts it.
	set: (layer: Entity, cell: vector, tile: number, flips: Flips?) -> (),
	--- Changes a rectangle, corners included.
	fill: (layer: Entity, from: vector, to: vector, tile: number, flips: Flips?) -> (),
	--- The cell under a point of the world.
	cell_at: (layer: Entity, position: vector) -> vector,
	--- The middle of a cell, in the world.
	center_of: (layer: Entity, cell: vector) -> vector,
	--- The first and the last cell of a rectangle around the layer's size in its map and all its tiles, or nil.
	bounds: (layer: Entity) -> (vector?, vector?),
	--- What its tileset says of a tile.
	info: (layer: Entity, tile: number) -> { class: string, properties: { [string]: any }, collision: { { points: { vector }, closed: boolean } } },
}

-- # Camera, drawing and particles

-- @in client
declare camera: {
	--- The point at the centre, at first the origin. Setting it stops following. All of this section is client only.
	position: vector,
	--- The magnification.
	zoom: number,
	--- From the followed entity to the centre.
	offset: vector,
	--- The time in which it makes up about two thirds of the way to the followed entity.
	lag_ms: number,
	--- Effects over this player's view, after the scene's own. A new scene clears them.
	post: { EffectName },
	--- Where sounds are heard from. With nil, that is the centre.
	listener: Entity?,
	--- The virtual resolution.
	read size: vector,
	--- Keeps an entity at the centre, or with nil stops.
	follow: (e: Entity?) -> (),
	--- Shows nothing beyond two corners, until it is called with none or the scene changes.
	bound: (corner: vector?, opposite: vector?) -> (),
	--- Shakes by up to so many virtual pixels, less and less. A weaker shake does not cut a stronger one short.
	shake: (pixels: number, ms: number) -> (),
	--- From virtual pixels, counted from the view's top left, to the world.
	to_world: (point: vector) -> vector,
	--- The other way.
	to_screen: (position: vector) -> vector,
}

-- @in client
declare draw: {
	--- A rectangle around a centre, for this frame, or from a tick until the next. With `width`, only its inner rim.
	rect: (position: vector, size: vector, options: (DrawOptions & { width: number?, rotation: number? })?) -> (),
	--- Likewise a circle.
	circle: (position: vector, radius: number, options: (DrawOptions & { width: number? })?) -> (),
	--- A line through up to 4,096 points, 1 wide unless given.
	line: (points: { vector }, options: (DrawOptions & { width: number?, closed: boolean? })?) -> (),
	--- A filled polygon. It may be concave, but must not cross itself.
	polygon: (points: { vector }, options: DrawOptions?) -> (),
	--- A frame of an image.
	sprite: (image: Asset, position: vector, options: (DrawOptions & { frame: number?, rotation: number?, scale: vector? })?) -> (),
}

export type DrawOptions = {
	--- White unless given.
	color: Color?,
	--- It covers the entities of this layer, 1000 unless given.
	layer: number?,
	--- Whether positions are on the screen, and not in the world.
	screen: boolean?,
}

-- @in client
declare particles: {
	--- Lets off the `burst` of `particles/NAME.toml`. The colour tints it.
	burst: (name: ParticlesName, position: vector, options: { rotation: number?, color: Color?, layer: number? }?) -> (),
}
