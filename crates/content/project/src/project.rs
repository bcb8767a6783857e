//! A whole game, and the order in which its files are read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use gaggle_assets::{ASSET_FOLDER, AssetFiles, CATALOG_FILE, MAX_FILE_BYTES, Source, survey};
use gaggle_catalog::{AssetDependency, Catalog};
use gaggle_present::AudioSetup;
use gaggle_world::{Constant, FieldId, GameNames, NameKind, Scene, Schema, Value};

use crate::assignment::parse_assignment;
use crate::classes::read_classes;
use crate::components::ComponentReader;
use crate::data::read_table;
use crate::dependencies::{self, Dependency};
use crate::document::Node;
use crate::http::read_http;
use crate::input::kind_of;
use crate::keys;
use crate::layout::{Layout, NamedFile};
use crate::looks::{VisualsReader, effect_names};
use crate::paths::{GAME_FILE, MIGRATIONS_FILE, SCHEMA_FILE};
use crate::report::Report;
use crate::saves::{crosses_rooms, read_saves};
use crate::scenes::{overlaid_classes, read_preload, read_scene};
use crate::schema::{Types, read_schema};
use crate::secrets::Secrets;
use crate::sheets::read_sheets;
use crate::source_files::{RetainingSource, SourceFiles};
use crate::text::{ScriptFile, read_text};
use crate::values::ValueReader;
use crate::{Diagnostics, Settings, physics, redact, sound, styles};

#[derive(Clone)]
pub struct Project {
    pub settings: Settings,
    /// It includes the catalog, the classes and the scenes. Those two are sorted by name.
    pub schema: Arc<Schema>,
    /// The images, fonts and sounds of each scene.
    pub wanted: Arc<BTreeMap<String, Vec<AssetDependency>>>,
    /// The data tables, sorted by name. Each is a [`Constant::Table`].
    pub data: Vec<(String, Constant)>,
    /// The names of the data tables that only the server's scripts read. Players do not get them.
    pub server_tables: BTreeSet<String>,
    /// Sorted by path.
    pub scripts: Vec<ScriptFile>,
    pub warnings: Diagnostics,
    pub source: Arc<dyn Source>,
    /// The files that the game was loaded from. It is empty for a compiled game.
    pub source_files: Arc<SourceFiles>,
    /// What [`Source::stamp`] said of each file under `assets/`, by its name.
    pub stamps: Arc<BTreeMap<String, u64>>,
    /// The path and the text of each TOML file and shader as players get it, made from the very values that were loaded.
    pub(crate) public_toml: Arc<[(String, String)]>,
}

impl Project {
    /// Reads everything but the assets' pixels. A failure has all the errors, and the warnings too.
    pub fn load(source: Arc<dyn Source>) -> Result<Self, Diagnostics> {
        Self::load_after(source, None)
    }

    /// Like [`Project::load`], but reuses an earlier version's catalog if no asset has changed.
    pub fn load_after(source: Arc<dyn Source>, earlier: Option<&Self>) -> Result<Self, Diagnostics> {
        let retaining = Arc::new(RetainingSource::new(source.clone()));
        let mut stamps = BTreeMap::new();
        let project = Self::load_with(retaining.clone(), |source, layout, report| {
            let classes = Vec::from_iter(layout.classes.iter().map(|class| class.name.as_str()));
            stamps = stamps_of(layout.assets.iter().map(String::as_str), |path| source.stamp(path));
            let has_classes = |earlier: &Self| {
                earlier.schema.classes().iter().skip(1).map(|class| &*class.name).eq(classes.iter().copied())
            };
            if let Some(earlier) = earlier.filter(|earlier| *earlier.stamps == stamps && has_classes(earlier))
            {
                let maps = earlier.source_files.iter().filter(|(path, _)| path.starts_with(ASSET_FOLDER));
                retaining
                    .with_kept(|kept| kept.extend(maps.map(|(path, bytes)| (path.clone(), bytes.clone()))));
                return Some(Catalog::clone(earlier.schema.catalog()));
            }
            let mut catalog = survey(&AssetFiles::of_game(source.clone()), &layout.assets, &classes);
            read_sheets(&**source, &mut catalog, report);
            Some(catalog)
        })?;
        Ok(Self {
            source,
            source_files: retaining.with_kept(std::mem::take).into(),
            stamps: stamps.into(),
            ..project
        })
    }

    /// Sets the assets' stamps for a compiled game, whose manifest says when they change.
    pub fn stamp_with(&mut self, stamp: impl Fn(&str) -> u64) {
        self.stamps = stamps_of(self.schema.catalog().files().map(|(_, entry)| &*entry.name), stamp).into();
    }

