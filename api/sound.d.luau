-- # Sound

-- @in client
declare audio: {
	--- Plays a file, or a graph of `audio/` by its name. Gives a local entity with a `Sound`, or nil for what is missing. All of this section is client only.
	play: (sound: SoundName, options: PlayOptions?) -> Entity?,
	--- Ramps the `"volume"`, the `"pitch"`, the `"pan"` or a graph's `"node.key"`, of a sound or of a bus by its name.
	set: (target: (Entity | BusName)?, name: string, value: number, ms: number?) -> (),
	--- Fades it out, by default in its `fade_out_ms`. Here and in `set`, nil or a sound that has ended is no mistake.
	stop: (sound: Entity?, fade_ms: number?) -> (),
	--- What the player has chosen for a bus, from 0 to 1.
	volume: (bus: BusName) -> number,
	--- Changes that as its slider would, so that it is remembered.
	set_volume: (bus: BusName, volume: number) -> (),
}

export type PlayOptions = {
	--- 1 is as it was made, and the most is 16.
	volume: number?,
	--- 2 is an octave higher and twice as fast. From 1/16 to 8.
	pitch: number?,
	--- From -1 on the left to 1 on the right.
	pan: number?,
	--- Whether its files start again, with no gap.
	loop: boolean?,
	--- Whether it waits where it is.
	paused: boolean?,
	--- By default its graph's, or else `"effects"`.
	bus: BusName?,
	--- Where in the world it is, or where on the entity that it follows.
	position: vector?,
	--- It moves with this entity and ends with it. For one that is gone, nothing plays.
	follow: Entity?,
	--- The distance from the listener at which it is no longer heard. By default, the view's longer side.
	range: number?,
	--- As it starts.
	fade_in_ms: number?,
	--- When it is stopped, or its entity goes.
	fade_out_ms: number?,
	--- Whether it plays on into the next scene. By default only one of up to ten seconds does.
	lasting: boolean?,
}
