-- # Rules
-- A rule is a function that the engine calls for you. A query selects entities by the components that they have.

export type Query = { [number]: ComponentName, without: { ComponentName }? }

-- @in shared server client hub
--- Declares a rule that runs every tick for each entity that matches the query, in id order. A query looks like
--- `{ "A", "B", without = { "C" } }`.
declare function rule(name: string, query: Query, body: (e: Entity, dt: number) -> ()): ()
-- @in shared server client hub
--- Declares a rule that runs once every tick (the fixed update). In `shared/`, it runs only on the server,
--- unless the game has `predict = "all"`.
declare function each_tick(name: string, body: (dt: number) -> ()): ()
-- @in client
--- Declares a rule that runs once for each frame that is drawn. Client only.
declare function each_frame(name: string, body: (dt: number) -> ()): ()
-- @in shared server client hub
--- Declares a state machine for an enum field such as `"Guard.mood"`. `states` gives a table of callbacks, a
--- `State`, for each value of the field that needs one.
declare function machine(field: string, states: { [string]: State }): ()
--- Makes a 2D vector, which is Luau's `vector` with a z of 0.
declare function vec2(x: number, y: number): vector
--- Makes a colour from channels that are from 0 to 255.
declare function rgb(red: number, green: number, blue: number, alpha: number?): Color
--- The read-only tables from the files in `data/`. Read a value as `data.NAME.KEY`.
declare data: { [string]: any }

-- # State machine callbacks
-- Each state that you pass to `machine` is a table with these keys.

export type State = {
	--- Called after the field changes to this state. `from` is nil for the first state.
	enter: ((e: Entity, from: string?) -> ())?,
	--- Called every tick in this state. `ms` is the time spent in the state so far.
	update: ((e: Entity, dt: number, ms: number) -> ())?,
	--- Called when the field leaves this state, before the next state's `enter`.
	leave: ((e: Entity, to: string) -> ())?,
}

-- # Time

declare time: {
	--- The number of ticks that the current scene has run. Ticks during a pause are not counted.
	read tick: number,
	--- The time that the current scene has run, in milliseconds. It does not advance during a pause.
	read scene_ms: number,
	--- Whether the world is paused.
	read paused: boolean,
	-- @in server hub tests
	--- The date: the milliseconds since 1970, in UTC. It is the same throughout a tick, and `os.time` and `os.date`
	--- follow it. Server and hub only.
	read utc_ms: number,
	-- @in client tests
	--- The real (wall clock) time, in milliseconds. Client only.
	read wall_ms: number,
	-- @in client tests
	--- The real (wall clock) time, in nanoseconds. Client only.
	read wall_ns: number,
}

-- # Events and hooks

--- `emit.Event(fields)` emits an event. The `to` option lists the players who receive it, instead of those that the
--- event's `seen_by` selects.
declare emit: { [EventName]: (fields: Event?, options: { to: { Entity }? }?) -> () }
-- @in client
--- `send.Command(fields)` sends a command to the server, like an RPC. Commands arrive exactly once and in order.
--- Client only.
declare send: { [EventName]: (fields: Event?) -> () }
-- @in shared server client hub
--- `on.Event(handler)` adds a handler for an event, a command or a message. A command's handler is also passed the
--- player who sent it, and that of a message to a player is passed that player.
declare on: { [EventName]: (handler: (event: Event, player: Entity) -> ()) -> () }
-- @in shared server client hub
--- `default.Event(body)` sets a handler that always runs first, before the event's other handlers. An event can
--- have only one such handler.
declare default: { [EventName]: (body: (event: Event, player: Entity) -> ()) -> () }
-- @in shared server client hub
--- Defines a hook, which is like a virtual method. `name` is a component's hook, such as `"Proximity.on_near"`, or
--- the name of an event that the entity receives through `e:subscribe`. With a class, the hook applies to that
--- class and its subclasses. Without one, it applies to all classes.
declare hook: ((class: ClassName, name: string, body: (e: Entity, ...any) -> ...any) -> ()) & ((name: string, body: (e: Entity, ...any) -> ...any) -> ())
-- @in shared server client hub
--- Inside a hook, calls the version of that hook which this one overrides, if there is one. That is a parent
--- class's version, or else the version for all classes.
declare function super(e: Entity, ...: any): ...any

