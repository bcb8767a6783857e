//! Reads the settings in `game.toml`.

use gaggle_assets::Loading;
use gaggle_present::Action;
use gaggle_world::{Budget, ClassId, Limits};
use glam::Vec2;

use crate::classes::find_class;
use crate::document::Node;
use crate::input::read_actions;
use crate::keys::ReadValue;
use crate::keys::settings::{self as keys, MAX_TICK_RATE, TABLES};
use crate::layout::Layout;
use crate::paths::GAME_FILE;
use crate::report::Report;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// It stays the same when the game is renamed or moved. See [`Settings::identity`].
    pub id: Option<String>,
    pub title: String,
    /// The name of the first scene.
    pub scene: String,
    /// [`ClassId::EMPTY`] if the game names none.
    pub player: ClassId,
    /// Ticks a second.
    pub tick_rate: u32,
    pub window_size: [u32; 2],
    /// Whether an export opens with the start screen, and not straight into the game.
    pub start_screen: bool,
    pub loading: Loading,
    /// The width and height of what a player receives, centred on them. Without it, they receive everything.
    pub view: Option<Vec2>,
    /// Snapshots a second, at most the tick rate.
    pub snapshot_rate: u32,
    /// These three are `None` where the server's default holds.
    pub max_players: Option<u32>,
    pub bytes_per_second: Option<u32>,
    pub predicts_all: bool,
    pub input_delay_ms: u32,
    pub grace_ms: Option<u32>,
    /// How long a room goes on with no one in it.
    pub idle_ms: u32,
    /// An `http` or `https` URL with no query and no fragment.
    pub relay: Option<String>,
    /// Whether a guest takes over when the host goes.
    pub migrate: bool,
    /// Whether play always goes through the relay, so that players do not learn each other's addresses.
    pub hide_addresses: bool,
    pub accounts: Option<Accounts>,
    pub budget: Budget,
    pub script_memory_bytes: usize,
    pub limits: Limits,
    /// In the file's order, which is also the order of [`gaggle_world::Schema::actions`].
    pub actions: Vec<Action>,
}

/// What a player's token must say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accounts {
    pub audience: String,
    pub issuer: Option<String>,
    /// Whether players without a token may join too.
    pub has_guests: bool,
}

impl Settings {
    /// The title of a game that names none.
    pub const UNTITLED: &str = keys::UNTITLED;

    /// The name under which the game's saves, its players' settings and its links are stored.
    pub fn identity(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.title)
    }

    /// A setting that is wrong takes its default, so that the other files can still be checked.
    pub(crate) fn read(root: Option<&Node>, layout: &Layout, report: &Report) -> Self {
        let are_keys_known = root.is_some_and(check_keys);
        let table = |name| root?.get(name);
        let game = table(keys::game::TABLE);
        let network = table(keys::network::TABLE);
        let limits = table(keys::limits::TABLE);

        let scenes = || layout.scenes.iter().map(|scene| scene.name.as_str());
        let scene = match (keys::game::SCENE.node(game), &layout.scenes[..]) {
            (named, []) => {
                let name = named.and_then(Node::as_text).unwrap_or("main");
                let message = format!("a game needs a scene: add `scenes/{name}.toml`, which may be empty");
                match named {
                    Some(node) => node.error(&message),
                    None => report.error(GAME_FILE, &message),
                }
                None
            }
            (Some(node), _) => node.pick("scene", scenes().zip(scenes())),
            (None, [only]) => Some(only.name.as_str()),
            (None, [first, ..]) => {
                if are_keys_known {
                    let advice = format!("add a line such as `scene = \"{}\"` under `[game]`", first.name);
                    report.error(GAME_FILE, format_args!("which scene comes first? {advice}"));
                }
                None
            }
        };

        // After a wrong tick rate, the highest one keeps the snapshot rate from being reported too.
        let tick_rate = keys::game::TICK_RATE.try_read(game).unwrap_or(MAX_TICK_RATE);
        let player = keys::game::PLAYER.node(game).and_then(|node| find_class(node, &layout.classes));
        let snapshot_rate =
            keys::network::SNAPSHOT_RATE.node(network).and_then(|node| snapshot_rate(node, tick_rate));
        Self {
            id: keys::game::ID.node(game).and_then(id),
            title: keys::game::TITLE.read(game),
            scene: scene.unwrap_or_default().to_owned(),
            player: player.unwrap_or(ClassId::EMPTY),
            tick_rate,
            window_size: keys::window::SIZE.read(table(keys::window::TABLE)),
            start_screen: keys::window::START_SCREEN.read(table(keys::window::TABLE)),
            loading: keys::assets::LOADING.read(table(keys::assets::TABLE)),
            view: keys::network::VIEW.read(network).map(Vec2::from),
            snapshot_rate: snapshot_rate.unwrap_or(tick_rate),
            max_players: keys::network::MAX_PLAYERS.read(network),
            bytes_per_second: keys::network::BYTES_PER_SECOND.read(network),
            predicts_all: keys::network::PREDICT.read(network),
            input_delay_ms: keys::network::INPUT_DELAY_MS.read(network),
            grace_ms: keys::network::GRACE_MS.read(network),
            idle_ms: keys::network::IDLE_MS.read(network),
            relay: keys::network::RELAY.node(network).and_then(relay),
            migrate: keys::network::MIGRATE.read(network),
            hide_addresses: keys::network::HIDE_ADDRESSES.read(network),
            accounts: table(keys::accounts::TABLE).and_then(accounts),
            budget: Budget { steps: keys::limits::STEPS.read(limits).into() },
            script_memory_bytes: (keys::limits::SCRIPT_MEMORY_MIB.read(limits) as usize) << 20,
            limits: Limits {
                memory_bytes: (keys::limits::MEMORY_MIB.read(limits) as usize).saturating_mul(1 << 20),
                contacts: keys::limits::CONTACTS.read(limits),
            },
            actions: table(keys::input::TABLE).map(read_actions).unwrap_or_default(),
        }
    }
}

