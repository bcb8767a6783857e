//! `session`: hosting, joining, and the list of public games.

use gaggle_world::Fault;
use gaggle_world::builtin::{SESSION_GAMES, SESSION_HOST, SESSION_JOIN, SESSION_LEAVE, SESSION_LOCK};

use super::frame::with_ui;
use super::window::ask;
use crate::api::tables::{freeze_with_metatable, unknown_member};
use crate::handle::WorldId;
use crate::native::Native;
use crate::vm::Stack;

const MEMBERS: [&str; 5] = ["state", "code", "link", "locked", "error"];

pub(in crate::api) const NATIVES: &[Native] = &[
    Native::function(c"session.host", host),
    Native::function(c"session.join", join),
    Native::function(c"session.leave", |stack| ask(stack, SESSION_LEAVE, Vec::new())),
    Native::function(c"session.lock", |stack| {
        ask(stack, SESSION_LOCK, vec![stack.bool_argument(1, "the argument")?.into()])
    }),
    Native::function(c"session.games", games),
];

pub(in crate::api) fn push_session(stack: Stack) {
    let session = stack.push_natives("session", WorldId::MAIN);
    let metatable = stack.push_table(0, 3);
    stack.set_function(metatable, c"__index", read);
    stack.set_function(metatable, c"__newindex", |stack| match stack.text(2) {
        Some(name) if MEMBERS.contains(&name) => Err(Fault::new(format!("session.{name} is read-only"))),
        _ => Err(unknown_member(stack, "session", &MEMBERS)),
    });
    freeze_with_metatable(stack, session, metatable);
}

fn read(stack: Stack) -> Result<i32, Fault> {
    let push_unless_empty =
        |text: String| if text.is_empty() { stack.push_nil() } else { stack.push_text(&text) };
    match stack.text(2) {
        Some("state") => stack.push_text(with_ui(stack, "session", |ui| ui.session.status.state.name())?),
        Some("code") => push_unless_empty(with_ui(stack, "session", |ui| ui.session.status.code.clone())?),
        Some("link") => push_unless_empty(with_ui(stack, "session", |ui| ui.session.status.link.clone())?),
        Some("locked") => stack.push_bool(with_ui(stack, "session", |ui| ui.session.status.is_locked)?),
        Some("error") => match with_ui(stack, "session", |ui| ui.session.status.error.clone())? {
            Some(error) => {
                let table = stack.push_table(0, 2);
                set_text(stack, table, "kind", &error.kind);
                set_text(stack, table, "message", &error.message);
            }
            None => stack.push_nil(),
        },
        _ => return Err(unknown_member(stack, "session", &MEMBERS)),
    }
    Ok(1)
}

fn set_text(stack: Stack, table: i32, key: &str, text: &str) {
    stack.push_text(text);
    stack.set_field(table, key);
}

fn host(stack: Stack) -> Result<i32, Fault> {
    let options = stack.options(1, &["title", "public", "hide_addresses"])?;
    let title = options.read("title", Stack::text_argument)?.unwrap_or_default();
    let is_public = options.read("public", Stack::bool_argument)?.unwrap_or(false);
    let hides_addresses = options.read("hide_addresses", Stack::bool_argument)?.unwrap_or(false);
    ask(stack, SESSION_HOST, vec![title.into(), is_public.into(), hides_addresses.into()])
}

fn join(stack: Stack) -> Result<i32, Fault> {
    let code = stack.text_argument(1, "the code")?;
    let name = stack.options(2, &["name"])?.read("name", Stack::text_argument)?.unwrap_or_default();
    ask(stack, SESSION_JOIN, vec![code.into(), name.into()])
}

fn games(stack: Stack) -> Result<i32, Fault> {
    ask(stack, SESSION_GAMES, Vec::new())?;
    let games = with_ui(stack, "session", |ui| ui.session.status.games.clone())?;
    stack.push_list(games.unwrap_or_default(), |game| {
        let table = stack.push_table(0, 4);
        set_text(stack, table, "code", &game.code);
        set_text(stack, table, "title", &game.title);
        stack.set_number(table, "players", game.players);
        stack.set_number(table, "max_players", game.max_players);
    });
    Ok(1)
}
