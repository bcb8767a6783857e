//! The built-in screen for playing with friends: hosting, inviting, joining and the list of public games.

use std::time::Duration;

use gaggle_present::{PublicGame, SessionRequest, SessionState, SessionStatus};

use crate::style::WidgetPart;
use crate::tree::WidgetRole;
use crate::{TextInputOptions, Ui, WidgetId, WidgetOptions};

/// How long a button says that it has copied.
const COPIED_TIME: Duration = Duration::from_secs(2);
const MAX_LISTED_GAMES: usize = 50;
/// In characters.
const MAX_NAME_LEN: usize = 32;
const MAX_LINK_LEN: usize = 2048;

/// What the player has entered. It is kept while the screen is closed, and after a failure.
#[derive(Default)]
pub(crate) struct MultiplayerForm {
    is_public: bool,
    title: String,
    name: String,
    code: String,
    shows_games: bool,
    /// The text of the button that last copied, and when it did.
    copied: Option<(&'static str, Duration)>,
}

/// A widget is identified by a name, so that it keeps the focus while those before it come and go.
fn named(name: &str) -> WidgetOptions {
    WidgetOptions { site: WidgetId::default().with(name), ..WidgetOptions::default() }
}

impl Ui {
    pub fn multiplayer(&mut self, options: &WidgetOptions) {
        let status = std::mem::take(&mut self.session.status);
        let mut form = std::mem::take(&mut self.session.form);
        let depth = self.depth();
        self.open_spaced_box(options, false);
        if let Some(error) = &status.error {
            self.add_part(WidgetPart::SessionError, WidgetRole::Inert).write(&error.message);
        }
        match status.state {
            SessionState::Alone => {
                self.host_form(&mut form);
                self.join_form(&mut form, status.games.as_deref());
            }
            SessionState::Opening => self.progress("Opening the game…", "Cancel"),
            SessionState::Joining => self.progress("Joining…", "Cancel"),
            SessionState::Reconnecting => self.progress("Reconnecting…", "Leave"),
            SessionState::Hosting | SessionState::Joined => self.invitation(&mut form, &status),
        }
        self.close_to(depth);
        self.session.status = status;
        self.session.form = form;
    }

    fn open_spaced_box(&mut self, options: &WidgetOptions, is_row: bool) {
        let look = &mut self.add_new(WidgetPart::Box, WidgetRole::Inert, options).look;
        look.gap = look.gap.max((look.size * if is_row { 0.9 } else { 0.36 }).round());
        look.direction |= is_row;
        self.enter();
    }

    /// Returns whether the player has pressed Enter.
    fn edit_text(&mut self, label: &str, text: &mut String, field: TextInputOptions) -> bool {
        let (edited, is_entered) = self.input(label, Some(text), field, &named(label));
        *text = edited;
        is_entered
    }

    fn host_form(&mut self, form: &mut MultiplayerForm) {
        if self.button("Host", &named("host")) {
            let title = form.title.trim().into();
            self.request_session(SessionRequest::Host {
                title,
                is_public: form.is_public,
                hides_addresses: false,
            });
        }
        form.is_public = self.toggle("Let anyone find it", form.is_public, &named("public"));
        if form.is_public {
            self.edit_text(
                "Title",
                &mut form.title,
                TextInputOptions { placeholder: "", max_len: MAX_NAME_LEN },
            );
        }
    }

    fn join_form(&mut self, form: &mut MultiplayerForm, games: Option<&[PublicGame]>) {
        self.edit_text(
            "Name",
            &mut form.name,
            TextInputOptions { placeholder: "Your name", max_len: MAX_NAME_LEN },
        );
        let field = TextInputOptions { placeholder: "A code or a link", max_len: MAX_LINK_LEN };
        let is_entered = self.edit_text("Code", &mut form.code, field);
        let typed = form.code.trim();
        let is_pressed =
            self.button("Join", &WidgetOptions { is_disabled: typed.is_empty(), ..named("join") });
        let mut code = ((is_entered || is_pressed) && !typed.is_empty()).then_some(typed);

        // The relay is not asked for its list until the player wants it.
        form.shows_games = self.toggle("Show public games", form.shows_games, &named("games"));
        if form.shows_games {
            self.request_session(SessionRequest::ListGames);
            code = self.public_games(games).or(code);
        }
        if let Some(code) = code {
            self.request_session(SessionRequest::Join { code: code.into(), name: form.name.trim().into() });
        }
    }

    /// Returns the code of the game that the player has picked.
    fn public_games<'a>(&mut self, games: Option<&'a [PublicGame]>) -> Option<&'a str> {
        match games {
            None => self.label("No list has come yet.", &named("no games")),
            Some([]) => self.label("There are none right now.", &named("no games")),
            Some(_) => {}
        }
        let mut picked = None;
        for game in games?.iter().take(MAX_LISTED_GAMES) {
            let title = if game.title.is_empty() { &game.code } else { &game.title };
            let text = format!("{title} ({}/{})", game.players, game.max_players);
            if self.button(&text, &named(&game.code)) {
                picked = Some(game.code.as_str());
            }
        }
        picked
    }

    fn progress(&mut self, text: &str, way_out: &str) {
        self.label(text, &named("progress"));
        self.leave_button(way_out);
    }

    fn leave_button(&mut self, text: &str) {
        if self.button(text, &named(text)) {
            self.request_session(SessionRequest::Leave);
        }
    }

    fn invitation(&mut self, form: &mut MultiplayerForm, status: &SessionStatus) {
        self.open_spaced_box(&named("invitation"), true);
        if !status.link.is_empty() {
            self.qr_code(&status.link, &named("link"));
        }
        self.open_spaced_box(&named("controls"), false);
        if !status.code.is_empty() {
            self.add_part(WidgetPart::SessionCode, WidgetRole::Inert).write(&status.code);
            self.copy_button(form, "Copy code", &status.code);
        }
        if !status.link.is_empty() {
            self.copy_button(form, "Copy link", &status.link);
        }
        if status.state == SessionState::Hosting {
            if self.toggle("Locked", status.is_locked, &named("lock")) != status.is_locked {
                self.request_session(SessionRequest::Lock(!status.is_locked));
            }
            self.leave_button("Stop hosting");
        } else {
            self.leave_button("Leave");
        }
    }

    fn copy_button(&mut self, form: &mut MultiplayerForm, label: &'static str, text: &str) {
        let has_copied = form.copied.is_some_and(|(last, at)| last == label && self.now < at + COPIED_TIME);
        if self.button(if has_copied { "Copied" } else { label }, &named(label)) {
            self.copy(text);
            form.copied = Some((label, self.now));
        }
    }
}
