//! The keys of `game.toml`, with a module for each of its tables.

use gaggle_assets::Loading;
use gaggle_physics::MAX_LAYERS;
use gaggle_world::builtin::MAX_SPEED;
use gaggle_world::{Budget, Limits};

use super::kinds::*;
use super::spec::{KeySpec, NameList};

pub(crate) const MAX_TICK_RATE: u32 = 240;
pub(crate) const UNTITLED: &str = "Gaggle";

/// Declares the tables of plain settings. Each module is named after its table.
macro_rules! tables {
    ($(mod $table:ident { $($keys:tt)* })*) => {
        $(
            pub mod $table {
                use super::*;

                pub const TABLE: &str = stringify!($table);

                keys! { $($keys)* }
            }
        )*

        /// Each table of plain settings, with the names of its keys.
        pub(crate) const TABLES: &[(&str, &[&str])] = &[$(($table::TABLE, $table::NAMES)),*];

        /// Describes a table's keys. It is empty for a table whose keys the author chooses, or an unknown one.
        pub fn specs_of(table: &str) -> Vec<KeySpec> {
            match table {
                $($table::TABLE => $table::specs(),)*
                physics::TABLE => physics::specs(),
                _ => Vec::new(),
            }
        }
    };
}

tables! {
    mod game {
        ID = "id": Text;
        TITLE = "title": Text, default UNTITLED.to_owned();
        SCENE = "scene": Name(NameList::Scenes);
        PLAYER = "player": Name(NameList::Classes);
        TICK_RATE = "tick_rate": Integer(1, MAX_TICK_RATE), default 60;
    }
    mod window {
        SIZE = "size": Pair<Integer>("[width, height]", Integer(1, 8192)), default [1280, 720];
        /// Without it, an export opens straight into the game, alone.
        START_SCREEN = "start_screen": Flag, default true;
    }
    mod assets {
        LOADING = "loading": Choice<Loading>("way of loading", &Loading::NAMED), default Loading::default();
    }
    mod network {
        VIEW = "view": Pair<Positive>("[width, height]", Positive);
        /// At most the tick rate, which is also its default.
        SNAPSHOT_RATE = "snapshot_rate": Integer(1, MAX_TICK_RATE);
        MAX_PLAYERS = "max_players": Integer(1, 10_000);
        BYTES_PER_SECOND = "bytes_per_second": Integer(2000, u32::MAX);
        /// Whether each client predicts every entity in view, and not only its own.
        PREDICT = "predict": Choice<bool>("way of predicting", &[("own", false), ("all", true)]), default false;
        /// How much of the round trip is hidden by delaying a player's input, instead of by prediction.
        INPUT_DELAY_MS = "input_delay_ms": Integer(0, 500), default 0;
        GRACE_MS = "grace_ms": Integer(0, 3_600_000);
        IDLE_MS = "idle_ms": Integer(0, u32::MAX), default 60_000;
        /// The URL of the relay through which players host and join.
        RELAY = "relay": Text;
        /// Whether a guest takes over when the host goes.
        MIGRATE = "migrate": Flag, default false;
        /// Whether play always goes through the relay, so that players do not learn each other's addresses.
        HIDE_ADDRESSES = "hide_addresses": Flag, default false;
    }
    mod saves {
        NAME = "name": Text;
        SCENES = "scenes": Flag;
        INTERVAL_MS = "interval_ms": Integer(100, 600_000),
            default gaggle_saves::SaveSettings::default().interval.as_millis() as u32;
    }
    mod accounts {
        AUDIENCE = "audience": Text;
        ISSUER = "issuer": Text;
        GUESTS = "guests": Flag, default false;
    }
    mod limits {
        STEPS = "steps": Integer(1, u32::MAX), default Budget::default().steps as u32;
        SCRIPT_MEMORY_MIB = "script_memory_mib": Integer(1, 2048), default 256;
        MEMORY_MIB = "memory_mib": Integer(1, 65_536), default (Limits::default().memory_bytes >> 20) as u32;
        CONTACTS = "contacts": Integer(1000, 100_000_000), default Limits::default().contacts;
    }
}

pub mod http {
    pub const TABLE: &str = "http";
    /// A list of the hosts that requests may go to.
    pub const HOSTS: &str = "hosts";
    /// A table from each secret's name to the host that it may be sent to.
    pub const SECRETS: &str = "secrets";
}

/// Its keys are the game's actions.
pub mod input {
    pub const TABLE: &str = "input";
}

pub mod physics {
    use super::*;

    pub const TABLE: &str = "physics";

    keys! {
        GRAVITY = "gravity": Pair<Number>("[x, y]", Number(-MAX_SPEED as f32, MAX_SPEED as f32));
        LAYERS = "layers": List<Text>(Text, 0, MAX_LAYERS);
    }
}

/// The keys of each table in `[buses]`.
pub mod buses {
    use gaggle_present::NodeParam;

    use super::*;

    pub const TABLE: &str = "buses";

    keys! {
        TITLE = "title": Text;
        VOLUME = "volume": Number(0.0, NodeParam::MAX_VOLUME), default 1.0;
        INTO = "into": Name(NameList::Buses);
        GRAPH = "graph": Name(NameList::AudioGraphs);
    }
}