/// Whether every key is known, and in its place.
fn check_keys(root: &Node) -> bool {
    let other_tables = [keys::input::TABLE, keys::physics::TABLE, keys::buses::TABLE, keys::http::TABLE];
    let table_names = Vec::from_iter(TABLES.iter().map(|&(name, _)| name).chain(other_tables));
    let mut are_known = true;
    for &(name, valid) in TABLES {
        are_known &= root.get(name).is_none_or(|table| check_table(table, valid));
    }
    check_table(root, &table_names) && are_known
}

fn check_table(table: &Node, valid: &[&str]) -> bool {
    let Some(entries) = table.table() else { return false };
    let mut are_known = true;
    for entry in entries.iter().filter(|entry| !valid.contains(&entry.key())) {
        report_wrong_key(entry, valid);
        are_known = false;
    }
    are_known
}

fn report_wrong_key(entry: &Node, valid: &[&str]) {
    match TABLES.iter().find(|(_, keys)| keys.contains(&entry.key())) {
        Some((section, _)) => entry.key_error(format_args!("`{}` belongs under `[{section}]`", entry.key())),
        None => entry.unknown_key(valid),
    }
}

fn id(node: &Node) -> Option<String> {
    match node.text()? {
        id if id.trim().is_empty() => node.refuse("must not be empty: the game's saves are filed under it"),
        id => Some(id.to_owned()),
    }
}

/// Checks only the URL's outline, since a full parser would add much to a browser's download.
fn relay(node: &Node) -> Option<String> {
    let url = node.text()?;
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://")).unwrap_or_default();
    let authority = rest.split('/').next().unwrap_or_default();
    // The colons of an IPv6 address are inside brackets.
    let (host, port) =
        authority.rsplit_once(':').filter(|_| !authority.ends_with(']')).unwrap_or((authority, "80"));
    let is_plain_host = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._[:]".contains(&byte));
    if rest.contains(['?', '#']) {
        node.refuse("must have no `?` or `#`: give the URL that `gaggle relay` prints, and not an invitation")
    } else if host.is_empty()
        || !is_plain_host
        || port.parse::<u16>().is_err()
        || !rest.bytes().all(|byte| byte.is_ascii_graphic())
    {
        node.expected("an http or https URL, such as \"https://relay.example.com\"")
    } else {
        Some(url.to_owned())
    }
}

fn accounts(table: &Node) -> Option<Accounts> {
    table.table()?;
    let audience = keys::accounts::AUDIENCE
        .node(table)
        .or_else(|| table.refuse("needs an `audience`: the `aud` of the tokens that are for this game"))?;
    Some(Accounts {
        audience: audience.text()?.to_owned(),
        issuer: keys::accounts::ISSUER.read(table),
        has_guests: keys::accounts::GUESTS.read(table),
    })
}

fn snapshot_rate(node: &Node, tick_rate: u32) -> Option<u32> {
    match keys::network::SNAPSHOT_RATE.kind.read(node)? {
        rate if rate <= tick_rate => Some(rate),
        _ => node.expected(format_args!("at most the tick rate of {tick_rate}")),
    }
}
