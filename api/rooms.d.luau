-- # Messages and rooms
-- `PostOptions` says where a message goes, and `RoomInfo` is what `world.rooms` and `world.find_room` return.

-- @in server hub tests
--- `post.Message(fields)` posts a message to the hub, or to where the options say. It is handled exactly once, and in
--- order from each room. Server and hub only.
declare post: { [EventName]: (fields: Event?, options: PostOptions?) -> () }

export type PostOptions = {
	--- The name of a room, which is opened for the message if it is closed.
	room: string?,
	--- A player, or a `Player.id`. The message goes to the room that has them, now or when they next play.
	player: (Entity | string)?,
	--- If true, the message goes to each room that is open now, and is not stored.
	all: boolean?,
}

export type RoomInfo = {
	--- The room's name, which for a private room is its code.
	name: string,
	--- The name of its current scene.
	scene: SceneName,
	--- How many players it has, without bots.
	players: number,
	--- The most players who can join it by themselves.
	max_players: number,
	--- Whether it has that many.
	is_full: boolean,
	--- Whether it has called `world.refuse_joins`.
	is_locked: boolean,
	--- What it has put in `world.Room.details`.
	details: { [string]: string },
}

-- # HTTP and JSON
-- `HttpOptions` is the table that `http.request` takes. A `Secret` stands for a value that only the server's environment
-- has.

-- @in server hub tests
declare http: {
	--- Sends a request once this call of the rule has succeeded. `HttpAnswered` is emitted with the answer or the error.
	--- Server and hub only.
	request: (options: HttpOptions) -> (),
}

export type HttpOptions = {
	--- An `https` or `http` URL, whose host is in `hosts` under `[http]`.
	url: string | Secret,
	--- The default is "POST" if there is a body, and otherwise "GET".
	method: string?,
	--- Parameters to add to the URL. They are percent-encoded.
	query: { [string]: any }?,
	--- The request's headers. Each value is a string or a `Secret`.
	headers: { [string]: any }?,
	--- The body, as text.
	body: string?,
	--- A value to send as the body, in JSON, with the header `content-type: application/json`.
	json: any,
	--- The default is 10,000, and the most is 30,000.
	timeout_ms: number?,
	--- It comes back in `HttpAnswered`, to tell requests apart.
	name: string?,
	--- It comes back in `HttpAnswered` too.
	entity: Entity?,
}

export type Secret = {
	--- A name in `secrets` under `[http]`.
	secret: string,
	--- Text to put before the value, such as "Bearer ".
	prefix: string?,
}

declare json: {
	--- Returns a value as JSON. A table whose keys are 1 to its length is an array, and any other is an object.
	encode: (value: any) -> string,
	--- Returns the value in a JSON text, in which null becomes nil. For a text that is not JSON, it returns nil and the
	--- reason.
	decode: (text: string) -> (any, string?),
}
