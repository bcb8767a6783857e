-- # HUD, UI and window

export type Length = number | string
export type Sides = number | vector | { number }
export type Anchor = "top_left" | "top" | "top_right" | "left" | "center" | "right" | "bottom_left" | "bottom" | "bottom_right"
export type Press = "up" | "left" | "down" | "right" | "accept" | "back" | "menu" | "next"
export type MenuEntry = { [any]: any } | string | (() -> ()) | false

-- @in client
declare hud: {
	--- Text for this frame, or from a tick until the next, placed from the view's top left. `size` is 16, and it wraps at `width`. All of this section is client only.
	text: (text: string | number, position: vector, options: { size: number?, color: Color?, align: ("left" | "center" | "right")?, width: number?, font: Asset? }?) -> (),
}

-- @in client
declare ui: {
	--- Lays out what `body` declares, as a column or a row. A `modal` box has the keys and the pointer to itself, as a menu has. Call all widgets from `each_frame`.
	box: (options: (Widget & { modal: boolean? }) | (() -> ()), body: (() -> ())?) -> (),
	--- Text, which wraps where it lacks room.
	label: (text: string | number, options: Widget?) -> (),
	--- An image at its own size. Given just a width or a height, it keeps its shape.
	image: (image: Asset, options: Widget?) -> (),
	--- A bar that is filled from 0 to 1.
	bar: (share: number, options: Widget?) -> (),
	--- True in the frame in which it is pressed.
	button: (text: string | number, options: Widget?) -> boolean,
	--- A switch. Gives the new value, and whether that changed.
	toggle: (label: string, value: boolean, options: Widget?) -> (boolean, boolean),
	--- A number from `min` to `max`, which are 0 and 1 unless given. Gives the new value, and whether that changed.
	slider: (label: string, value: number, options: (Widget & { min: number?, max: number?, step: number? })?) -> (number, boolean),
	--- One of the choices at a time, between arrows. Gives the new value, and whether that changed.
	choice: <T>(label: string, choices: { T }, value: T, options: Widget?) -> (T, boolean),
	--- A list that scrolls. Gives the selected item's position, which is nil while none is, and whether the player has just picked it.
	list: <T>(items: { string | number }, selected: T, options: Widget?) -> (T | number, boolean),
	--- A line of text, of `max_len` characters or 256. Gives the new text, and whether Enter was pressed. With a nil value it keeps its own text until then.
	input: (label: string, value: string?, options: (Widget & { placeholder: string?, max_len: number? })?) -> (string, boolean),
	--- A menu of entries, each `{ text, action }` or `{ text, { entries } }`. `back` is called when the player leaves it.
	menu: (menu: Widget & { [number]: MenuEntry, title: string?, back: (() -> ())?, back_text: string? }) -> (),
	--- The ready-made settings: fullscreen, each bus's volume, and every action's bindings. As an entry's action it is a submenu.
	settings: (options: Widget?) -> (),
	--- True for one frame, after a press that no widget used. Escape is both "back" and "menu".
	pressed: (press: Press) -> boolean,
	--- What an action's first binding is called on this player's keyboard, such as "Space" or "ZQSD".
	binding: (action: ActionName) -> string,
}

-- @in client
declare window: {
	--- In real pixels.
	read size: vector,
	--- Of one view, in the virtual pixels that the HUD and the UI are measured in.
	read resolution: vector,
	--- Whether it has the keyboard.
	read focused: boolean,
	--- Setting it to true works only within a second of a press or a click.
	fullscreen: boolean,
	--- Leaves the game, and closes the window.
	quit: () -> (),
}