    /// Whether an asset's number means the same file, unchanged, in another version of the game.
    pub fn has_same_asset(&self, other: &Self, asset: u32) -> bool {
        let name = self.schema.catalog().name(asset);
        name == other.schema.catalog().name(asset) && self.stamps.get(name) == other.stamps.get(name)
    }

    /// Loads the output of [`Project::bundle`] or [`Project::whole`]. It has a catalog, so no asset is read.
    pub fn load_compiled(source: Arc<dyn Source>) -> Result<Self, Diagnostics> {
        Self::load_with(source, |source, _, report| {
            let catalog = Catalog::from_bytes(&report.check(source.read(CATALOG_FILE, MAX_FILE_BYTES))?);
            if catalog.is_none() {
                report.error(CATALOG_FILE, "the catalog of the game's assets is damaged");
            }
            catalog
        })
    }

    fn load_with(
        source: Arc<dyn Source>,
        catalog: impl FnOnce(&Arc<dyn Source>, &Layout, &Report) -> Option<Catalog>,
    ) -> Result<Self, Diagnostics> {
        let report = Report::default();
        let project = Layout::scan(&*source, &report).and_then(|layout| {
            Some(Self::read(catalog(&source, &layout, &report)?.into(), source, &layout, &report))
        });
        match project {
            Some(project) if !report.has_errors() => Ok(Self { warnings: report.finish(), ..project }),
            _ => Err(report.finish()),
        }
    }

    pub fn first_scene(&self) -> &Scene {
        self.schema.find_scene(&self.settings.scene).expect("the settings name one of the scenes")
    }

    /// `None` for a game that has neither a sound file nor an audio graph.
    pub fn audio_setup(&self) -> Option<&AudioSetup> {
        let has_files =
            || self.schema.catalog().files().any(|(asset, _)| self.schema.catalog().sound(asset).is_some());
        self.schema.attached::<AudioSetup>().filter(|setup| !setup.graphs.is_empty() || has_files())
    }

    /// Reads `Resource.field=value`. The value is TOML, or bare text for a string, a choice or a colour.
    /// An error is one sentence.
    pub fn parse_setting(&self, text: &str) -> Result<(FieldId, Value), String> {
        parse_assignment(&self.schema, text)
    }

