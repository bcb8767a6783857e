//! The menu that an exported game shows before play. It only reports the player's choice, and its owner acts on it.

mod answers;
mod pages;

use std::sync::Arc;
use std::time::Duration;

use answers::Answers;
use gaggle_assets::Loader;
use gaggle_host::Home;
use gaggle_present::{
    AssetSupplier, Controls, DrawList, Edit, Notice, Play, PublicGame, Request, Rgba, Signal,
};
use gaggle_ui::Ui;
use gaggle_world::Schema;
use glam::{UVec2, uvec2};

/// The smallest view in which the pages are laid out well.
const MIN_VIEW: UVec2 = uvec2(480, 270);
const BACKGROUND: Rgba = [30, 42, 62, 255];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StartPage {
    /// Play alone, host or join.
    Main,
    /// For an export that can only join its own server.
    OneServer,
    /// Shows why the game cannot start.
    Error,
    /// Asks for a code or a link, and lists the public games.
    Join,
    /// Asks whether a game at a relay is to be public.
    Host,
    Joining,
    Opening,
    /// The code is empty without a relay.
    Invite {
        link: String,
        code: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartAction {
    Alone,
    /// Open the game to others, and show the link.
    Host,
    /// Start the hosted game, once the link has been shown.
    Start,
    Join,
    /// Stop hosting or joining.
    Cancel,
    Quit,
}

pub struct StartScreen {
    title: String,
    /// The page that the others lead back to.
    first: StartPage,
    page: StartPage,
    /// The error message to show, if any.
    error: String,
    answers: Answers,
    action: Option<StartAction>,
    /// Whether there is a relay, and so codes and public games.
    pub has_relay: bool,
    /// The public games, once the relay has listed them.
    pub games: Option<Vec<PublicGame>>,
    /// Whether the game that is hosted is to be in the public list.
    pub is_public: bool,
    /// The text that was last copied.
    copied: String,
    to_copy: Option<String>,
    ui: Ui,
    list: DrawList,
    loader: Loader,
}

impl StartScreen {
    /// Its view is a whole multiple of the game's, so that the window that opens for it suits the game.
    pub fn new(title: &str, game_size: [u32; 2], first: StartPage) -> Self {
        let game = UVec2::from(game_size).max(UVec2::ONE);
        let view = game * ((MIN_VIEW + game - 1) / game).max_element();
        let mut screen = Self {
            title: title.into(),
            page: first.clone(),
            first,
            error: String::new(),
            answers: Answers::default(),
            action: None,
            has_relay: false,
            games: None,
            is_public: false,
            copied: String::new(),
            to_copy: None,
            ui: plain_ui(view),
            list: DrawList { background: BACKGROUND, ..DrawList::default() },
            loader: Loader::new(Arc::default()),
        };
        // A press that comes before the first frame must find the widgets there.
        screen.draw(Duration::ZERO);
        screen
    }

    /// The virtual resolution.
    pub fn size(&self) -> [u32; 2] {
        self.ui.window.resolution.into()
    }

    /// Restores the name and the link that the user last gave, and keeps those that they give now.
    pub fn remember_in(&mut self, home: &Home, identity: &str) {
        self.answers = Answers::load(home.file_of("settings", identity, "start.json"));
        self.reset();
    }

    pub fn suggest_name(&mut self, name: &str) {
        self.answers.name = name.into();
        self.reset();
    }

    pub fn name(&self) -> Option<&str> {
        Some(self.answers.name.trim()).filter(|name| !name.is_empty())
    }

    pub fn link(&self) -> &str {
        self.answers.link.trim()
    }

    /// Whether the page that shows has a list of the public games.
    pub fn wants_games(&self) -> bool {
        self.has_relay && self.page == StartPage::Join
    }

    pub fn take_action(&mut self) -> Option<StartAction> {
        let action = self.action.take()?;
        self.answers.save();
        Some(action)
    }

    pub fn show_page(&mut self, page: StartPage) {
        if page == StartPage::Join {
            // So that a pasted link replaces the last one.
            self.ui.signal(Signal::Edit(Edit::SelectAll));
        }
        self.page = page;
        self.error.clear();
        self.copied.clear();
    }

    /// Returns to the page where the player can try again, and shows `error` unless it is empty.
    pub fn go_back(&mut self, error: &str) {
        let asks_again = self.page == StartPage::Joining && self.first == StartPage::Main;
        self.show_page(if asks_again { StartPage::Join } else { self.first.clone() });
        self.error = error.into();
    }

    /// Rebuilds the UI. A game that starts needs this, because the key that started it is never seen to be released.
    pub fn reset(&mut self) {
        self.ui = plain_ui(self.size().into());
        self.show_page(self.first.clone());
        self.draw(Duration::ZERO);
    }

    fn draw(&mut self, now: Duration) {
        self.ui.begin_frame(now);
        self.declare();
        let root = self.ui.take_new_root();
        self.ui.end_frame(root.into_iter(), &mut self.list.interface);
    }
}

fn plain_ui(view: UVec2) -> Ui {
    Ui::new(&Schema::new(Arc::default(), Default::default()), view, &[])
}

impl Play for StartScreen {
    fn advance(&mut self, now: Duration, _: &[Controls]) -> Result<(), String> {
        self.draw(now);
        Ok(())
    }

    fn view(&self, _: usize) -> &DrawList {
        &self.list
    }

    fn notices(&self) -> &[Notice] {
        &[]
    }

    fn signal(&mut self, _: usize, signal: Signal) {
        self.ui.signal(signal);
    }

    fn take_request(&mut self) -> Option<(usize, Request)> {
        Some((0, self.to_copy.take().map(Request::Copy).or_else(|| self.ui.take_request())?))
    }

    fn supply(&self) -> Arc<dyn AssetSupplier> {
        Arc::new(self.loader.clone())
    }
}

#[cfg(test)]
mod tests {
    use gaggle_host::Home;
    use gaggle_present::{ButtonSource, PadButton};

    use super::*;

    fn press(screen: &mut StartScreen, buttons: &[PadButton]) {
        for (&button, is_down) in buttons.iter().flat_map(|button| [(button, true), (button, false)]) {
            screen.signal(0, Signal::Button(ButtonSource::Pad(button), is_down));
            for _ in 0..4 {
                screen.draw(Duration::ZERO);
            }
        }
    }

    #[test]
    fn a_pad_hosts_copies_the_link_and_backs_out() {
        let mut screen = StartScreen::new("Geese", [320, 180], StartPage::Main);
        press(&mut screen, &[PadButton::Down, PadButton::South]);
        assert_eq!(screen.take_action(), Some(StartAction::Host));
        screen.show_page(StartPage::Invite { link: "the link".into(), code: String::new() });
        screen.draw(Duration::ZERO);
        press(&mut screen, &[PadButton::South]);
        assert_eq!(screen.take_request(), Some((0, Request::Copy("the link".into()))));
        press(&mut screen, &[PadButton::East]);
        assert_eq!(screen.take_action(), Some(StartAction::Cancel));
    }

    #[test]
    fn with_a_relay_a_pad_hosts_in_public_copies_the_code_and_picks_a_listed_game() {
        let mut screen = StartScreen::new("Geese", [320, 180], StartPage::Main);
        screen.has_relay = true;
        press(&mut screen, &[PadButton::Down, PadButton::South]);
        press(&mut screen, &[PadButton::Up, PadButton::South, PadButton::Down, PadButton::South]);
        assert_eq!((screen.take_action(), screen.is_public), (Some(StartAction::Host), true));
        screen.show_page(StartPage::Invite { link: "the link".into(), code: "K7Q01MXP".into() });
        screen.draw(Duration::ZERO);
        press(&mut screen, &[PadButton::South]);
        assert_eq!(screen.take_request(), Some((0, Request::Copy("K7Q01MXP".into()))));

        screen.show_page(StartPage::Join);
        screen.games = Some(vec![PublicGame {
            code: "PUB11C00".into(),
            title: "Pond".into(),
            players: 1,
            max_players: 4,
        }]);
        screen.draw(Duration::ZERO);
        press(&mut screen, &[PadButton::Down, PadButton::Down, PadButton::South]);
        assert_eq!((screen.take_action(), screen.link()), (Some(StartAction::Join), "PUB11C00"));
    }

    #[test]
    fn a_player_with_no_name_yet_can_just_type_it() {
        for (known, name) in [("", "Bo"), ("Ann", "Ann")] {
            let mut screen = StartScreen::new("Geese", [640, 360], StartPage::OneServer);
            screen.suggest_name(known);
            screen.signal(0, Signal::Edit(Edit::Insert("Bo".into())));
            press(&mut screen, &[PadButton::South]);
            assert_eq!((screen.take_action(), screen.name()), (Some(StartAction::Join), Some(name)));
        }
    }

    #[test]
    fn the_name_and_the_link_are_remembered_and_a_new_link_replaces_the_old() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home { data: folder.path().into(), cache: folder.path().into() };
        for (link, last) in [("first", ""), ("second", "first")] {
            let mut screen = StartScreen::new("Geese", [640, 360], StartPage::Main);
            screen.remember_in(&home, "geese");
            assert_eq!((screen.name(), screen.link()), ((!last.is_empty()).then_some("Ann"), last));
            screen.suggest_name("Ann ");
            press(&mut screen, &[PadButton::Down, PadButton::Down, PadButton::South]);
            screen.signal(0, Signal::Edit(Edit::Insert(link.into())));
            press(&mut screen, &[PadButton::South]);
            assert_eq!((screen.take_action(), screen.link()), (Some(StartAction::Join), link));
        }
    }
}
