-- # HUD, UI and window
-- `hud`, `ui` and `window` are for `client/` scripts only. The UI is immediate mode, so call all widgets from
-- `each_frame`. The *view* is this player's part of the window, which is all of it except in split screen.

export type Length = number | string
export type Sides = number | vector | { number }
export type Anchor = "top_left" | "top" | "top_right" | "left" | "center" | "right" | "bottom_left" | "bottom" | "bottom_right"
export type Press = "up" | "left" | "down" | "right" | "accept" | "back" | "menu" | "next"
export type MenuEntry = { [any]: any } | string | (() -> ()) | false

-- @in client
declare hud: {
	--- Draws text at a position measured from the view's top left. It lasts for one frame, or until the next tick
	--- if it was drawn in a tick. The default `size` is 16, and the text wraps at `width`.
	text: (text: string | number, position: vector, options: { size: number?, color: Color?, align: ("left" | "center" | "right")?, width: number?, font: Asset? }?) -> (),
}

-- @in client
declare ui: {
	--- A container that lays out the widgets that `body` declares, in a column or a row. A `modal` box captures the
	--- keyboard and the pointer, as a menu does.
	box: (options: (Widget & { modal: boolean? }) | (() -> ()), body: (() -> ())?) -> (),
	--- Shows text, which wraps if there is not enough room.
	label: (text: string | number, options: Widget?) -> (),
	--- Shows an image at its own size. If you give only a width or only a height, it keeps its aspect ratio.
	image: (image: Asset, options: Widget?) -> (),
	--- Shows a QR code of up to 1,024 bytes of text, black on white, with its quiet zone. Its modules are whole pixels,
	--- so it may be smaller than its `width`. A frame can have 16.
	qr_code: (text: string, options: Widget?) -> (),
	--- Shows a progress bar. `share` is how full it is, from 0 to 1.
	bar: (share: number, options: Widget?) -> (),
	--- Shows a button. Returns true in the frame in which it is pressed.
	button: (text: string | number, options: Widget?) -> boolean,
	--- Shows an on/off switch, like a checkbox. Returns the new value, and whether it changed.
	toggle: (label: string, value: boolean, options: Widget?) -> (boolean, boolean),
	--- Shows a slider from `min` to `max`, which default to 0 and 1. Returns the new value, and whether it changed.
	slider: (label: string, value: number, options: (Widget & { min: number?, max: number?, step: number? })?) -> (number, boolean),
	--- Shows one of the choices, with arrows to switch between them. Returns the new value, and whether it changed.
	choice: <T>(label: string, choices: { T }, value: T, options: Widget?) -> (T, boolean),
	--- Shows a scrolling list. Returns the index of the selected item, or nil if none is selected, and whether the
	--- player has just picked it.
	list: <T>(items: { string | number }, selected: T, options: Widget?) -> (T | number, boolean),
	--- Shows a one-line text field of up to `max_len` characters, which defaults to 256. Returns the new text, and
	--- whether Enter was pressed. If `value` is nil, the field keeps its own text until Enter is pressed.
	input: (label: string, value: string?, options: (Widget & { placeholder: string?, max_len: number? })?) -> (string, boolean),
	--- Shows a menu. Each entry is `{ text, action }`, or `{ text, { entries } }` for a submenu. `back` is called
	--- when the player leaves the menu.
	menu: (menu: Widget & { [number]: MenuEntry, title: string?, back: (() -> ())?, back_text: string? }) -> (),
	--- Shows the built-in settings: fullscreen, each bus's volume, and every action's key bindings. Used as a menu
	--- entry's action, it opens as a submenu.
	settings: (options: Widget?) -> (),
	--- Shows the built-in screen for playing with friends, which hosts, invites, joins and lists public games. Used as
	--- a menu entry's action, it opens as a submenu.
	multiplayer: (options: Widget?) -> (),
	--- Returns true for one frame after the player presses this navigation button, such as "accept" or "back",
	--- unless a widget handled the press. Escape counts as both "back" and "menu".
	pressed: (press: Press) -> boolean,
	--- Returns the name of an action's first binding in this player's keyboard layout, such as "Space" or "ZQSD".
	binding: (action: ActionName) -> string,
}