-- # Entities

-- @as e
declare extern type Entity with
	--- The entity's id. The server's ids count up from 1. Entities that a client spawns, for itself or by
	--- prediction, have negative ids.
	read id: number
	--- Whether the entity exists. On a client, it is false for an entity that the server has stopped sending.
	read alive: boolean
	--- The name of the entity's class (its prefab).
	read class: ClassName
	--- The player who owns the entity, or nil. The server can set it. A player owns itself.
	owner: Entity?
	[ComponentName]: Component
	--- Returns whether the entity has a component. If it does, the component's fields are `e.Component.field`.
	function has(self, component: ComponentName): boolean
	--- Adds a component. Its fields get the values from the entity's class, or their defaults if the class has
	--- none.
	function add(self, component: ComponentName): ()
	--- Removes a component, and stops the tweens and state machines of its fields.
	function remove(self, component: ComponentName): ()
	-- @implies_entity
	--- Destroys the entity immediately. It does nothing if the entity is already gone, and it is an error for a
	--- player.
	function despawn(self): ()
	-- @implies_entity
	--- Changes the entity's class, and resets it to that class's values, including its position. The entity keeps
	--- its id, its owner, `Player`, `Input`, its saved fields, and whatever rules have set in its `Visibility`.
	function become(self, class: ClassName): ()
	--- Sets the entity's position, and has every client draw the move as a jump, however short it is. It carries
	--- and pushes nothing on its way.
	function teleport(self, position: vector): ()
	--- Plays an animation tag of the entity's sprite from the start. With `next`, it plays `tag` once and then
	--- plays `next`.
	function play(self, tag: TagName, next: TagName?): ()
	--- Subscribes to an event about `other`. Each such event then runs this entity's hook for that event.
	function subscribe(self, other: Entity, event: EventName): ()
	--- Cancels a subscription.
	function unsubscribe(self, other: Entity, event: EventName): ()
	-- @implies_entity
	--- Starts or restarts a timer, which emits `TimerFired` when its time is up.
	function start_timer(self, name: string, ms: number, options: { repeats: boolean? }?): ()
	-- @implies_entity
	--- Stops a timer, if it is running.
	function cancel_timer(self, name: string): ()
	-- @implies_entity
	--- Returns a timer's remaining time, or nil if it is not running.
	function timer_ms(self, name: string): number?
	-- @in server tests
	--- Disconnects a player, with a reason. Server only.
	function kick(self, reason: string?): ()
	-- @in server tests
	--- Kicks a player, and blocks their player id and their IP address until the server stops. Server only.
	function ban(self, reason: string?): ()
	-- @in server tests
	--- Transfers a player to another room, together with their saved fields and timers. Server only.
	function send_to(self, room: string): ()
end

-- # The world

