-- # Rules

export type Query = { [number]: ComponentName, without: { ComponentName }? }

-- @in shared server client
--- Every tick, for each match of a query such as `{ "A", "B", without = { "C" } }`, in id order.
declare function rule(name: string, query: Query, body: (e: Entity, dt: number) -> ()): ()
-- @in shared server client
--- Once a tick. In `shared/` it runs on the server only.
declare function each_tick(name: string, body: (dt: number) -> ()): ()
-- @in client
--- Once a drawn frame. Client only.
declare function each_frame(name: string, body: (dt: number) -> ()): ()
-- @in shared server client
--- A state machine over an enum field such as `"Guard.mood"`, with hooks for any of its states.
declare function machine(field: string, states: { [string]: State }): ()
--- Luau's `vector`, with a z of 0.
declare function vec2(x: number, y: number): vector
--- A colour, from numbers up to 255.
declare function rgb(red: number, green: number, blue: number, alpha: number?): Color
--- The frozen tables of `data/`, as `data.NAME.KEY`.
declare data: { [string]: any }

export type State = {
	--- After the field has become this state. `from` is nil for the first.
	enter: ((e: Entity, from: string?) -> ())?,
	--- Every tick, with the time in this state so far.
	update: ((e: Entity, dt: number, ms: number) -> ())?,
	--- Before the next state's `enter`.
	leave: ((e: Entity, to: string) -> ())?,
}

declare time: {
	--- The ticks that the scene has run.
	read tick: number,
	--- The same in milliseconds. Both stand still in a pause.
	read scene_ms: number,
	--- Whether the world is standing still.
	read paused: boolean,
	-- @in client tests
	--- The wall clock, in milliseconds. Client only.
	read wall_ms: number,
	-- @in client tests
	--- The same in nanoseconds.
	read wall_ns: number,
}

-- # Events and hooks

--- `emit.Event(fields)` raises an event. `to` replaces its declared audience.
declare emit: { [EventName]: (fields: Event?, options: { to: { Entity }? }?) -> () }
-- @in client
--- `send.Command(fields)` goes to the server exactly once, and in order. Client only.
declare send: { [EventName]: (fields: Event?) -> () }
-- @in shared server client
--- `on.Event(handler)` handles each event, or each command with the player who sent it.
declare on: { [EventName]: (handler: (event: Event, player: Entity) -> ()) -> () }
-- @in shared server client
--- `default.Event(body)` is the one handler that runs before all others.
declare default: { [EventName]: (body: (event: Event, player: Entity) -> ()) -> () }
-- @in shared server client
--- Fills in `"Component.hook"`, or what a subscriber does on `"Event"`: for a class and those that extend it, or for any.
declare hook: ((class: ClassName, name: string, body: (e: Entity, ...any) -> ...any) -> ()) & ((name: string, body: (e: Entity, ...any) -> ...any) -> ())
-- @in shared server client
--- Within a hook, calls the one that its class inherits, if there is one.
declare function super(e: Entity, ...: any): ...any

-- # Entities

-- @as e
declare extern type Entity with
	--- The server's count from 1. A client's local and predicted ones are negative.
	read id: number
	--- Whether it is there, and on a client, in view.
	read alive: boolean
	--- Its class's name.
	read class: ClassName
	--- A player, or nil. The server can set it, and a player owns itself.
	owner: Entity?
	[ComponentName]: Component
	--- Whether it has the component, whose fields are then `e.Component.field`.
	function has(self, component: ComponentName): boolean
	--- Adds a component with its class's values, or else its defaults.
	function add(self, component: ComponentName): ()
	--- Removes one, and ends the tweens and machines of its fields.
	function remove(self, component: ComponentName): ()
	--- Takes effect at once. It does nothing to what is gone, and is an error for a player.
	function despawn(self): ()
	--- Resets it to a class, position too. It keeps id, owner, `Player`, `Input` and saved fields.
	function become(self, class: ClassName): ()
	--- Plays a tag of its sprite from the start. With `next`, plays it once and then that.
	function play(self, tag: TagName, next: TagName?): ()
	--- Has its class's hook for the event run whenever one is about `other`.
	function subscribe(self, other: Entity, event: EventName): ()
	--- Ends that.
	function unsubscribe(self, other: Entity, event: EventName): ()
	--- Starts a timer, or starts it anew. It raises `TimerFired`.
	function start_timer(self, name: string, ms: number, options: { repeats: boolean? }?): ()
	--- Stops one, if it is running.
	function cancel_timer(self, name: string): ()
	--- The time that one has left, or nil.
	function timer_ms(self, name: string): number?
	-- @in server tests
	--- Sends a player away, with a reason. Server only.
	function kick(self, reason: string?): ()
	-- @in server tests
	--- Likewise, and refuses their key and address until the server stops.
	function ban(self, reason: string?): ()
	-- @in server tests
	--- Sends a player to another room, with their saved fields and timers. Server only.
	function send_to(self, room: string): ()
end

-- # The world

