-- # Tests

-- @in tests
--- Declares a test, in `tests/`. It gets a fresh, started world on a perfect link, and `world` is the server's.
declare function test(name: string, body: (t: Tester) -> ()): ()

-- @as t
export type Tester = {
	--- Steps until a new client is in, and gives it. One that `is_local` plays at the server's own screen, and so can pause the world.
	join: (name: string, options: { is_local: boolean? }?) -> Client,
	--- Advances the server and every client, each of which draws a frame a tick.
	step: (ticks: number?) -> (),
	--- From now on, each way, seeded. `loss` is from 0 to 1.
	network: (conditions: { latency_ms: number?, jitter_ms: number?, loss: number? }) -> (),
	--- Takes the script errors so far. One left untaken fails the test.
	errors: () -> { string },
}

-- @as client
export type Client = {
	--- Its entity on the server.
	player: Entity,
	--- The world as its scripts see it. Compare entities of two worlds by `id`.
	world: World,
	--- `client.input.ACTION = value` holds until it is changed.
	input: { [string]: boolean | vector },
	--- `client.send.Command(fields)`, as if its script had sent it.
	send: { [EventName]: (fields: Event?) -> () },
	--- Its own `net`.
	net: Net,
	--- Its UI, to use as its player would.
	ui: ClientUi,
	--- Why the server ended its connection, or nil.
	ended: string?,
	--- Says goodbye.
	leave: () -> (),
	--- Cuts its link without a word.
	drop: () -> (),
	--- Steps until it is in again, over a new connection with the same key.
	reconnect: () -> (),
}
