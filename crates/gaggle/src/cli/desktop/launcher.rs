//! Acts on the player's choice on the start screen, and returns to that screen when a game ends unexpectedly.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gaggle::Game;
use gaggle::client::Client;
use gaggle::host::{
    Home, Pacing, PublicGames, RemoteGame, Session, StartAction, StartError, StartPage, StartScreen,
};
use gaggle::player::{App, PlayError, PlayOptions, play_app};
use gaggle::present::Play;

use super::exported_game::{ExportedGame, PendingHost};
use crate::cli::failure::Failure;
use crate::cli::hosting::listen_failure;
use crate::cli::process::print_line;
use crate::cli::screen::{Screen, ScreenArguments};
use crate::cli::signals::{save_at_exit, stop_on_signals_or_hangup};

const HEADLESS_RATE: u32 = 60;
const GAMES_INTERVAL: Duration = Duration::from_secs(3);
/// A game loads on the thread that fetches it, so that thread needs as large a stack as the main thread.
const STACK_BYTES: usize = 8 << 20;

enum LauncherState {
    Menu,
    Opening(JoinHandle<Result<PendingHost, StartError>>),
    ShowingLink(Box<PendingHost>),
    Fetching(JoinHandle<Result<RemoteGame, Failure>>),
    Playing(Box<Session>),
}

struct Launcher<'a> {
    export: &'a ExportedGame<'a>,
    menu: StartScreen,
    menu_options: PlayOptions,
    state: LauncherState,
    games: PublicGames,
    /// When the public games were last asked for.
    games_requested: Option<Instant>,
    /// Set by a signal, or when the player quits.
    stops: Arc<AtomicBool>,
}

pub fn start(export: &ExportedGame) -> Result<(), Failure> {
    let package = &export.package;
    let arguments = &export.arguments;
    let first = if export.own_server().is_some() { StartPage::OneServer } else { StartPage::Main };
    let mut menu = StartScreen::new(&package.title, package.window_size, first);
    menu.has_relay = export.relay().is_some();
    if let Ok(home) = Home::of_user() {
        menu.remember_in(&home, &package.identity);
    }
    if let Some(name) = &arguments.name {
        menu.suggest_name(name);
    }
    let screen = Screen::plain(&arguments.screen, &package.title, menu.size(), HEADLESS_RATE);
    if arguments.screen.is_headless() {
        return screen.show(&mut menu).map_err(Failure::fault);
    }

    let menu_options = screen.options.clone();
    let stops = Arc::default();
    stop_on_signals_or_hangup(&stops);
    let mut launcher = Launcher {
        export,
        menu,
        menu_options,
        state: LauncherState::Menu,
        games: PublicGames::default(),
        games_requested: None,
        stops,
    };
    match play_app(&screen.options, &mut launcher) {
        // Any other end of a game leads back to the start screen.
        Ok(()) | Err(PlayError::Game(_)) => launcher.end_game(),
        Err(error) => Err(Failure::fault(error)),
    }
}

/// Shows a failure in a window, since a player who double-clicked has no terminal. Returns it once the window closes.
pub fn show_failure(failure: Failure, arguments: &ScreenArguments) -> Failure {
    struct ErrorScreen(StartScreen);

    impl App for ErrorScreen {
        fn current(&mut self) -> &mut dyn Play {
            &mut self.0
        }

        fn after_frame(&mut self, outcome: Result<(), PlayError>) -> Result<Option<PlayOptions>, PlayError> {
            outcome?;
            if self.0.take_action().is_some() { Err(quit()) } else { Ok(None) }
        }
    }

    const TITLE: &str = "The game cannot start";
    if !arguments.is_headless() {
        let mut menu = StartScreen::new(TITLE, [640, 360], StartPage::Error);
        menu.go_back(&sentence(&failure));
        let screen = Screen::plain(arguments, TITLE, menu.size(), HEADLESS_RATE);
        play_app(&screen.options, &mut ErrorScreen(menu)).ok();
    }
    failure
}