-- @as world
export type World = {
	[string]: Component,
	--- A new entity. What a `shared/` rule spawns has its entity's owner.
	spawn: (class: ClassName, position: vector?) -> Entity,
	--- The matches, in id order.
	all: (query: Query) -> { Entity },
	--- Their number.
	count: (query: Query) -> number,
	--- The matches whose position is within the radius, in id order. It sees this tick's moves.
	near: (position: vector, radius: number, query: Query) -> { Entity },
	--- The nearest of those, or nil.
	nearest: (position: vector, radius: number, query: Query) -> Entity?,
	--- The entity with an id, or nil.
	get: (id: number) -> Entity?,
	-- @in client tests
	--- The local player. Client only.
	me: () -> Entity?,
	--- The tile layer of that name, or nil.
	tilemap: (name: string) -> Entity?,
	-- @in server client tests
	--- The events of a kind that this side handled in the last tick. Not in `shared/`.
	events: (name: EventName) -> { Event },
	-- @in server tests
	--- The world as it was on a player's screen when they gave this tick's input. Server only.
	as_seen_by: (player: Entity) -> SeenWorld,
	--- A timer that belongs to the scene, and ends with it.
	start_timer: (name: string, ms: number, options: { repeats: boolean? }?) -> (),
	--- Stops one, if it is running.
	cancel_timer: (name: string) -> (),
	--- The time that one has left, or nil.
	timer_ms: (name: string) -> number?,
	--- The scene's name.
	scene: () -> SceneName,
	-- @in server tests
	--- Changes it at the tick's end. Players and resources stay, and all else goes. Server only.
	change_scene: (name: SceneName) -> (),
	-- @in server tests
	--- Raises `Saved`, with these two, once all that has happened up to this tick's end is durable. Server only.
	save: (name: string?, entity: Entity?) -> (),
	-- @in client tests
	--- Lays an overlay over this player's view. Client only.
	push_scene: (name: SceneName) -> (),
	-- @in client tests
	--- Takes the top overlay away, and gives its name, or nil if there was none. Client only.
	pop_scene: () -> SceneName?,
	-- @in client tests
	--- The top overlay's name, or nil. Client only.
	top_scene: () -> SceneName?,
}
declare world: World

export type SeenWorld = {
	--- As `world.near`.
	near: (position: vector, radius: number, query: Query) -> { Entity },
	--- As `world.nearest`.
	nearest: (position: vector, radius: number, query: Query) -> Entity?,
	--- Where an entity was, or nil if it had no place.
	position: (e: Entity) -> vector?,
}

-- # Tweens and tasks

declare tweens: {
	--- Takes fields of `e.Component`, `world.Resource` or `camera` to these values. Each replaces any tween of its field.
	start: (target: Component, values: { [string]: number | vector | Color }, ms: number, options: TweenOptions?) -> (),
	--- Ends a field's tween, and leaves the field as it is.
	stop: (target: Component, field: string) -> (),
}

export type Ease = "linear" | "in_quad" | "out_quad" | "in_out_quad" | "in_cubic" | "out_cubic" | "in_out_cubic" | "in_sine" | "out_sine" | "in_out_sine" | "in_expo" | "out_expo" | "in_out_expo" | "in_circ" | "out_circ" | "in_out_circ" | "in_back" | "out_back" | "in_out_back" | "in_elastic" | "out_elastic" | "in_out_elastic" | "in_bounce" | "out_bounce" | "in_out_bounce"

export type TweenOptions = {
	--- "linear" unless given.
	ease: Ease?,
	--- The time before it starts, from the value that the field has now.
	delay_ms: number?,
	--- How often it plays: 1 unless given, or `math.huge`.
	plays: number?,
	--- Whether each play goes there and back, which takes twice the time.
	returns: boolean?,
	--- With a name, it raises `TweenFinished`.
	name: string?,
}

-- @in server client
--- Declares a task, which does not begin by itself. Not in `shared/`.
declare function task(name: string, body: () -> ()): ()
-- @in server client
--- In a task, waits on the scene's clock, for one tick at least.
declare function wait_ms(ms: number): ()
-- @in server client
--- In a task, waits until another has finished. It fails if that one does.
declare function after(name: string): ()

-- @in server client tests
declare tasks: {
	--- Begins a task, and gives true, unless it has begun before.
	start: (name: string) -> boolean,
	--- How far it has got.
	state: (name: string) -> "not_begun" | "running" | "finished" | "failed",
	--- Ends it if it is running, and makes it one that has not begun.
	reset: (name: string) -> (),
}

-- # The link

-- @as net
export type Net = {
	--- The time to the server and back. All of `net` is for `client/` and tests.
	read round_trip_ms: number,
	--- The share of the server's recent packets that did not arrive.
	read loss: number,
	--- How far back other entities are drawn.
	read delay_ms: number,
	--- How often the server differed from the prediction.
	read corrections: number,
	--- In what field it last did.
	read mispredicted: string?,
	--- The times of the latest event, command, "input", "snapshot", "hello", "welcome" or "goodbye" of that name.
	latest: (name: string) -> { queued_ms: number?, received_ms: number?, count: number },
}
-- @in client tests
declare net: Net
