//! Parses a recording and replays it. The file may come from anyone, so nothing in it is trusted. Each error is a sentence.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use gaggle_assets::Source;
use gaggle_protocol::{Reader, read_fields};
use gaggle_server::{Arrivals, Join, Leave, PlayerInput, Server, plain_name};
use gaggle_world::builtin::{INPUT, PLAYER};
use gaggle_world::{EntityId, Event, FaultHandler, Field, RandomKey, Value, limits};

use super::versions::load;
use super::*;
use crate::{DISTRUSTED_LIMITS, Game, Plugins};

pub(super) const DAMAGED: &str = "the recording is damaged";

pub struct Recording {
    /// A file cannot hold Rust code, so a program that recorded a game with plugins must set them here again.
    pub plugins: Plugins,
    is_format_1: bool,
    header: Header,
    records: Vec<Record>,
    /// How many bytes at the end could not be read, because the file is cut off or damaged there.
    pub unread_bytes: usize,
}

impl Recording {
    /// A recording that is damaged, or was cut off by a crash, has the ticks up to that point.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let rest = bytes.strip_prefix(MAGIC.as_bytes()).ok_or("this is not a recording of Gaggle's")?;
        let refusal = if rest.len() < FORMAT.len() { DAMAGED } else { "this recording needs a newer Gaggle" };
        let is_format_1 = rest.starts_with(FORMAT_1.as_bytes());
        let mut rest =
            rest.strip_prefix(if is_format_1 { FORMAT_1 } else { FORMAT }.as_bytes()).ok_or(refusal)?;
        let mut parts = std::iter::from_fn(|| {
            let (length, after) = rest.split_first_chunk()?;
            let (part, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            Some((part, std::mem::replace(&mut rest, after)))
        });
        let header = postcard::from_bytes(parts.next().ok_or(DAMAGED)?.0).map_err(|_| DAMAGED)?;
        let mut records = Vec::new();
        let mut unread = None;
        for (part, from_here) in parts {
            match postcard::take_from_bytes(part) {
                Ok((record, [])) => records.push(record),
                _ => {
                    unread = Some(from_here);
                    break;
                }
            }
        }
        // After a loss of power, a file's end may be zeros.
        let unread_bytes =
            unread.unwrap_or(rest).iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        Ok(Self { plugins: Plugins::default(), is_format_1, header, records, unread_bytes })
    }

    /// Makes a server that runs the game as the engine that recorded it did.
    fn server_of(&self, game: &Game) -> Result<Server, String> {
        let mut server = game.server_of_room(&self.header.room).map_err(|mistakes| mistakes.to_string())?;
        if self.is_format_1 {
            server.world.limits = DISTRUSTED_LIMITS;
            server.world.replays_format_1 = true;
        }
        Ok(server)
    }

    /// Whether a file that starts with these bytes is a recording, of any format.
    pub fn is_recording(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC.as_bytes())
    }

    /// The game's folder at the time of recording.
    pub fn folder(&self) -> &str {
        &self.header.folder
    }

    /// The names of all players who joined.
    pub fn players(&self) -> impl Iterator<Item = &str> {
        let ticks = self.records.iter().filter_map(Record::as_tick);
        ticks.flat_map(|tick| &tick.joins).map(|(name, ..)| name.as_str())
    }

    pub fn ticks(&self) -> u64 {
        self.records.iter().filter(|record| matches!(record, Record::Tick(_))).count() as u64
    }
}

/// A server that runs a recording, from its start.
pub struct Playback {
    pub server: Server,
    /// The version that is running, and how many have come before it.
    pub game: Game,
    pub reloads: usize,
    /// The first tick whose world differed from the recording, and the last tick before it that is known to match.
    pub difference: Option<[u64; 2]>,
    /// Possible causes of a difference, a sentence each.
    pub warnings: BTreeSet<String>,
    recording: Arc<Recording>,
    next: usize,
    files: BTreeMap<String, Vec<u8>>,
    folder: Option<Arc<dyn Source>>,
    inputs: Vec<Input>,
    last_match: u64,
}