impl Launcher<'_> {
    /// Returns the window options of the game, if one has started.
    fn perform(&mut self, action: StartAction) -> Result<Option<PlayOptions>, Failure> {
        let export = self.export;
        match (action, std::mem::replace(&mut self.state, LauncherState::Menu)) {
            (StartAction::Alone, _) => return Ok(self.begin(export.alone(Pacing::RealTime)?, export.game()?)),
            (StartAction::Host, _) => {
                let opener =
                    thread::Builder::new().name("opener".into()).spawn(export.opener(self.menu.is_public)?);
                self.state = LauncherState::Opening(opener.map_err(StartError::Thread)?);
                self.menu.show_page(StartPage::Opening);
            }
            (StartAction::Start, LauncherState::ShowingLink(pending)) => {
                let code = pending.listen_server.link.code();
                let mut session = export.host(*pending, self.menu.name())?;
                if let Some(code) = code {
                    session.show_toast(&format!("Friends can join with the code {code}."));
                }
                return Ok(self.begin(session, export.game()?));
            }
            (StartAction::Join, _) => {
                self.fetch(export.own_server().unwrap_or(self.menu.link()).to_owned())?
            }
            (StartAction::Cancel | StartAction::Start, _) => self.menu.go_back(""),
            (StartAction::Quit, _) => self.stops.store(true, Ordering::Relaxed),
        }
        Ok(None)
    }

    fn fetch(&mut self, link: String) -> Result<(), Failure> {
        let joining = self.export.arguments.joining.clone();
        let relay = self.export.relay();
        let fetch = move || joining.fetch(&link, relay.as_deref(), &Home::of_user()?);
        let fetcher = thread::Builder::new().name("fetcher".into()).stack_size(STACK_BYTES);
        self.state = LauncherState::Fetching(fetcher.spawn(fetch).map_err(StartError::Thread)?);
        self.menu.show_page(StartPage::Joining);
        Ok(())
    }

    fn list_games(&mut self) {
        let is_due = self.games_requested.is_none_or(|requested| requested.elapsed() > GAMES_INTERVAL);
        if let Some(relay) = self.export.relay().filter(|_| is_due && self.menu.wants_games()) {
            self.games_requested = Some(Instant::now());
            self.games.request(&relay, &self.export.package.identity);
        }
        // A relay that cannot be reached is explained when the player tries to join.
        if let Some(answer) = self.games.poll() {
            self.menu.games = answer.ok();
        }
    }

    /// Goes on once the thread that is opening or fetching a game has finished.
    fn follow_thread(&mut self) -> Result<Option<PlayOptions>, Failure> {
        match std::mem::replace(&mut self.state, LauncherState::Menu) {
            LauncherState::Opening(opener) if opener.is_finished() => {
                match opener.join().expect("a bug aborts") {
                    Err(StartError::TakenOver(invitation)) => self.fetch(invitation.to_string())?,
                    Err(error @ StartError::Relay(_)) => return Err(error.into()),
                    opened => {
                        let pending = opened.map_err(listen_failure)?;
                        let link = &pending.listen_server.link;
                        print_line(pending.listen_server.lines().join("\n"));
                        self.menu.show_page(StartPage::Invite {
                            link: link.to_string(),
                            code: link.code().unwrap_or_default(),
                        });
                        self.state = LauncherState::ShowingLink(pending.into());
                    }
                }
                Ok(None)
            }
            LauncherState::Fetching(fetcher) if fetcher.is_finished() => {
                let remote = fetcher.join().expect("a bug aborts")?;
                Ok(self.begin(Session::join(&remote, self.menu.name(), &Home::of_user()?)?, &remote.game))
            }
            state => {
                self.state = state;
                Ok(None)
            }
        }
    }

    fn begin(&mut self, mut session: Session, game: &Game) -> Option<PlayOptions> {
        let screen = Screen::new(&self.export.arguments.screen, game, 1);
        screen.keep_settings(&mut session);
        save_at_exit(&session);
        self.state = LauncherState::Playing(session.into());
        self.menu.reset();
        Some(screen.options)
    }

    /// Fails if there was something to save that has not been saved.
    fn end_game(&mut self) -> Result<(), Failure> {
        match std::mem::replace(&mut self.state, LauncherState::Menu) {
            LauncherState::Playing(mut session) => {
                if session.end() {
                    Ok(())
                } else {
                    Err(Failure::Reported)
                }
            }
            _ => Ok(()),
        }
    }

    fn show_error(&mut self, error: &str) {
        tracing::warn!("{error}");
        self.menu.go_back(error);
    }
}

impl App for Launcher<'_> {
    fn current(&mut self) -> &mut dyn Play {
        match &mut self.state {
            LauncherState::Playing(session) => &mut **session,
            _ => &mut self.menu,
        }
    }

    fn after_frame(&mut self, outcome: Result<(), PlayError>) -> Result<Option<PlayOptions>, PlayError> {
        match outcome {
            _ if self.stops.load(Ordering::Relaxed) => Err(quit()),
            Err(PlayError::Game(reason)) if reason != Client::LEFT => {
                let unsaved = if self.end_game().is_ok() { "" } else { " It could not be saved." };
                if reason != Session::LEFT_FOR_MENU {
                    self.show_error(&format!(
                        "The game has ended: {}.{unsaved}",
                        reason.trim_end_matches('.')
                    ));
                }
                Ok(Some(self.menu_options.clone()))
            }
            Err(error) => Err(error),
            Ok(()) => {
                self.list_games();
                let started = match self.menu.take_action() {
                    Some(action) => self.perform(action),
                    None => self.follow_thread(),
                };
                Ok(started.unwrap_or_else(|failure| {
                    self.show_error(&sentence(&failure));
                    None
                }))
            }
        }
    }
}

fn quit() -> PlayError {
    PlayError::Game(Client::LEFT.into())
}

/// Formats a failure for the screen, with a capital letter and no `error:` prefix.
fn sentence(failure: &Failure) -> String {
    let (Failure::Fault(text) | Failure::Usage(text)) = failure else { return String::new() };
    let mut letters = text.trim_start_matches("error: ").chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
