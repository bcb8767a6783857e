-- What differs from game to game. These are the widest types that fit any.

export type ComponentName = string
export type ClassName = string
export type SceneName = string
export type EventName = string
export type Asset = string
export type Color = string
export type Component = { [string]: any }
export type Event = { [string]: any }
