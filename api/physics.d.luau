export type PhysicsShape = {
	--- The kind of shape, "rect" unless given.
	shape: ("rect" | "circle" | "capsule" | "polygon")?,
	--- Its width and height, 16 by 16 unless given.
	size: vector?,
	--- From its position to its centre.
	offset: vector?,
	--- A polygon's corners, from 2 to 256.
	points: { vector }?,
	--- How far it is turned, in radians.
	rotation: number?,
	--- Where it is. `physics.overlapping` needs this, and `physics.cast` refuses it.
	position: vector?,
}

export type PhysicsFilter = {
	--- Only colliders on these layers, where "" is the default one.
	layers: { LayerName }?,
	--- Only entities that match.
	query: Query?,
	--- Never these.
	ignore: (Entity | { Entity })?,
	--- Whether sensors count. Unless given, they do for overlaps, and not for rays and casts.
	sensors: boolean?,
}

export type PhysicsHit = {
	--- What was hit.
	entity: Entity,
	--- Where the ray ends, or the position at which the shape stops.
	position: vector,
	--- Out of the surface that was hit, one unit long.
	normal: vector,
	--- How much of the way that is, from 0 to 1.
	fraction: number,
}

export type PathOptions = {
	--- Whether a step may go from corner to corner, where both cells beside it are open. True unless given.
	diagonal: boolean?,
	--- By tile, what it costs to enter: from 1, or `math.huge` for a wall. A solid tile that is listed is open.
	costs: { [number]: number }?,
	--- The cells to try before giving up, 10,000 unless given.
	limit: number?,
}

declare physics: {
	--- The first collider on a line, or nil. It passes out of a shape that it starts in, but not out of a tile.
	ray: (from: vector, to: vector, filter: PhysicsFilter?) -> PhysicsHit?,
	--- Likewise for a shape, or an entity's collider, that is moved along the line.
	cast: (shape: PhysicsShape | Entity, from: vector, to: vector, filter: PhysicsFilter?) -> PhysicsHit?,
	--- The entities whose colliders overlap an entity's, or a shape at its `position`, in id order.
	overlapping: (shape: PhysicsShape | Entity, filter: PhysicsFilter?) -> { Entity },
	--- The entities whose colliders overlap an entity's or rest against it, in id order.
	touching: (entity: Entity, filter: PhysicsFilter?) -> { Entity },
	--- Adds `impulse / mass` to the velocity of a mover or a dynamic body. At a point of the world, it spins a body too.
	impulse: (entity: Entity, impulse: vector, point: vector?) -> (),
}

declare paths: {
	--- The centres of the cells on the cheapest way around a tile layer's solid tiles, without the first, or nil if there is none.
	find: (layer: Entity, from: vector, to: vector, options: PathOptions?) -> { vector }?,
}