-- @in client
declare window: {
	--- The size of the window, in physical pixels.
	read size: vector,
	--- The size of one view in virtual pixels, the units of `[window] size` in `game.toml`. The HUD and the UI use
	--- these units.
	read resolution: vector,
	--- Whether the window has the keyboard focus.
	read focused: boolean,
	--- Whether the window is fullscreen. Setting it to true works only within a second of a key press or a click.
	fullscreen: boolean,
	--- Leaves the game and closes the window.
	quit: () -> (),
	--- Copies text to the clipboard. It works only within a second of a key press or a click.
	copy: (text: string) -> (),
}

-- # Hosting and joining
-- `session` is for `client/` scripts only. Its functions return at once, and their results show later in
-- `session.state` and `session.error`. [Playing with friends](session.md) has examples.

-- @in client
declare session: {
	--- What this player is doing. "opening" comes before "hosting", and "joining" before "joined".
	read state: "alone" | "opening" | "hosting" | "joining" | "joined" | "reconnecting",
	--- The code that a friend types to join this game, or nil if there is none.
	read code: string?,
	--- The link that a friend opens to join this game, or nil. A host without a relay has a link but no code.
	read link: string?,
	--- Whether the game is locked against new players.
	read locked: boolean,
	--- What last went wrong, or nil. `message` is a sentence in English, and `kind` lets a game use its own words.
	read error: { kind: "no_relay" | "relay_unreachable" | "relay_full" | "bad_code" | "unknown_code" | "too_many_tries" | "wrong_host" | "locked" | "version" | "refused" | "ended" | "other", message: string }?,
	--- Opens the game that is being played alone to others. Its world goes on. A `public` game is listed under its
	--- `title`. With `hide_addresses`, play always goes through the relay.
	host: (options: { title: string?, public: boolean?, hide_addresses: boolean? }?) -> (),
	--- Leaves this game for the one with this code or link, once that one has loaded. If that fails, play goes on
	--- and `session.error` says why. `name` is the player's name there.
	join: (code: string, options: { name: string? }?) -> (),
	--- Goes back to playing alone. A host's guests are told, or one of them takes over.
	leave: () -> (),
	--- Locks or unlocks the game that this player hosts. While it is locked, only those who have played in it can join.
	lock: (locked: boolean) -> (),
	--- Returns the latest list of public games, which is empty until one has arrived. It asks for a new list at most
	--- every three seconds, so it can be called in every frame.
	games: () -> { { code: string, title: string, players: number, max_players: number } },
}

-- # Widget options
-- A widget takes its options as a `Widget` table. Every key except `style`, `id`, `disabled` and `focus` can also
-- be used in a style file. Children inherit the text settings: `font`, `size`, `color`, `accent`, `text_align`,
-- `outline`, `outline_color`, `shadow` and `shadow_color`.

