-- What differs from game to game. These are the widest types that fit any; `gaggle check` makes a game's own.
--
-- In the other files, `-- @in FOLDERS` marks what only those folders may use, and `-- @as NAME` says what the reference
-- calls a value of the next type.

export type ComponentName = string
export type ClassName = string
export type SceneName = string
export type EventName = string
export type ActionName = string
export type Asset = string
export type SoundName = string
export type TagName = string
export type MaterialName = string
export type EffectName = string
export type ParticlesName = string
export type LayerName = string
export type StyleName = string
export type GraphName = string
export type BusName = string
export type Color = string
export type UiColor = string
export type Component = { [string]: any }
export type Event = { [string]: any }