export type Widget = {
	--- A file of `styles/`, or several, of which the later wins. Every key from `width` on is also a key of a style.
	style: (StyleName | { StyleName })?,
	--- Keeps its focus, scrolling and caret when it moves. Without one, it is known by its parent and its line of the script.
	id: (string | number)?,
	--- It and all in it are dimmed, and take no input.
	disabled: boolean?,
	--- It takes the focus as it appears.
	focus: boolean?,
	--- Pixels, a share of its parent's such as "50%", or "auto". Padding and border are within it.
	width: Length?,
	--- Likewise.
	height: Length?,
	--- A limit for a width that is not given in pixels.
	min_width: Length?,
	--- Likewise.
	min_height: Length?,
	--- Likewise.
	max_width: Length?,
	--- Likewise.
	max_height: Length?,
	--- Inside it: one number, x and y, or left, top, right and bottom.
	padding: Sides?,
	--- Outside it.
	margin: Sides?,
	--- Between its children.
	gap: number?,
	--- The way in which its children follow one another. A box is a column.
	direction: ("row" | "column")?,
	--- Whether children that do not fit start another row or column.
	wrap: boolean?,
	--- Where its children are across that way. A column stretches them, and a row centres them.
	align: ("start" | "center" | "end" | "stretch")?,
	--- Where they are along it.
	justify: ("start" | "center" | "end" | "between" | "evenly")?,
	--- Its part of the room that its parent has left over.
	grow: number?,
	--- Puts it at this point of its parent or the view, apart from its siblings.
	anchor: Anchor?,
	--- Moves it, and nothing around it.
	offset: (vector | { number })?,
	--- Whether what is too tall for it scrolls.
	scroll: boolean?,
	--- Like every colour here it may also be "none" or "accent".
	background: UiColor?,
	--- A colour over the background and the image.
	overlay: UiColor?,
	--- The thickness of a line along its edge.
	border: number?,
	--- That line's colour.
	border_color: UiColor?,
	--- The colour of a line over that, which shows the focus.
	ring: UiColor?,
	--- Of its corners.
	radius: number?,
	--- How far a soft shadow reaches around it.
	glow: number?,
	--- That shadow's colour.
	glow_color: UiColor?,
	--- A colour over the whole view, behind it.
	backdrop: UiColor?,
	--- Fills it, in place of the built-in background and border.
	image: Asset?,
	--- Which of the image's frames, from 1.
	frame: number?,
	--- The image's margins that do not stretch, for a nine-slice.
	slice: Sides?,
	--- Magnifies those margins, or a `ui.image`.
	scale: number?,
	--- Multiplies the image.
	tint: UiColor?,
	--- From 0 to 1, for it and all in it.
	opacity: number?,
	--- A font, or up to 8 to try in turn for each letter. This key and those below are inherited.
	font: (Asset | { Asset })?,
	--- Of the text. The built-in lengths follow it.
	size: number?,
	--- Of the text.
	color: UiColor?,
	--- The colour of fills, carets and the focus.
	accent: UiColor?,
	--- Of each line.
	text_align: ("left" | "center" | "right")?,
	--- The thickness of a line around each letter.
	outline: number?,
	--- That line's colour.
	outline_color: UiColor?,
	--- The offset of the text's shadow.
	shadow: (vector | { number })?,
	--- That shadow's colour.
	shadow_color: UiColor?,
}

-- @as client.ui
export type ClientUi = {
	--- Clicks a place, or the widget with this text, which is first scrolled into view. Each of these steps until its result shows.
	click: (target: string | vector) -> (),
	--- Drags a finger from there to a place.
	drag: (target: string | vector, to: vector) -> (),
	--- Presses and releases a `Press`, or a button by its name in `game.toml`. Only the UI hears it: actions come from `client.input`.
	press: (button: string) -> (),
	--- Types into the text input that has the focus.
	type: (text: string) -> (),
	--- Every text of the UI, in the order of its declaration.
	texts: () -> { string },
	--- The text of the widget that has the focus.
	focused: () -> string?,
	--- Where the widget with this text is, or nil.
	find: (text: string) -> { corner: vector, size: vector }?,
	--- Resizes the window, or gives or takes its focus.
	window: (state: { size: vector?, focused: boolean? }) -> (),
}