export type Widget = {
	--- The name of a file in `styles/`, or a list of names in which later styles override earlier ones.
	style: (StyleName | { StyleName })?,
	--- An identifier that keeps the widget's focus, scroll position and caret when it moves. Without one, a widget
	--- is identified by its parent and its line in the script.
	id: (string | number)?,
	--- If true, the widget and its children are dimmed and take no input.
	disabled: boolean?,
	--- If true, the widget takes the focus when it appears.
	focus: boolean?,
	--- The width: a number of pixels, a percentage of the parent such as "50%", or "auto". It includes the padding
	--- and the border.
	width: Length?,
	--- The height, in the same forms as `width`.
	height: Length?,
	--- The minimum width. It applies only if `width` is not given in pixels.
	min_width: Length?,
	--- The minimum height. It applies only if `height` is not given in pixels.
	min_height: Length?,
	--- The maximum width. It applies only if `width` is not given in pixels.
	max_width: Length?,
	--- The maximum height. It applies only if `height` is not given in pixels.
	max_height: Length?,
	--- The space inside the widget's edge. Give one number, or x and y, or left, top, right and bottom.
	padding: Sides?,
	--- The space outside the widget's edge, in the same forms as `padding`.
	margin: Sides?,
	--- The space between the widget's children.
	gap: number?,
	--- The direction in which the children are laid out. A box is a column by default.
	direction: ("row" | "column")?,
	--- If true, children that do not fit start another row or column.
	wrap: boolean?,
	--- How the children are aligned across the layout direction. By default, a column stretches them and a row
	--- centres them.
	align: ("start" | "center" | "end" | "stretch")?,
	--- How the children are spaced along the layout direction.
	justify: ("start" | "center" | "end" | "between" | "evenly")?,
	--- The widget's share of the space that is left over in its parent.
	grow: number?,
	--- Anchors the widget to this point of its parent or of the view, outside the layout of its siblings.
	anchor: Anchor?,
	--- Moves the widget without moving anything around it.
	offset: (vector | { number })?,
	--- If true, content that is too tall for the widget scrolls.
	scroll: boolean?,
	--- The background colour. Every colour in this table may also be "none" or "accent".
	background: UiColor?,
	--- A colour that is drawn over the background and the image.
	overlay: UiColor?,
	--- The thickness of the border.
	border: number?,
	--- The colour of the border.
	border_color: UiColor?,
	--- The colour of the focus ring, which is drawn over the border.
	ring: UiColor?,
	--- The radius of the rounded corners.
	radius: number?,
	--- How far a soft shadow extends around the widget.
	glow: number?,
	--- The colour of that soft shadow.
	glow_color: UiColor?,
	--- A colour that covers the whole view behind the widget.
	backdrop: UiColor?,
	--- An image that fills the widget, in place of the built-in background and border.
	image: Asset?,
	--- Which frame of a sprite sheet to show, counting from 1.
	frame: number?,
	--- The margins of the image that do not stretch, for nine-slice scaling.
	slice: Sides?,
	--- The scale of the nine-slice margins, or of a `ui.image`.
	scale: number?,
	--- A colour that the image is multiplied by.
	tint: UiColor?,
	--- The opacity of the widget and its children, from 0 to 1.
	opacity: number?,
	--- A font, or a list of up to 8 fallback fonts that are tried in turn for each character.
	font: (Asset | { Asset })?,
	--- The font size. The widgets' built-in lengths scale with it.
	size: number?,
	--- The colour of the text.
	color: UiColor?,
	--- The colour of fills, carets and the focus.
	accent: UiColor?,
	--- The alignment of each line of text.
	text_align: ("left" | "center" | "right")?,
	--- The thickness of the text's outline.
	outline: number?,
	--- The colour of the text's outline.
	outline_color: UiColor?,
	--- The offset of the text's drop shadow.
	shadow: (vector | { number })?,
	--- The colour of the text's drop shadow.
	shadow_color: UiColor?,
}

-- # UI in tests
-- These functions are for [tests](#tests), in which `client` is what `t.join` returns. A call that gives input
-- advances the game until the UI has reacted.

-- @as client.ui
export type ClientUi = {
	--- Clicks a position, or the widget with this text after scrolling it into view.
	click: (target: string | vector) -> (),
	--- Drags a finger from a position, or from the widget with this text, to another position.
	drag: (target: string | vector, to: vector) -> (),
	--- Presses and releases a navigation button such as "accept" (a `Press`), or a button by its name in
	--- `game.toml`. Only the UI receives it. To trigger actions, use `client.input`.
	press: (button: string) -> (),
	--- Types into the text field that has the focus.
	type: (text: string) -> (),
	--- Returns all the texts in the UI, in the order in which they were declared.
	texts: () -> { string },
	--- Returns the text of the widget that has the focus.
	focused: () -> string?,
	--- Returns the rectangle of the widget with this text, or nil.
	find: (text: string) -> { corner: vector, size: vector }?,
	--- Resizes the window, or changes whether it has the focus.
	window: (state: { size: vector?, focused: boolean? }) -> (),
}