-- @as world
export type World = {
	[string]: Component,
	--- Spawns an entity of a class, and returns it. In a `shared/` rule, the new entity has the same owner as the
	--- entity that the rule is running for.
	spawn: (class: ClassName, position: vector?) -> Entity,
	--- Returns the entities that match the query, in id order.
	all: (query: Query) -> { Entity },
	--- Returns the number of entities that match the query.
	count: (query: Query) -> number,
	--- Returns the matching entities whose position is within the radius, in id order. It sees moves made earlier
	--- in this tick.
	near: (position: vector, radius: number, query: Query) -> { Entity },
	--- Returns the nearest matching entity within the radius, or nil.
	nearest: (position: vector, radius: number, query: Query) -> Entity?,
	--- Returns the entity with this id, or nil.
	get: (id: number) -> Entity?,
	-- @in client tests
	--- Returns the local player's entity. Client only.
	me: () -> Entity?,
	--- Returns the tilemap layer with this name, or nil.
	tilemap: (name: string) -> Entity?,
	-- @in server client hub tests
	--- Returns the events with this name that this side (the server, or this client) handled in the last tick. It
	--- is not available in `shared/`.
	events: (name: EventName) -> { Event },
	-- @in server tests
	--- Lag compensation: returns the world as it was on a player's screen when they gave this tick's input. Server
	--- only.
	as_seen_by: (player: Entity) -> SeenWorld,
	--- Starts or restarts a timer that belongs to the scene. It is cancelled when the scene ends.
	start_timer: (name: string, ms: number, options: { repeats: boolean? }?) -> (),
	--- Stops one of the scene's timers, if it is running.
	cancel_timer: (name: string) -> (),
	--- Returns the remaining time of one of the scene's timers, or nil if it is not running.
	timer_ms: (name: string) -> number?,
	--- Returns the name of the current scene.
	scene: () -> SceneName,
	-- @in server tests
	--- Changes the scene at the end of this tick. Players and resources stay, and the server's other entities are
	--- removed. Each client also removes the entities that it spawned for itself, except for children of a player
	--- and `lasting` sounds. Server only.
	change_scene: (name: SceneName) -> (),
	-- @in server hub tests
	--- Requests a save. Once everything up to the end of this tick is safely stored, `Saved` is emitted with this
	--- `name` and `entity`. Server only.
	save: (name: string?, entity: Entity?) -> (),
	-- @in server tests
	--- Turns away players who are new to this room, and shows them the reason. Players who reconnect, who play on
	--- the server's own machine or whom a script sends here still get in. Server only.
	refuse_joins: (reason: string?) -> (),
	-- @in server tests
	--- Lets new players in again after `world.refuse_joins`. Server only.
	allow_joins: () -> (),
	-- @in server hub tests
	--- Returns the open rooms of the whole game, sorted by name. The hub is not among them. Server and hub only.
	rooms: () -> { RoomInfo },
	-- @in server hub tests
	--- Returns the open room with this name or code, or nil. It accepts any text, in any letter case. Server and hub
	--- only.
	find_room: (name: string) -> RoomInfo?,
	-- @in server hub tests
	--- Opens a room with a code that is not in use. `RoomCreated` is then emitted with the code as `room`, and with this
	--- `name` and `entity`. Server and hub only.
	create_room: (name: string?, entity: Entity?) -> (),
	-- @in server hub tests
	--- Deletes a room's save, and sends its players to the first room. With no argument, it deletes this room. Server and
	--- hub only.
	delete_room: (room: string?) -> (),
	-- @in server tests
	--- Sends all these players to a room and returns true. If that room is locked or has no space for them all, it
	--- sends nobody and returns false. Server only.
	send_party: (players: { Entity }, room: string) -> boolean,
	-- @in server hub tests
	--- Bans a player, or a `Player.id`, from every room and server, across restarts. Without `ms`, the ban never ends.
	--- Server and hub only.
	ban: (player: Entity | string, options: { reason: string?, ms: number? }?) -> (),
	-- @in server hub tests
	--- Lifts a ban that `world.ban` has made. Server and hub only.
	unban: (id: string) -> (),
	-- @in server tests
	--- Adds a player who has no connection, and returns it. A rule writes its `Input`, and `kick` removes it. Server
	--- only.
	add_bot: (name: string) -> Entity,
	-- @in client tests
	--- Opens a scene as an overlay, such as a menu, which only this player sees on top of the game. Client only.
	push_scene: (name: SceneName) -> (),
	-- @in client tests
	--- Closes the top overlay and returns its name, or returns nil if there is no overlay. Client only.
	pop_scene: () -> SceneName?,
	-- @in client tests
	--- Returns the name of the top overlay, or nil. Client only.
	top_scene: () -> SceneName?,
}
declare world: World

-- # Lag compensation
-- `world.as_seen_by` returns a table with these functions.