    /// Reads as much of the game as its errors allow. Each kind of file comes after those whose names it uses.
    fn read(catalog: Arc<Catalog>, source: Arc<dyn Source>, layout: &Layout, report: &Report) -> Self {
        let load = |path: &str| Node::load(&*source, path, report);

        let mut public_toml = Vec::new();
        let mut publish = |path: &str, text: Option<String>| {
            public_toml.extend(text.map(|text| (path.to_owned(), text)));
        };

        let game = load(GAME_FILE);
        let settings = Settings::read(game.as_ref(), layout, report);
        publish(GAME_FILE, game.as_ref().map(redact::settings));
        let is_player_in_doubt = report.has_errors();

        let tables: Vec<_> = layout.data.iter().map(|file| (file.name.as_str(), load(&file.path))).collect();
        let data = Vec::from_iter(tables.iter().filter_map(read_table));

        let physics_table = game.as_ref().and_then(|game| game.get(keys::settings::physics::TABLE));
        let bus_table = game.as_ref().and_then(|game| game.get(keys::settings::buses::TABLE));
        let names = |files: &[NamedFile]| Vec::from_iter(files.iter().map(|file| file.name.clone()));
        let names_by_kind = [
            (NameKind::Material, names(&layout.materials)),
            (NameKind::Effect, effect_names(&layout.effects)),
            (NameKind::Particles, names(&layout.particles)),
            (NameKind::Style, names(&layout.styles)),
            (NameKind::AudioGraph, names(&layout.audio)),
            (NameKind::Bus, sound::bus_names(bus_table)),
            (NameKind::CollisionLayer, physics::layer_names(physics_table)),
        ];
        let actions = settings.actions.iter().map(|action| (action.name.clone(), kind_of(action))).collect();
        let game_names =
            GameNames { actions, names_by_kind: names_by_kind.into(), predicts_all: settings.predicts_all };
        let mut schema = Schema::new(catalog.clone(), game_names);
        let mut values = ValueReader::new(catalog.clone());
        physics::read_physics(physics_table, &mut schema, &mut values);
        let mut load_public = |files: &[NamedFile]| {
            let roots = Vec::from_iter(files.iter().map(|file| load(&file.path)));
            for (file, root) in files.iter().zip(&roots) {
                publish(&file.path, root.as_ref().map(redact::whole));
            }
            roots
        };
        styles::read_styles(&layout.styles, &load_public(&layout.styles), &mut schema, &mut values);
        sound::read_audio_setup(bus_table, &load_public(&layout.audio), report, &mut schema, &mut values);

        let mut public_schema = String::new();
        if layout.has_schema {
            let types = Types::new(&schema, &layout.classes, &tables);
            match load(SCHEMA_FILE) {
                Some(root) => {
                    read_schema(&root, &mut schema, types, &mut values);
                    public_schema = redact::schema(&root, &schema);
                    publish(SCHEMA_FILE, Some(public_schema.clone()));
                }
                None => values.broken.is_whole_schema = true,
            }
        }

        let scripts = Vec::from_iter(layout.scripts.iter().filter_map(|path| {
            Some(ScriptFile { path: path.clone(), text: read_text(&*source, path, report)? })
        }));
        let migrations = layout.has_migrations.then(|| load(MIGRATIONS_FILE)).flatten();
        schema.attach(read_saves(
            game.as_ref().and_then(|game| game.get(keys::settings::saves::TABLE)),
            migrations.as_ref(),
            settings.player,
            crosses_rooms(&schema, &scripts),
        ));
        schema.attach(Arc::new(read_http(
            game.as_ref().and_then(|game| game.get(keys::settings::http::TABLE)),
        )));

        let mut reader = VisualsReader {
            source: &*source,
            report,
            schema: &schema,
            values: &mut values,
            public: Vec::new(),
        };
        let looks = reader.read(layout);
        for (path, text) in reader.public {
            publish(&path, Some(text));
        }
        schema.attach(looks);

        let mut reader = ComponentReader { schema: &schema, values: &mut values };
        let roots: Vec<_> = layout.classes.iter().map(|file| load(&file.path)).collect();
        let may_be_player = |class| is_player_in_doubt || class == settings.player;
        let mut classes = read_classes(&layout.classes, &roots, may_be_player, &mut reader);
        let scenes = Vec::from_iter(layout.scenes.iter().filter_map(|file| Some((file, load(&file.path)?))));

        let overlaid = scenes.iter().flat_map(|(_, root)| overlaid_classes(root)).collect();
        let secrets = Secrets::of(&schema, &classes, &data, &scripts, &overlaid);
        for (file, (name, root)) in layout.data.iter().zip(&tables) {
            if !secrets.tables.contains(*name) {
                publish(&file.path, root.as_ref().map(redact::whole));
            } else if let Some(&are_keys_seen) = secrets.keyed_tables.get(*name) {
                publish(
                    &file.path,
                    root.as_ref().map(|root| redact::keys(root, are_keys_seen, &public_schema)),
                );
            }
        }
        for (at, (file, root)) in layout.classes.iter().zip(&roots).enumerate() {
            let is_secret = secrets.hides_file_of(&classes[at]);
            publish(&file.path, root.as_ref().map(|root| redact::class(root, &schema, is_secret)));
            classes[at].is_secret = secrets.hides_values_of(&classes, &classes[at]);
        }
        for class in classes {
            schema.add_class(class);
        }

        let sounds = dependencies::sounds_in_scripts(&scripts, &schema);
        let mut wanted = catalog.scenes.clone();
        for (file, root) in scenes {
            let mut reader = ComponentReader { schema: &schema, values: &mut values };
            let scene = read_scene(&file.name, &root, &layout.classes, &mut reader);
            // Only overlays are sent as files. The server replicates the content of every other scene.
            publish(&file.path, Some(scene.overlay.map(|_| redact::whole(&root)).unwrap_or_default()));
            if scene.overlay.is_some() && file.name == settings.scene {
                report.error(
                    GAME_FILE,
                    format_args!("the first scene cannot be `{}`, which is an overlay", file.name),
                );
            }
            let mut more = vec![Dependency::Class(settings.player)];
            more.extend(styles::assets(&schema).into_iter().map(Dependency::Asset));
            more.extend(read_preload(&root, &layout.classes, &mut reader));
            more.extend(&sounds);
            wanted
                .entry(file.name.clone())
                .or_insert_with(|| dependencies::scene_assets(&schema, &scene, &more));
            schema.add_scene(scene);
        }

        let schema = Arc::new(schema);
        let warnings = Diagnostics::default();
        Self {
            settings,
            schema,
            wanted: wanted.into(),
            data,
            server_tables: secrets.tables,
            scripts,
            warnings,
            source,
            source_files: Arc::default(),
            stamps: Arc::default(),
            public_toml: public_toml.into(),
        }
    }
}

fn stamps_of<'a>(
    assets: impl Iterator<Item = &'a str>,
    stamp: impl Fn(&str) -> u64,
) -> BTreeMap<String, u64> {
    assets.map(|name| (name.to_owned(), stamp(&format!("{ASSET_FOLDER}/{name}")))).collect()
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project").field("settings", &self.settings).finish_non_exhaustive()
    }
}