impl Playback {
    /// `folder` has the game's assets.
    pub fn new(
        recording: Arc<Recording>,
        folder: Option<Arc<dyn Source>>,
        on_error: FaultHandler,
    ) -> Result<Self, String> {
        let Header { engine, key, presets, room, parts, .. } = &recording.header;
        let mut files = BTreeMap::new();
        let Some(Record::Game(version)) = recording.records.first() else { return Err(DAMAGED.into()) };
        let plugins = recording.plugins.clone();
        let mut game = Game { key: RandomKey(*key), plugins, ..load(version, &mut files, &folder)? };
        for (name, bytes) in presets {
            let field = game.project.schema.find_field(name).map_err(|_| DAMAGED)?;
            let values = decode_fields(std::slice::from_ref(game.project.schema.field(field)), bytes)?;
            game.presets.extend(values.into_iter().map(|value| (field, value)));
        }
        let mut server = recording.server_of(&game)?;
        server.rules.on_error = on_error;
        server.sheds_load = false;
        server.open(&truncated(room), parts.clone()).map_err(|_| DAMAGED)?;
        let start = recording
            .records
            .get(1)
            .and_then(|record| if let Record::Start(start) = record { Some(start) } else { None });
        if let Some(start) = start {
            start.update(&game.project.schema, &mut server.surroundings);
        }
        let next = 1 + usize::from(start.is_some());
        server.start();
        let other_engine = (engine != env!("CARGO_PKG_VERSION"))
            .then(|| format!("it was recorded with Gaggle {}", engine.escape_debug()));
        let warnings = other_engine.into_iter().chain(changed_assets_warning(&game, version)).collect();
        Ok(Self {
            server,
            game,
            reloads: 0,
            difference: None,
            warnings,
            recording,
            next,
            files,
            folder,
            inputs: Vec::new(),
            last_match: 0,
        })
    }

    pub fn is_over(&self) -> bool {
        self.next == self.recording.records.len()
    }

    /// Runs the next tick, or the next reload, unless it is over.
    pub fn step(&mut self, now: Duration) -> Result<(), String> {
        let recording = self.recording.clone();
        let mut outside = None;
        if let Some(Record::Outside(record)) = recording.records.get(self.next) {
            record.update(&self.game.project.schema, &mut self.server.surroundings);
            outside = Some(record);
            self.next += 1;
        }
        let Some(record) = recording.records.get(self.next) else { return Ok(()) };
        self.next += 1;
        match record {
            Record::Game(version) => {
                let next = load(version, &mut self.files, &self.folder)?;
                self.game = Game { key: self.game.key, plugins: recording.plugins.clone(), ..next };
                self.warnings.extend(changed_assets_warning(&self.game, version));
                self.server.reload(recording.server_of(&self.game)?);
                self.reloads += 1;
                self.inputs.clear();
            }
            Record::Start(_) | Record::Outside(_) => return Err(DAMAGED.into()),
            Record::Tick(tick) => {
                let arrivals = self.arrivals(tick, outside)?;
                let overruns = self.server.rules.overruns();
                self.server.replay_tick(now, arrivals);
                self.compare(tick, self.server.rules.overruns() != overruns);
            }
        }
        Ok(())
    }

    /// A player's recorded input for a tick in the near future. If there is none, every action is at rest.
    pub fn upcoming_input(&self, player: EntityId, tick: u64) -> Vec<Value> {
        let records = self.recording.records[self.next..]
            .iter()
            .take_while(|record| !matches!(record, Record::Game(_)));
        let ticks = records.filter_map(Record::as_tick);
        let changes =
            ticks.take(tick.saturating_sub(self.server.world.tick) as usize).flat_map(|tick| &tick.inputs);
        let last = self
            .inputs
            .iter()
            .chain(changes.map(|(_, input)| input))
            .filter(|input| input.player == player.0)
            .last();
        let fields = &self.game.project.schema.component(INPUT).fields;
        let values = last.and_then(|input| decode_fields(fields, &input.fields).ok());
        values.unwrap_or_else(|| self.game.project.schema.defaults(INPUT).to_vec())
    }

