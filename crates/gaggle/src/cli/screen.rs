//! The arguments and the main loop of every command that shows a game.

use std::path::PathBuf;
use std::time::Duration;

use gaggle::Game;
use gaggle::host::{Home, Session};
use gaggle::player::{PlayError, PlayOptions, play_headless, play_in_window};
use gaggle::present::Play;

use super::failure::Failure;
use super::process::print_line;
use super::signals::{save_at_exit, stop_on_signals_or_hangup};

#[derive(clap::Args)]
pub struct ScreenArguments {
    /// Open no window, and render offscreen
    #[arg(long)]
    headless: bool,
    /// Open no sound device
    #[arg(long)]
    mute: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Save the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
}

impl ScreenArguments {
    pub fn check(&self) -> Result<(), Failure> {
        if self.headless && self.screenshot.is_some() && self.frames.is_none() {
            let advice = "with --headless, --screenshot needs --frames to say which frame is the last";
            return Err(Failure::Usage(advice.into()));
        }
        Ok(())
    }

    pub fn is_headless(&self) -> bool {
        self.headless
    }

    pub fn has_last_frame(&self) -> bool {
        self.frames.is_some()
    }

    /// Whether no one watches, so that a game with no other players need not follow the wall clock.
    pub fn is_unwatched(&self) -> bool {
        self.headless && self.frames.is_some()
    }
}

pub struct Screen {
    pub options: PlayOptions,
    /// The name that the player's settings are stored under.
    identity: String,
    /// The length of a frame, if there is no display to set it.
    headless_frame: Option<Duration>,
}

impl Screen {
    pub fn new(arguments: &ScreenArguments, game: &Game, seats: usize) -> Self {
        let settings = &game.project.settings;
        let mut screen = Self::plain(arguments, &settings.title, settings.window_size, settings.tick_rate);
        screen.options.actions = settings.actions.clone();
        screen.options.seats = seats;
        screen.identity = settings.identity().into();
        tracing::info!("Gaggle {} plays {}", env!("CARGO_PKG_VERSION"), screen.options.title);
        screen
    }

    /// A screen with one seat and no input actions.
    pub fn plain(arguments: &ScreenArguments, title: &str, size: [u32; 2], tick_rate: u32) -> Self {
        let options = PlayOptions {
            // The title is untrusted, and is printed to a terminal.
            title: title.replace(char::is_control, " "),
            size,
            actions: Vec::new(),
            seats: 1,
            is_muted: arguments.mute || arguments.is_unwatched(),
            frames: arguments.frames,
            screenshot: arguments.screenshot.clone(),
        };
        Self {
            options,
            identity: title.into(),
            headless_frame: arguments.headless.then(|| Duration::from_secs(1) / tick_rate),
        }
    }

    pub fn show(&self, game: &mut dyn Play) -> Result<(), PlayError> {
        match self.headless_frame {
            Some(frame) => play_headless(&self.options, frame, game),
            None => play_in_window(&self.options, game),
        }
    }

    pub fn keep_settings(&self, session: &mut Session) {
        match Home::of_user() {
            _ if self.headless_frame.is_some() => {}
            Ok(home) => session.keep_settings(&home, &self.identity),
            Err(cause) => tracing::warn!("the settings will not be remembered: {cause}"),
        }
    }

    pub fn play(&self, session: Session) -> Result<(), Failure> {
        self.play_with_link(session, &[])
    }

    /// A host's link is printed only once a signal can no longer skip the last save.
    pub fn play_with_link(&self, mut session: Session, lines: &[String]) -> Result<(), Failure> {
        stop_on_signals_or_hangup(&session.stops);
        save_at_exit(&session);
        if !lines.is_empty() {
            print_line(lines.join("\n"));
        }
        self.keep_settings(&mut session);
        match self.show(&mut session) {
            Err(PlayError::Game(reason)) if session.has_ended_well() => tracing::info!("{reason}"),
            played => played.map_err(Failure::fault)?,
        }
        if session.end() { Ok(()) } else { Err(Failure::Reported) }
    }
}