export type SeenWorld = {
	--- Works like `world.near`, with the positions that the player saw.
	near: (position: vector, radius: number, query: Query) -> { Entity },
	--- Works like `world.nearest`, with the positions that the player saw.
	nearest: (position: vector, radius: number, query: Query) -> Entity?,
	--- Returns where the player saw an entity, or nil if it had no position.
	position: (e: Entity) -> vector?,
}

-- # Tweens and tasks
-- A tween animates a field to a new value. A task is a coroutine: a function that can wait, and continue in a later
-- tick. `TweenOptions` is the table of options for `tweens.start`.

declare tweens: {
	--- Tweens fields of `e.Component`, `world.Resource` or `camera` to these values. A new tween replaces any
	--- running tween of the same field.
	start: (target: Component, values: { [string]: number | vector | Color }, ms: number, options: TweenOptions?) -> (),
	--- Stops a field's tween, and leaves the field at its current value.
	stop: (target: Component, field: string) -> (),
}

export type Ease = "linear" | "in_quad" | "out_quad" | "in_out_quad" | "in_cubic" | "out_cubic" | "in_out_cubic" | "in_sine" | "out_sine" | "in_out_sine" | "in_expo" | "out_expo" | "in_out_expo" | "in_circ" | "out_circ" | "in_out_circ" | "in_back" | "out_back" | "in_out_back" | "in_elastic" | "out_elastic" | "in_out_elastic" | "in_bounce" | "out_bounce" | "in_out_bounce"

export type TweenOptions = {
	--- The easing function. The default is "linear".
	ease: Ease?,
	--- The delay before the tween starts. The start value is read when you call `tweens.start`, and not after the
	--- delay.
	delay_ms: number?,
	--- How many times the tween plays. The default is 1, and `math.huge` loops forever.
	plays: number?,
	--- If true, each play goes to the target and back (ping-pong), which takes twice the time.
	returns: boolean?,
	--- A tween that has a name emits `TweenFinished` when it ends.
	name: string?,
}

-- @in server client hub
--- Declares a task. It does not run until `tasks.start` is called. It is not available in `shared/`.
declare function task(name: string, body: () -> ()): ()
-- @in server client hub
--- Inside a task, waits for this long on the scene's clock. It always waits for at least one tick.
declare function wait_ms(ms: number): ()
-- @in server client hub
--- Inside a task, waits until another task has finished. If that task fails, this one fails too.
declare function after(name: string): ()

-- @in server client hub tests
declare tasks: {
	--- Starts a task and returns true. If the task has been started before, it does nothing and returns false.
	start: (name: string) -> boolean,
	--- Returns the state of a task.
	state: (name: string) -> "not_begun" | "running" | "finished" | "failed",
	--- Stops a task if it is running, and sets its state back to "not_begun".
	reset: (name: string) -> (),
}

-- # Network statistics
-- `net` is for `client/` scripts and tests only.

-- @as net
export type Net = {
	--- The round-trip time (ping) to the server.
	read round_trip_ms: number,
	--- The packet loss: the fraction of the server's recent packets that did not arrive.
	read loss: number,
	--- The interpolation delay: how far in the past other entities are drawn.
	read delay_ms: number,
	--- How many times the server's state has differed from this client's prediction.
	read corrections: number,
	--- The farthest that the latest correction moved a predicted entity, in pixels. Teleports do not count.
	read correction_px: number,
	--- The largest `correction_px` so far.
	read max_correction_px: number,
	--- How many ticks the latest snapshot made this client run again.
	read rollback_ticks: number,
	--- How long the latest snapshot took to merge, with those ticks.
	read rollback_ms: number,
	--- The field that differed in the latest misprediction.
	read mispredicted: string?,
	--- Returns the timing of the latest message with this name. The name is that of an event or a command, or one of
	--- the engine's messages: "input", "snapshot", "hello" (the client asks to join), "welcome" (the server accepts
	--- it) or "goodbye" (either end disconnects).
	latest: (name: string) -> { queued_ms: number?, received_ms: number?, count: number },
}
-- @in client tests
declare net: Net
