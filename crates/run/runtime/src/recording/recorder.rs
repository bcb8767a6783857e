//! Records a server's ticks as bytes.

use std::slice;
use std::sync::Arc;

use gaggle_assets::ASSET_FOLDER;
use gaggle_project::SourceFiles;
use gaggle_protocol::write_fields;
use gaggle_server::{Arrivals, Server};
use gaggle_world::builtin::INPUT;
use gaggle_world::{Field, Surroundings, Value};

use super::*;
use crate::Game;

/// How many entities are hashed per tick, on average. A larger world is hashed less often.
const ENTITIES_HASHED_PER_TICK: usize = 500;

pub struct Recorder {
    /// What has been recorded, until it is taken.
    pub bytes: Vec<u8>,
    source_files: Arc<SourceFiles>,
    inputs: Vec<Input>,
    surroundings: Surroundings,
    overruns: u64,
    /// Grows in each tick. The world is hashed once this reaches its size.
    hash_budget: usize,
}

impl Recorder {
    /// Starts recording a server that has not ticked yet. `folder` is where a replay looks for assets, and `parts` are the room's save.
    pub fn new(game: &Game, folder: &str, room: &str, parts: SaveParts) -> Self {
        let schema = &game.project.schema;
        let presets = game.presets.iter().map(|(field, value)| {
            (
                schema.field_name(*field),
                encode_fields(slice::from_ref(schema.field(*field)), slice::from_ref(value)),
            )
        });
        let mut recorder = Self {
            bytes: [MAGIC, FORMAT].concat().into(),
            source_files: Arc::default(),
            inputs: Vec::new(),
            surroundings: Surroundings::default(),
            overruns: 0,
            hash_budget: 0,
        };
        recorder.write(&Header {
            engine: env!("CARGO_PKG_VERSION").into(),
            key: game.key.0,
            presets: presets.collect(),
            folder: folder.into(),
            room: room.into(),
            parts,
        });
        recorder.reload(game);
        recorder
    }

    /// Records that the server has switched to this version of the game.
    pub fn reload(&mut self, Game { project, .. }: &Game) {
        let old = std::mem::replace(&mut self.source_files, project.source_files.clone());
        let gone = old
            .keys()
            .filter(|path| !project.source_files.contains_key(*path))
            .map(|path| (path.clone(), None));
        let changed = project.source_files.iter().filter(|&(path, bytes)| old.get(path) != Some(bytes));
        let files = changed.map(|(path, bytes)| (path.clone(), Some(bytes.to_vec()))).chain(gone).collect();
        let assets = project
            .schema
            .catalog()
            .files()
            .map(|(_, entry)| (format!("{ASSET_FOLDER}/{}", entry.name), entry.kind.is_loaded()));
        let assets = assets.filter(|(path, _)| !project.source_files.contains_key(path)).collect();
        self.write(&Record::Game(Version { hash: hash_of(project), files, assets }));
        self.inputs.clear();
        self.surroundings.game_values = Default::default();
        self.overruns = 0;
    }

    /// Call it once the server has started, and before its first tick.
    pub fn record_start(&mut self, server: &mut Server) {
        let arrivals = Arrivals { surroundings: server.surroundings.clone(), ..Arrivals::default() };
        let outside = OutsideRecord::new(&mut server.world, &arrivals, &mut self.surroundings);
        self.write(&Record::Start(outside));
    }

    /// Call it after each of the server's ticks.
    pub fn record_tick(&mut self, server: &mut Server) {
        let Some(arrivals) = server.arrivals.take() else { return };
        let outside = OutsideRecord::new(&mut server.world, &arrivals, &mut self.surroundings);
        if outside != OutsideRecord::default() {
            self.write(&Record::Outside(outside));
        }
        let world = &server.world;
        let schema = world.schema();
        let inputs = Vec::from_iter(arrivals.inputs.iter().map(|input| Input {
            player: input.player.0,
            fields: encode_fields(&schema.component(INPUT).fields, &input.fields),
            lag_ms: input.lag_ms,
        }));
        let changed = inputs.iter().enumerate().filter(|&(at, input)| self.inputs.get(at) != Some(input));
        let commands = arrivals.commands.iter().map(|command| {
            let declared = schema.event(command.kind);
            (
                declared.name().to_owned(),
                command.sender.map(|id| id.0),
                encode_fields(declared.fields(), &command.fields),
            )
        });
        self.hash_budget += ENTITIES_HASHED_PER_TICK;
        let is_hashed = self.hash_budget >= world.population() + world.out_of_line_bytes() / 256;
        let tick = Tick {
            connections: arrivals.connections.iter().map(|&(player, is_back)| (player.0, is_back)).collect(),
            players: inputs.len(),
            inputs: changed.map(|(at, input)| (at, input.clone())).collect(),
            commands: commands.collect(),
            leaves: arrivals.leaves.iter().map(|&(player, why)| (player.0, why as u8)).collect(),
            is_paused: arrivals.is_paused,
            has_overrun: std::mem::replace(&mut self.overruns, server.rules.overruns())
                != server.rules.overruns(),
            hash: is_hashed.then(|| short_hash(world)),
            joins: arrivals
                .joins
                .into_iter()
                .map(|join| {
                    (join.name, join.id.to_string(), join.saved.map(|save| save.to_string()), join.from)
                })
                .collect(),
            saved: arrivals
                .saved
                .iter()
                .map(|(name, entity)| (name.to_string(), entity.map(|id| id.0)))
                .collect(),
        };
        self.inputs = inputs;
        if is_hashed {
            self.hash_budget = 0;
        }
        self.write(&Record::Tick(tick));
    }

    fn write(&mut self, value: &impl Serialize) {
        let bytes = postcard::to_stdvec(value).expect("a record is plain data");
        self.bytes.extend((bytes.len() as u32).to_le_bytes());
        self.bytes.extend(bytes);
    }
}

pub(super) fn encode_fields(fields: &[Field], values: &[Value]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_fields(&mut bytes, fields, values);
    bytes
}
