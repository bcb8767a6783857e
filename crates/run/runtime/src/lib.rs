//! Turns a project into a server or a client. This is the one place where the engine's parts are wired together.

mod asset_preview;
mod engine_version;
mod headless;
mod plugins;
mod recording;
mod reload;

use std::sync::Arc;
use std::time::Duration;

pub use asset_preview::{AssetPreview, PreviewLayout};
pub use engine_version::EngineVersion;
use gaggle_assets::Source;
use gaggle_client::{Client, SmoothDisplay};
use gaggle_project::{Diagnostic, Diagnostics, Project};
use gaggle_protocol::Identity;
use gaggle_script::{LoadError, Options, Scripts};
use gaggle_server::{Server, ServerSettings};
use gaggle_world::builtin::{CAMERA_SIZE, HUB};
use gaggle_world::{FieldId, Limits, RandomKey, RandomKeys, Role, Rules, Scene, Slot, Value, World};
use glam::UVec2;
pub use plugins::{PluginResult, Plugins};
pub use recording::{Playback, Recorder, Recording};

/// The highest limits that an untrusted game may set.
const DISTRUSTED_LIMITS: Limits = Limits { memory_bytes: 2 << 30, contacts: 2_000_000 };

/// A loaded game, from which any number of servers and clients can be made, on any thread.
#[derive(Clone)]
pub struct Game {
    pub project: Project,
    pub scripts: Scripts,
    /// Every random key is derived from this one, which comes from the system unless a seed is set.
    pub key: RandomKey,
    /// Values that resources start with, in place of their defaults.
    pub presets: Vec<(FieldId, Value)>,
    pub plugins: Plugins,
    /// See [`Game::distrusted`]. Such a game gets no HTTP.
    pub is_distrusted: bool,
}

impl Game {
    pub fn load(source: Arc<dyn Source>) -> Result<Self, Diagnostics> {
        Project::load(source).map(Self::of)
    }

    /// Loads a game in the compiled form that a server or an export hands out.
    pub fn load_compiled(source: Arc<dyn Source>) -> Result<Self, Diagnostics> {
        Project::load_compiled(source).map(Self::of)
    }

    pub fn of(project: Project) -> Self {
        let budget = project.settings.budget;
        let memory_bytes = project.settings.script_memory_bytes;
        let scripts = Scripts {
            schema: project.schema.clone(),
            sources: project
                .scripts
                .iter()
                .map(|script| (script.path.clone(), script.text.clone()))
                .collect(),
            data: project.data.as_slice().into(),
            client_data: project
                .data
                .iter()
                .filter(|(name, _)| !project.server_tables.contains(name))
                .cloned()
                .collect(),
            options: Options { budget, memory_bytes, ..Options::default() },
        };
        let key = RandomKey([(); 2].map(|()| getrandom::u64().expect("the system gives random numbers")));
        Self { project, scripts, key, presets: Vec::new(), plugins: Plugins::default(), is_distrusted: false }
    }

    /// Caps the CPU time and the memory of a game from an untrusted source, whatever its own settings say.
    pub fn distrusted(mut self) -> Self {
        const MAX_STEPS: i64 = 25_000_000;
        const MAX_MEMORY: usize = 512 << 20;
        self.is_distrusted = true;
        let options = &mut self.scripts.options;
        options.budget.steps = options.budget.steps.min(MAX_STEPS);
        options.memory_bytes = options.memory_bytes.min(MAX_MEMORY);
        let limits = &mut self.project.settings.limits;
        limits.memory_bytes = limits.memory_bytes.min(DISTRUSTED_LIMITS.memory_bytes);
        limits.contacts = limits.contacts.min(DISTRUSTED_LIMITS.contacts);
        self
    }

    pub fn with_seed(self, seed: u64) -> Self {
        Self { key: RandomKey::from_seed(seed), ..self }
    }

    /// Has `plugin` add rules or replace layers in every server of this game before it starts: in each room, and again
    /// after each hot reload. Ids can change in a reload, so it should look names up in the server's own schema. An error
    /// keeps the game from starting, or the new version from loading.
    pub fn with_server_plugin(
        mut self,
        plugin: impl Fn(&mut Server) -> PluginResult + Send + Sync + 'static,
    ) -> Self {
        self.plugins.server.push(Arc::new(plugin));
        self
    }

    /// Like [`Game::with_server_plugin`], for every client that this program makes from the game.
    pub fn with_client_plugin(
        mut self,
        plugin: impl Fn(&mut Client) -> PluginResult + Send + Sync + 'static,
    ) -> Self {
        self.plugins.client.push(Arc::new(plugin));
        self
    }

    /// The game with the random key of the room that opens after `number` others, so that each room draws its own numbers.
    pub fn for_room(&self, number: u64) -> Self {
        Self {
            key: if number == 0 { self.key } else { self.key.derive(&number.to_string()) },
            ..self.clone()
        }
    }

    /// A server that has not started, so its layers and rules can still be changed.
    pub fn server(&self) -> Result<Server, Diagnostics> {
        plugins::apply(&self.plugins.server, self.plain_server(false)?)
    }

