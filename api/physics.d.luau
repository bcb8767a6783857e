-- # Physics and paths
-- The raycasts and other queries in this section use four kinds of table. A `PhysicsShape` describes a shape to
-- test, and a `PhysicsFilter` chooses which colliders count. A `PhysicsHit` is the result of a cast. `PathOptions`
-- holds the options of `paths.find` and `paths.next_step`.

export type PhysicsShape = {
	--- The kind of shape. The default is "rect".
	shape: ("rect" | "circle" | "capsule" | "polygon")?,
	--- The shape's width and height. The default is 16 by 16.
	size: vector?,
	--- The offset from the shape's position to its centre.
	offset: vector?,
	--- The vertices of a polygon. There must be from 2 to 256.
	points: { vector }?,
	--- The shape's rotation, in radians.
	rotation: number?,
	--- The shape's position. `physics.overlapping` requires it, and `physics.cast` does not accept it.
	position: vector?,
}

export type PhysicsFilter = {
	--- Only colliders on these collision layers count. The default layer is called "".
	layers: { LayerName }?,
	--- Only entities that match this query count.
	query: Query?,
	--- These entities never count.
	ignore: (Entity | { Entity })?,
	--- Whether sensors (triggers) count. By default they count in overlap tests, but not in raycasts and shape
	--- casts.
	sensors: boolean?,
}

export type PhysicsHit = {
	--- The entity that was hit.
	entity: Entity,
	--- The point where the ray ends, or the position at which the shape stops.
	position: vector,
	--- A unit vector that points out of the surface that was hit.
	normal: vector,
	--- How far along the line the hit is, from 0 to 1.
	fraction: number,
}

export type PathOptions = {
	--- Whether the path may move diagonally, which needs both adjacent cells to be open. The default is true.
	diagonal: boolean?,
	--- The cost of entering a cell, by tile number. A cost is 1 or more, or `math.huge` for a wall. A solid tile
	--- that is listed here becomes walkable.
	costs: { [number]: number }?,
	--- How many cells to search before giving up. The default is 10,000.
	limit: number?,
}

declare physics: {
	--- Raycast: returns the first collider on a line, or nil. A ray that starts inside an entity's collider ignores
	--- that collider. A ray that starts inside a solid tile hits the tile at once.
	ray: (from: vector, to: vector, filter: PhysicsFilter?) -> PhysicsHit?,
	--- Shape cast: works like `physics.ray`, but moves a shape or an entity's collider along the line.
	cast: (shape: PhysicsShape | Entity, from: vector, to: vector, filter: PhysicsFilter?) -> PhysicsHit?,
	--- Returns the entities whose colliders overlap an entity's collider, or overlap a shape at its `position`.
	--- They are in id order.
	overlapping: (shape: PhysicsShape | Entity, filter: PhysicsFilter?) -> { Entity },
	--- Returns the entities whose colliders overlap or touch an entity's collider, in id order.
	touching: (entity: Entity, filter: PhysicsFilter?) -> { Entity },
	--- Adds `impulse / mass` to the velocity of a mover or a dynamic body. If you give a `point` in the world, the
	--- impulse also spins a body.
	impulse: (entity: Entity, impulse: vector, point: vector?) -> (),
}

declare paths: {
	--- Pathfinding: finds the cheapest path around the solid tiles of a tilemap layer. Returns the centres of its
	--- cells without the first cell, or nil if there is no path.
	find: (layer: Entity, from: vector, to: vector, options: PathOptions?) -> { vector }?,
	--- Flow field: returns the centre of the next cell on a cheapest path, or `to` from within the goal's cell, or nil
	--- if there is no path. Calls with the same goal share one search, so use it for a crowd.
	next_step: (layer: Entity, from: vector, to: vector, options: PathOptions?) -> vector?,
}
