//! `ui.menu`, and its ready-made pages.

use gaggle_ui::{WidgetId, WidgetOptions};
use gaggle_world::Fault;

use super::frame::{WIDGET_STEPS, call_function, declare, nested};
use super::options;
use crate::native::Native;
use crate::vm::{Stack, ValueKind};

/// A submenu can contain itself, so the depth needs a limit.
const MAX_DEPTH: usize = 64;

pub(in crate::api) const NATIVES: &[Native] = &[
    Native::function(c"ui.settings", settings),
    Native::function(c"ui.multiplayer", multiplayer),
    Native::function(c"ui.menu", menu),
];

fn settings(stack: Stack) -> Result<i32, Fault> {
    let options = options::read(stack, 1, &[], false)?;
    declare(stack, |ui| ui.settings(&options)).map(|()| 0)
}

fn multiplayer(stack: Stack) -> Result<i32, Fault> {
    declare_multiplayer(stack, &options::read(stack, 1, &[], false)?).map(|()| 0)
}

fn declare_multiplayer(stack: Stack, options: &WidgetOptions) -> Result<(), Fault> {
    /// Roughly the most widgets that the screen has, with a full list of public games.
    const WIDGETS: usize = 64;
    stack.charge(WIDGETS * WIDGET_STEPS)?;
    declare(stack, |ui| ui.multiplayer(options))
}

/// The action that the player picked runs last, after the whole menu has been declared.
fn menu(stack: Stack) -> Result<i32, Fault> {
    stack.truncate(1);
    stack.table_argument(1, "the menu")?;
    let picked = nested(stack, || {
        let MenuPage { menu, entries, is_nested, is_left } = open(stack)?;
        let picked = match stack.kind(entries) {
            ValueKind::Table => fill(stack, menu, entries)?,
            _ if stack.identity(entries) == stack.host().multiplayer_page.get() => {
                declare_multiplayer(stack, &WidgetOptions::default()).map(|()| None)?
            }
            _ => declare(stack, |ui| ui.settings(&WidgetOptions::default())).map(|()| None)?,
        };
        if is_nested {
            let text = stack.option(1, "back_text", Stack::label_argument)?.unwrap_or("Back");
            declare(stack, |ui| ui.menu_back_item(menu, text))?;
        }
        Ok(match picked {
            Some(position) => Some(stack.push_element(stack.push_element(entries, position), 2)),
            None => is_left.then(|| stack.push_field(1, "back")),
        })
    })?;
    if let Some(action) = picked.filter(|&action| stack.kind(action) == ValueKind::Function) {
        call_function(stack, action);
    }
    Ok(0)
}

/// The menu or submenu that is showing.
struct MenuPage {
    menu: WidgetId,
    /// The stack index of a table of entries, or of `ui.settings` or `ui.multiplayer`.
    entries: i32,
    is_nested: bool,
    /// Whether the player has closed the whole menu.
    is_left: bool,
}

fn open(stack: Stack) -> Result<MenuPage, Fault> {
    let options = options::read(stack, 1, &["title", "back", "back_text"], true)?;
    let mut title = stack.option(1, "title", Stack::label_argument)?.unwrap_or_default();
    let back = stack.push_field(1, "back");
    if !matches!(stack.kind(back), ValueKind::Function | ValueKind::Nil) {
        return Err(stack.argument_error(back, "`back`", "a function"));
    }
    let (menu, is_left, path) = declare(stack, |ui| {
        let menu = ui.identify(&options);
        (menu, ui.leaves_menu(menu), ui.menu_path(menu).clone())
    })?;
    let mut entries = 1;
    let mut depth = 0;
    for &name in path.iter().take(MAX_DEPTH) {
        let Some(entry) = find_entry(stack, entries, name)? else { break };
        let page = stack.push_element(entry, 2);
        if !is_page(stack, page) {
            break;
        }
        title = text_of(stack, entry)?;
        entries = page;
        depth += 1;
    }
    let can_close = stack.kind(back) == ValueKind::Function;
    declare(stack, |ui| {
        ui.menu_path(menu).truncate(depth);
        ui.open_menu(menu, title, can_close, &options);
    })?;
    Ok(MenuPage { menu, entries, is_nested: depth > 0, is_left })
}

/// An entry is identified by its `id`, or by its position if it has none.
fn name_of(stack: Stack, entry: i32, position: usize) -> Result<WidgetId, Fault> {
    let id = stack.option(entry, "id", Stack::label_argument)?;
    Ok(id.map_or(WidgetId::default().with(position), |id| WidgetId::default().with(id)))
}

fn find_entry(stack: Stack, entries: i32, name: WidgetId) -> Result<Option<i32>, Fault> {
    let base = stack.top();
    let count = if stack.kind(entries) == ValueKind::Table { stack.len(entries) } else { 0 };
    for position in 1..=count {
        stack.charge(1)?;
        let entry = stack.push_element(entries, position);
        if stack.kind(entry) == ValueKind::Table && name_of(stack, entry, position)? == name {
            return Ok(Some(entry));
        }
        stack.truncate(base);
    }
    Ok(None)
}

fn is_page(stack: Stack, target: i32) -> bool {
    let ready_made = [stack.host().settings_page.get(), stack.host().multiplayer_page.get()];
    stack.kind(target) == ValueKind::Table || ready_made.contains(&stack.identity(target))
}

fn text_of<'vm>(stack: Stack<'vm>, entry: i32) -> Result<&'vm str, Fault> {
    stack.label_argument(stack.push_element(entry, 1), "an entry's text")
}

/// Declares a page's entries, and returns the position of the one whose action must run.
fn fill(stack: Stack, menu: WidgetId, entries: i32) -> Result<Option<usize>, Fault> {
    let base = stack.top();
    let mut picked = None;
    for position in 1..=stack.len(entries) {
        stack.charge(1)?;
        let entry = stack.push_element(entries, position);
        match stack.kind(entry) {
            ValueKind::Nil => {}
            ValueKind::Bool if stack.boolean(entry) == Some(false) => {}
            ValueKind::String => {
                let text = stack.label_argument(entry, "an entry")?;
                declare(stack, |ui| ui.label(text, &WidgetOptions::default()))?;
            }
            ValueKind::Function => call_function(stack, entry),
            ValueKind::Table => picked = picked.or(item(stack, menu, entry, position)?.then_some(position)),
            _ => {
                return Err(stack.argument_error(
                    entry,
                    "an entry",
                    "a text with its action, as in { \"Play\", play }",
                ));
            }
        }
        stack.truncate(base);
    }
    Ok(picked)
}

/// Declares one entry, and returns whether its action must run.
fn item(stack: Stack, menu: WidgetId, entry: i32, position: usize) -> Result<bool, Fault> {
    let options = options::read(stack, entry, &[], true)?;
    let text = text_of(stack, entry)?;
    let target = stack.push_element(entry, 2);
    if !matches!(stack.kind(target), ValueKind::Function | ValueKind::Table) {
        let role = format!("what \"{}\" does", &text[..text.floor_char_boundary(60)]);
        return Err(stack.argument_error(target, &role, "a function, or a table of further entries"));
    }
    let opens = is_page(stack, target);
    let name = name_of(stack, entry, position)?;
    declare(stack, |ui| {
        let is_pressed = ui.menu_item(name, text, &options);
        if is_pressed && opens {
            ui.menu_path(menu).push(name);
        }
        is_pressed && !opens
    })
}
