//! Hot reload: loads a game's next version when its files change, on a thread of its own.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use gaggle_assets::Folder;
use gaggle_project::{Diagnostic, Diagnostics, SCHEMA_FILE, Severity};
use gaggle_protocol::Queue;
use gaggle_runtime::Game;

use crate::background_check::BackgroundCheck;
use crate::error::StartError;
use crate::file_watcher::FileWatcher;
use crate::saves::Saves;
use crate::site::{Publication, Site};
use crate::thread_pool::spawn_thread;
use crate::tools::Tools;

/// The author has finished saving once the files have been left alone for this long.
const DEBOUNCE: Duration = Duration::from_millis(25);
/// Files that keep changing are loaded after this long all the same.
const MAX_DEBOUNCE: Duration = Duration::from_secs(1);
/// How long to wait for more changes when a save looks unfinished.
const UNFINISHED_SAVE_WAIT: Duration = Duration::from_millis(500);
/// The time between looks at [`Tools::reload_flag`].
const FLAG_POLL: Duration = Duration::from_millis(100);

pub(crate) struct NewVersion {
    pub game: Game,
    /// The hash by which clients know it.
    pub hash: [u8; 32],
    /// What to serve from now on, for a host with guests.
    pub publication: Option<Publication>,
}

pub(crate) enum ReloadEvent {
    Loaded(Box<NewVersion>),
    /// The mistakes that keep the files from being loaded.
    Refused(Diagnostics),
    /// What `gaggle check` finds in the version that is playing.
    Checked(Diagnostics),
}

/// Its threads end after it is dropped.
pub(crate) struct Reloader {
    events: Receiver<ReloadEvent>,
    /// Where the loading thread finds the site of a game that has been opened to guests since it started.
    pub new_site: Queue<Site>,
    _watcher: Option<FileWatcher>,
    _keeps_loader_running: Sender<()>,
}

impl Reloader {
    pub fn start(game: &Game, tools: &Tools, saves: &Arc<Saves>) -> Result<Self, StartError> {
        let (event_sender, events) = channel();
        let (change_sender, changes) = channel();

        let new_site = Queue::default();

        let mut checker = None;
        if let Some(check) = tools.check {
            let events = event_sender.clone();
            let report = move |findings| _ = events.send(ReloadEvent::Checked(findings));
            let started =
                BackgroundCheck::start(check, tools.folder.clone(), report).map_err(StartError::Thread)?;
            checker.insert(started).check(game);
        }

        let mut watcher = None;
        if tools.watches {
            let changes = change_sender.clone();
            match FileWatcher::start(&tools.folder, move || _ = changes.send(())) {
                Ok(started) => watcher = Some(started),
                Err(cause) => tracing::warn!("saves will not be reloaded: {cause}"),
            }
        }

        if watcher.is_some() || tools.reload_flag.is_some() {
            let loader = VersionLoader {
                game: game.clone(),
                site: None,
                new_site: new_site.clone(),
                tools: Tools { saves: None, ..tools.clone() },
                saves: Arc::downgrade(saves),
                events: event_sender,
                checker,
                versions_loaded: 0,
                has_refused: false,
            };
            spawn_thread("reloader", move || loader.run(&changes)).map_err(StartError::Thread)?;
        }
        Ok(Self { events, new_site, _watcher: watcher, _keeps_loader_running: change_sender })
    }

    pub fn poll(&self) -> Option<ReloadEvent> {
        self.events.try_recv().ok()
    }
}

struct VersionLoader {
    /// The last version that loaded.
    game: Game,
    site: Option<Site>,
    new_site: Queue<Site>,
    tools: Tools,
    /// This thread outlasts its host, and must not keep the saves locked.
    saves: Weak<Saves>,
    events: Sender<ReloadEvent>,
    checker: Option<BackgroundCheck>,
    versions_loaded: u64,
    has_refused: bool,
}

impl VersionLoader {
    fn run(mut self, changes: &Receiver<()>) {
        loop {
            match changes.recv_timeout(FLAG_POLL) {
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if !self.take_reload_flag() => continue,
                _ => {}
            }
            let event = match self.load_when_saved(changes).and_then(|game| self.publish(game)) {
                Ok(Some(version)) => ReloadEvent::Loaded(version.into()),
                Ok(None) => continue,
                Err(mistakes) => {
                    self.has_refused = true;
                    ReloadEvent::Refused(mistakes)
                }
            };
            self.events.send(event).ok();
        }
    }

    fn take_reload_flag(&self) -> bool {
        self.tools.reload_flag.as_ref().is_some_and(|flag| flag.swap(false, Ordering::Relaxed))
    }

    /// Loads the files once they have stopped changing.
    fn load_when_saved(&self, changes: &Receiver<()>) -> Result<Game, Diagnostics> {
        let start = Instant::now();
        let changes_within = |wait| start.elapsed() < MAX_DEBOUNCE && changes.recv_timeout(wait).is_ok();
        loop {
            while changes_within(DEBOUNCE) {}
            let loaded = self.load();
            let looks_finished = loaded.as_ref().is_ok_and(|game| !self.has_lost_a_file(game));
            if !changes_within(if looks_finished { Duration::ZERO } else { UNFINISHED_SAVE_WAIT }) {
                return loaded;
            }
        }
    }

    /// An editor may empty a file well before it writes it, and one that saves by renaming removes it for a moment.
    fn has_lost_a_file(&self, next: &Game) -> bool {
        self.game.project.source_files.iter().any(|(path, old)| {
            next.project.source_files.get(path).is_none_or(|new| new.is_empty() && !old.is_empty())
        })
    }

    fn load(&self) -> Result<Game, Diagnostics> {
        let folder = Folder::open(&self.tools.folder)
            .map_err(|error| Diagnostic::in_file(Severity::Error, &error.path, &error))?;
        self.game.load_next(match &self.tools.overlay {
            Some(overlay) => overlay(folder),
            None => Arc::new(folder),
        })
    }

    /// Makes a version the current one. `None` if nothing has changed.
    fn publish(&mut self, game: Game) -> Result<Option<NewVersion>, Diagnostics> {
        if game.is_same_as(&self.game) && !self.has_refused {
            return Ok(None);
        }
        self.precheck(&game)?;
        if let Some(saves) = self.saves.upgrade() {
            saves.adopt(&game).map_err(|why| Diagnostic::in_file(Severity::Error, SCHEMA_FILE, why))?;
        }
        self.versions_loaded += 1;
        if let Some(site) = self.new_site.pop() {
            self.site = Some(site);
        }
        let publication = self.site.as_mut().map(|site| site.publish(&game.project)).transpose()?;
        let hash = match &publication {
            Some(publication) => publication.hash,
            None => blake3::hash(&self.versions_loaded.to_le_bytes()).into(),
        };
        if let Some(checker) = &self.checker {
            checker.check(&game);
        }
        self.game = game.clone();
        self.has_refused = false;
        Ok(Some(NewVersion { game, hash, publication }))
    }

    /// Only new errors count, so that a shader that was broken from the start holds nothing up.
    fn precheck(&self, next: &Game) -> Result<(), Diagnostics> {
        let Some(precheck) = self.tools.precheck else { return Ok(()) };
        let known = precheck(&self.game.project);
        let is_new_error =
            |finding: &Diagnostic| finding.severity == Severity::Error && !known.contains(finding);
        let errors = Diagnostics::from_iter(precheck(&next.project).into_iter().filter(is_new_error));
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}