    /// Whether the game has a hub, which is so if it has any script in `hub/`.
    pub fn has_hub(&self) -> bool {
        self.scripts.has_hub()
    }

    /// Like [`Game::server`], but the hub gets an empty scene, only its own scripts, and no plugins.
    pub fn server_of_room(&self, room: &str) -> Result<Server, Diagnostics> {
        if room == HUB { self.plain_server(true) } else { self.server() }
    }

    /// Fails unless the scripts of the rooms and of the hub load.
    pub fn check_servers(&self) -> Result<(), Diagnostics> {
        self.server()?;
        self.check_hub()
    }

    pub fn check_hub(&self) -> Result<(), Diagnostics> {
        if self.has_hub() { self.plain_server(true).map(drop) } else { Ok(()) }
    }

    fn plain_server(&self, is_hub: bool) -> Result<Server, Diagnostics> {
        let game = &self.project.settings;
        let mut world = self.empty_world(Role::Server);
        world.outside.is_hub = is_hub;
        world.outside.has_hub = self.has_hub();
        world.outside.player_class = Some(game.player);
        let (mut world, rules) = self.with_rules(world, RandomKeys::derived_from(self.key))?;
        for (field, value) in &self.presets {
            world.store(Slot::RESOURCES, *field, value.clone());
        }
        let scene = if is_hub { Scene::empty("") } else { self.project.first_scene().clone() };
        let mut settings = ServerSettings::new(scene, game.player);
        settings.scene.resources.retain(|(field, _)| self.presets.iter().all(|(preset, _)| preset != field));
        settings.presets = self.presets.iter().map(|&(field, _)| field).collect();
        settings.view = game.view;
        settings.snapshot_rate = game.snapshot_rate;
        if let Some(max_players) = game.max_players {
            settings.max_players = max_players as usize;
        }
        if let Some(bytes_per_second) = game.bytes_per_second {
            settings.bytes_per_second = bytes_per_second as usize;
        }
        if let Some(grace_ms) = game.grace_ms {
            settings.grace = Duration::from_millis(grace_ms.into());
        }
        if self.scripts.uses_lag_compensation() {
            world.enable_position_history();
        }
        Ok(Server::new(world, rules, settings))
    }

    pub fn client(&self, identity: impl Into<Identity>) -> Result<Client, Diagnostics> {
        let identity = identity.into();
        let private = self.key.derive("client").derive(&identity.name);
        let (world, rules) =
            self.with_rules(self.empty_world(Role::Client), RandomKeys { private, ..RandomKeys::default() })?;
        let mut client = Client::new(world, rules, identity);
        client.input_delay = Duration::from_millis(self.project.settings.input_delay_ms.into());
        let resolution = UVec2::from(self.project.settings.window_size);
        client.layers.display = Box::new(SmoothDisplay::new(resolution.as_vec2()));
        client.world.store(Slot::RESOURCES, CAMERA_SIZE, resolution.as_vec2().into());
        client.set_up_ui(resolution, &self.project.settings.actions);
        let buses = self.project.audio_setup().into_iter().flat_map(|setup| &setup.buses);
        client.with_ui(|ui| ui.volumes = buses.map(|bus| (bus.title.clone(), 1.0)).collect());
        plugins::apply(&self.plugins.client, client)
    }

    /// A client that runs no scripts.
    pub fn bot(&self, identity: impl Into<Identity>) -> Client {
        Client::new(self.empty_world(Role::Client), Rules::default(), identity)
    }

    fn empty_world(&self, role: Role) -> World {
        World::new(self.project.schema.clone(), role, self.project.settings.tick_rate)
    }

    fn with_rules(&self, mut world: World, keys: RandomKeys) -> Result<(World, Rules), Diagnostics> {
        let role = world.role();
        let mut rules = Rules::default();
        world.keys = keys;
        rules.budget = self.scripts.options.budget;
        world.limits = self.project.settings.limits;
        rules.extend(gaggle_physics::first_systems(role));
        rules.extend(gaggle_behaviour::before_scripts(role));
        rules.extend(self.scripts.rules(&world).map_err(|error| self.diagnose(&error))?);
        rules.add(gaggle_behaviour::before_physics());
        rules.extend(gaggle_physics::systems(role));
        rules.extend(gaggle_behaviour::after_scripts(role));
        if role == Role::Client {
            rules.extend(gaggle_physics::client_body_systems());
            // The server places the children of bodies after they have moved, too.
            rules.add(gaggle_behaviour::before_physics());
        }
        rules.register_hooks(&mut world);
        Ok((world, rules))
    }

    /// Shows a script's error with its line.
    pub fn diagnose(&self, error: &LoadError) -> Diagnostics {
        let place = error.place.as_deref().unwrap_or_default();
        let (path, line) = place.rsplit_once(':').unwrap_or((place, ""));
        let text = self.scripts.sources.get(path).map_or("", String::as_str);
        Diagnostic::at_line(path, text, line.parse().unwrap_or(1), None, &error.message).into()
    }
}
