-- # Tests
-- Below, `t` is the argument that a test receives, and `client` is what `t.join` returns.

-- @in tests
--- Declares a test in `tests/`. Each test gets a new world that has already started, and a network with no
--- latency or loss. `world` is the world of the first room.
declare function test(name: string, body: (t: Tester) -> ()): ()

-- @as t
export type Tester = {
	--- Connects a new client, advances the game until that client has joined, and returns it. A client that
	--- `is_local` plays on the server's own machine, so it can pause the world. `room` is the code that it joins with.
	join: (name: string, options: { is_local: boolean?, room: string? }?) -> Client,
	--- Returns the world of an open room.
	room: (name: string) -> World,
	--- Returns the world of the hub, in which the test can change the game-wide resources.
	hub: () -> World,
	--- Stops the game and starts it from its saves. Each client must then `reconnect`. With `crash`, nothing is saved
	--- first, so each room goes on from its last checkpoint.
	restart: (options: { crash: boolean? }?) -> (),
	--- Sets the date, which then advances with the ticks. A test starts at noon on 1 January 2030, in UTC.
	set_time: (utc_ms: number) -> (),
	--- Returns the HTTP requests that the game has made since the last call. None of them reaches a network.
	requests: () -> { TestRequest },
	--- Advances the server and every client by this many ticks. Each client draws one frame in each tick.
	step: (ticks: number?) -> (),
	--- Simulates these network conditions from now on, in each direction. The randomness is seeded. `loss` is from
	--- 0 to 1.
	network: (conditions: { latency_ms: number?, jitter_ms: number?, loss: number? }) -> (),
	--- Returns the script errors so far, and clears them. Any error that is not taken this way fails the test.
	errors: () -> { string },
}

-- @as client
export type Client = {
	--- The client's player entity on the server, in the world of its room.
	player: Entity,
	--- The name of the room that the client is in, or was last in.
	room: string,
	--- The world as this client's scripts see it. To compare entities from two worlds, compare their `id`.
	world: World,
	--- `client.input.ACTION = value` sets an input action, which keeps that value until you change it.
	input: { [string]: boolean | vector },
	--- `client.send.Command(fields)` sends a command as if the client's script had sent it.
	send: { [EventName]: (fields: Event?) -> () },
	--- The client's own `net`.
	net: Net,
	--- The client's UI, which the test can use as a player would.
	ui: ClientUi,
	--- The reason why the server ended the client's connection, or nil.
	ended: string?,
	--- Disconnects cleanly, and tells the server.
	leave: () -> (),
	--- Drops the connection without telling the server.
	drop: () -> (),
	--- Reconnects as the same player over a new connection, and advances the game until the client has joined again.
	reconnect: () -> (),
	--- Advances the game until the client is in the room that a script has sent it to, or is about to.
	follow: () -> (),
}

-- @as request
export type TestRequest = {
	--- The URL, without the `query`. In this and the other fields, a secret reads as `[secret NAME]`.
	url: string,
	--- The method, in capitals.
	method: string,
	--- The parameters for the URL.
	query: { [string]: string },
	--- The headers.
	headers: { [string]: string },
	--- The body, or an empty string.
	body: string,
	--- Answers the request in the next tick. A body that is not a string is sent as JSON.
	respond: (status: number, body: any, headers: { [string]: string }?) -> (),
	--- Makes the request fail with this error, as it does when the host cannot be reached.
	fail: (error: string) -> (),
}
