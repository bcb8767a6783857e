//! The format of recordings: a game's text files, its random key, and everything that entered each tick.
//!
//! ```text
//! file   = "Gaggle recording 2\n"  header  game  [start]  ([outside] tick | game)*
//! each of those is a postcard value after its length, which is four bytes, little-endian
//! ```
//!
//! A file may end anywhere. It names things as a game's author does, never by the engine's own numbers, and fields' values
//! are as on the wire. Later releases must read it, so a change to any of this needs a new number in the first line.
//!
//! Format 1 has the same layout, without `start` and `outside`. Its engine restored scenes and saves by other rules, kept empty chunks, simulated bodies with
//! rapier, and had no limits on memory and contacts. Its replays do the same: see
//! [`gaggle_world::World::replays_format_1`].

mod outside;
mod playback;
mod recorder;
mod versions;

use std::collections::BTreeMap;

use gaggle_project::Project;
use gaggle_saves::SaveParts;
use outside::OutsideRecord;
pub use playback::{Playback, Recording};
pub use recorder::Recorder;
use serde::{Deserialize, Serialize};

const MAGIC: &str = "Gaggle recording ";
const FORMAT: &str = "2\n";
const FORMAT_1: &str = "1\n";

#[derive(Serialize, Deserialize)]
struct Header {
    /// The version of Gaggle that made it.
    engine: String,
    /// The game's random key.
    key: [u64; 2],
    /// `Resource.field`, and its value.
    presets: Vec<(String, Vec<u8>)>,
    /// The game's folder, where a replay looks for its assets.
    folder: String,
    room: String,
    /// The save that the room was restored from.
    parts: SaveParts,
}

#[derive(Serialize, Deserialize)]
enum Record {
    /// The first version, or a reload.
    Game(Version),
    Tick(Tick),
    /// What the first scene had from outside the room, and what the next tick has.
    Start(OutsideRecord),
    Outside(OutsideRecord),
}

impl Record {
    fn as_tick(&self) -> Option<&Tick> {
        match self {
            Self::Tick(tick) => Some(tick),
            Self::Game(_) | Self::Start(_) | Self::Outside(_) => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Version {
    hash: [u8; 32],
    /// The files that have changed since the last version. `None` is one that was deleted.
    files: BTreeMap<String, Option<Vec<u8>>>,
    /// The other files under `assets/`, and whether each is an image, a font or a sound.
    assets: BTreeMap<String, bool>,
}

/// What entered one tick. Players are named by their entities' ids.
#[derive(Default, Serialize, Deserialize)]
struct Tick {
    /// Each player's name, persistent id, save, and the room that they came from.
    joins: Vec<(String, String, Option<String>, String)>,
    saved: Vec<(String, Option<i64>)>,
    connections: Vec<(i64, bool)>,
    /// How many players gave input. `inputs` holds only those that differ from the tick before, each with its index.
    players: usize,
    inputs: Vec<(usize, Input)>,
    /// Each command's name, sender and encoded fields.
    commands: Vec<(String, Option<i64>, Vec<u8>)>,
    /// Each player who left, with the reason's index in `Leave::ALL`.
    leaves: Vec<(i64, u8)>,
    is_paused: bool,
    has_overrun: bool,
    /// The low bits of the world's hash after the tick.
    hash: Option<[u8; 4]>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    player: i64,
    /// Empty while every action is at rest.
    fields: Vec<u8>,
    lag_ms: u8,
}

/// Hashes a project's text files, and what rules can know about its assets.
fn hash_of(project: &Project) -> [u8; 32] {
    let assets = project.schema.catalog().files().filter(|(_, entry)| entry.kind.is_loaded());
    let assets = Vec::from_iter(assets.map(|(_, entry)| (&entry.name, &entry.kind)));
    let text = Vec::from_iter(project.source_files.iter().map(|(path, bytes)| (path, &bytes[..])));
    blake3::hash(&postcard::to_stdvec(&(text, assets)).expect("they are plain data")).into()
}

fn short_hash(world: &gaggle_world::World) -> [u8; 4] {
    (world.stable_hash() as u32).to_le_bytes()
}
