//! The widgets of each page.

use gaggle_catalog::Catalog;
use gaggle_server::MAX_NAME_CHARS;
use gaggle_ui::{Assets, Property, TextInputOptions, WidgetId, WidgetOptions};
use gaggle_world::Constant;

use super::{StartAction, StartPage, StartScreen};

/// It is long because a link may contain a token.
const MAX_LINK_CHARS: usize = 4096;
/// The menu's width, and the view that the largest page needs, as multiples of the font size.
const MENU_WIDTH: f32 = 30.0;
const PAGE_SIZE: [f32; 2] = [34.0, 25.0];
/// As many as fit on the page.
const MAX_LISTED_GAMES: usize = 4;
const HINT_COLOR: &str = "#a9b3c9";
const ERROR_COLOR: &str = "#ff9d8a";

impl StartScreen {
    pub(super) fn declare(&mut self) {
        let page = self.page.clone();
        let view = self.ui.window.resolution.as_vec2();
        let size = (view / glam::Vec2::from(PAGE_SIZE)).min_element().floor();
        let own = vec![Property::size(size), property("width", Constant::Number((size * MENU_WIDTH).into()))];
        let menu = WidgetId::default().with(std::mem::discriminant(&page));
        let has_left = self.ui.leaves_menu(menu);
        self.ui.open_menu(
            menu,
            &self.title,
            page != self.first,
            &WidgetOptions { own, ..WidgetOptions::default() },
        );
        if !self.error.is_empty() {
            self.ui.label(&self.error, &colored(ERROR_COLOR));
        }
        match page {
            StartPage::Main => {
                self.ask_name(false);
                self.action_button("Play alone", StartAction::Alone, true);
                if !self.has_relay {
                    self.action_button("Host a game", StartAction::Host, false);
                } else if self.button("Host a game", false) {
                    self.show_page(StartPage::Host);
                }
                if self.button("Join a game", false) {
                    self.show_page(StartPage::Join);
                }
                self.action_button("Quit", StartAction::Quit, false);
            }
            StartPage::OneServer => {
                let is_new = self.answers.name.is_empty();
                if self.ask_name(is_new) {
                    self.action = Some(StartAction::Join);
                }
                self.action_button("Play", StartAction::Join, !is_new);
                self.action_button("Quit", StartAction::Quit, false);
            }
            StartPage::Error => self.action_button("Quit", StartAction::Quit, true),
            StartPage::Join => {
                self.ask_link();
                if self.button("Back", false) || has_left {
                    self.go_back("");
                }
            }
            StartPage::Host => {
                self.is_public =
                    self.ui.toggle("Let anyone find it", self.is_public, &widget("Public", false));
                self.action_button("Host", StartAction::Host, true);
                if self.button("Back", false) || has_left {
                    self.go_back("");
                }
            }
            StartPage::Joining | StartPage::Opening => {
                self.ui.label(
                    if page == StartPage::Joining { "Joining…" } else { "Opening the game…" },
                    &colored(HINT_COLOR),
                );
                self.cancel_button("Cancel", has_left);
            }
            StartPage::Invite { link, code } => self.invite(&link, &code, size, has_left),
        }
        self.ui.close_to(0);
    }

    fn ask_link(&mut self) {
        let paste = if cfg!(target_os = "macos") { "Cmd+V" } else { "Ctrl+V" };
        let (advice, label, placeholder) = if self.has_relay {
            (format!("Type the host's code, or paste their link with {paste}."), "Code", "A code or a link")
        } else {
            (format!("Paste the host's link with {paste}."), "Link", "http://…")
        };
        self.ui.label(&advice, &colored(HINT_COLOR));
        let field = TextInputOptions { placeholder, max_len: MAX_LINK_CHARS };
        let (link, is_entered) = self.ui.input(label, Some(&self.answers.link), field, &widget("Link", true));
        self.answers.link = link;
        if self.button("Join", false) || is_entered {
            self.action = Some(StartAction::Join);
        }
        for game in self.games.iter().flatten().take(MAX_LISTED_GAMES) {
            let text = format!("{} ({}/{})", game.title, game.players, game.max_players);
            if self.ui.button(&text, &widget(&game.code, false)) {
                self.answers.link.clone_from(&game.code);
                self.action = Some(StartAction::Join);
            }
        }
    }

    fn invite(&mut self, link: &str, code: &str, size: f32, has_left: bool) {
        let advice = if code.is_empty() {
            "Send the link to friends on your network. Once you start, they can join in the game or in a browser."
        } else {
            "Send the code or the link to friends anywhere. Once you start, they can join in the game or in a browser."
        };
        self.ui.label(advice, &colored(HINT_COLOR));
        let length = |sizes: f32| Constant::Number((size * sizes).into());
        let row = vec![property("direction", Constant::Text("row".into())), property("gap", length(1.0))];
        self.ui.open_box(&WidgetOptions { own: row, ..widget("Invitation", false) });
        let square = vec![property("width", length(13.0)), property("height", length(13.0))];
        self.ui.qr_code(link, &WidgetOptions { own: square, ..widget("QR", false) });
        let column = vec![property("gap", length(0.4)), property("width", length(13.0))];
        self.ui.open_box(&WidgetOptions { own: column, ..widget("Buttons", false) });
        if !code.is_empty() {
            let mut large = colored("accent");
            large.own.push(Property::size(size * 2.0));
            self.ui.label(code, &large);
            self.copy_button("Copy the code", code, true);
        }
        self.copy_button("Copy the link", link, code.is_empty());
        self.action_button("Start", StartAction::Start, false);
        self.cancel_button("Back", has_left);
    }

    fn copy_button(&mut self, label: &str, text: &str, wants_focus: bool) {
        if self.ui.button(if self.copied == text { "Copied" } else { label }, &widget(label, wants_focus)) {
            self.to_copy = Some(text.into());
            self.copied = text.into();
        }
    }

    /// Returns whether the player submitted the name.
    fn ask_name(&mut self, wants_focus: bool) -> bool {
        let field = TextInputOptions { placeholder: "What others see", max_len: MAX_NAME_CHARS };
        let (name, is_entered) =
            self.ui.input("Name", Some(&self.answers.name), field, &widget("Name", wants_focus));
        self.answers.name = name;
        is_entered
    }

    fn button(&mut self, text: &str, wants_focus: bool) -> bool {
        self.ui.button(text, &widget(text, wants_focus))
    }

    fn action_button(&mut self, text: &str, action: StartAction, wants_focus: bool) {
        if self.button(text, wants_focus) {
            self.action = Some(action);
        }
    }

    fn cancel_button(&mut self, text: &str, has_left: bool) {
        if self.button(text, false) || has_left {
            self.action = Some(StartAction::Cancel);
        }
    }
}

fn widget(name: &str, wants_focus: bool) -> WidgetOptions {
    WidgetOptions { site: WidgetId::default().with(name), wants_focus, ..WidgetOptions::default() }
}

fn colored(color: &str) -> WidgetOptions {
    WidgetOptions { own: vec![property("color", Constant::Text(color.into()))], ..WidgetOptions::default() }
}

fn property(key: &str, value: Constant) -> Property {
    let mut assets = Assets { catalog: &Catalog::default(), find: &mut |path| Err(path.into()) };
    Property::read(key, &value, &mut assets).and_then(Result::ok).expect("a style can say this")
}