    fn compare(&mut self, tick: &Tick, has_overrun: bool) {
        let world = &self.server.world;
        if self.difference.is_some() {
            return;
        }
        if has_overrun || tick.has_overrun {
            self.warnings.retain(|warning| !warning.starts_with("a rule"));
            self.warnings.insert(format!(
                "a rule ran out of its budget in tick {}, which can depend on the machine",
                world.tick
            ));
        }
        match tick.hash {
            Some(hash) if hash == short_hash(world) => self.last_match = world.tick,
            Some(_) => self.difference = Some([world.tick, self.last_match]),
            None => {}
        }
    }

    fn arrivals(&mut self, tick: &Tick, outside: Option<&OutsideRecord>) -> Result<Arrivals, String> {
        let world = &self.server.world;
        let schema = &self.game.project.schema;
        if tick.players > world.population() || world.population() + tick.joins.len() > 2 * limits::ENTITIES {
            return Err(self.unknown_player_error());
        }
        self.inputs.resize_with(tick.players, Input::default);
        for (at, input) in &tick.inputs {
            self.inputs.get_mut(*at).ok_or(DAMAGED)?.clone_from(input);
        }
        let player = |id: i64| {
            let is_player = world.slot(EntityId(id)).is_some_and(|slot| world.has(slot, PLAYER));
            is_player.then_some(EntityId(id)).ok_or_else(|| self.unknown_player_error())
        };
        let inputs = self.inputs.iter().map(|input| {
            let fields = if input.fields.is_empty() { &[] } else { &schema.component(INPUT).fields[..] };
            Ok(PlayerInput {
                player: player(input.player)?,
                fields: decode_fields(fields, &input.fields)?,
                lag_ms: input.lag_ms,
            })
        });
        let commands = tick.commands.iter().map(|(name, sender, bytes)| {
            let kind = schema
                .find_event(name)
                .ok()
                .filter(|&kind| schema.event(kind).is_command())
                .ok_or(DAMAGED)?;
            let sender = Some(player(sender.ok_or(DAMAGED)?)?);
            Ok(Event { sender, ..Event::new(kind, decode_fields(schema.event(kind).fields(), bytes)?) })
        });
        let mut arrivals = Arrivals {
            joins: tick
                .joins
                .iter()
                .map(|(name, id, saved, from)| Join {
                    name: plain_name(name),
                    id: truncated(id).into(),
                    saved: saved.as_deref().map(Into::into),
                    from: truncated(from),
                })
                .collect(),
            saved: tick
                .saved
                .iter()
                .map(|(name, entity)| (truncated(name).into(), entity.filter(|&id| id > 0).map(EntityId)))
                .collect(),
            connections: tick
                .connections
                .iter()
                .map(|&(id, is_back)| Ok((player(id)?, is_back)))
                .collect::<Result<_, String>>()?,
            inputs: inputs.collect::<Result<_, String>>()?,
            commands: commands.collect::<Result<_, String>>()?,
            leaves: tick
                .leaves
                .iter()
                .map(|&(id, why)| {
                    Ok((
                        player(id)?,
                        *Leave::ALL.get(usize::from(why)).ok_or("a player leaves for no known reason")?,
                    ))
                })
                .collect::<Result<_, String>>()?,
            is_paused: tick.is_paused,
            surroundings: self.server.surroundings.clone(),
            messages: Vec::new(),
            answers: Vec::new(),
        };
        if let Some(outside) = outside {
            outside.add_events(schema, &mut arrivals, player)?;
        }
        Ok(arrivals)
    }

    fn unknown_player_error(&self) -> String {
        format!("tick {} is of a player whom the replay does not have", self.server.world.tick + 1)
    }
}

/// Truncates text to what a field holds.
fn truncated(text: &str) -> String {
    text.chars().take(limits::DEFAULT_MAX_LEN).collect()
}

pub(super) fn decode_fields(fields: &[Field], bytes: &[u8]) -> Result<Vec<Value>, String> {
    let values = read_fields(&mut Reader(bytes), fields).ok();
    values
        .filter(|values| fields.iter().zip(values).all(|(field, value)| field.holds(value)))
        .ok_or(DAMAGED.into())
}

fn changed_assets_warning(game: &Game, version: &Version) -> Option<String> {
    (hash_of(&game.project) != version.hash)
        .then(|| "the sizes, frames or lengths of the game's art have changed".into())
}
