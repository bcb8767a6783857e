//! A key with its value, and below it the rows of a list's elements, a map's entries or a record's fields.

use egui::{
    Align, Button, Color32, Label, Layout, Response, RichText, ScrollArea, Sense, Stroke, Ui, UiBuilder, vec2,
};
use gaggle_world::{Constant, Schema, Type};

use super::form::{FormEntry, WidgetKind, text};
use super::widgets;
use crate::theme::{self, ROW};

const BUTTON: f32 = 20.0;
const INDENT: f32 = 10.0;
/// How many elements of a list or a map are shown. The rest can only be edited as text.
const MAX_ELEMENTS: usize = 64;

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    Default,
    /// From the class or the style of this name.
    Inherited(&'a str),
    /// It is set in this file. The name is that of the ancestor whose value it overrides, if any.
    Own(Option<&'a str>),
    /// The selected entities differ.
    Mixed,
    /// It is a part of the value above it.
    Part,
}

pub enum Change {
    Set(Constant),
    /// Gives the shown value to every selected entity.
    CopyToAll,
    Remove,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub label: &'a str,
    pub entry: &'a FormEntry,
    pub origin: Origin<'a>,
    /// The icon and the verb of the button that removes it.
    pub removal: Option<(&'a str, &'a str)>,
    pub depth: usize,
    pub schema: &'a Schema,
}

impl Row<'_> {
    pub fn show(self, ui: &mut Ui, value: &Constant) -> Option<Change> {
        ui.push_id(self.label, |ui| match &self.entry.kind {
            WidgetKind::List(element) if !matches!(value, Constant::Table(_)) => {
                self.list(ui, element, value)
            }
            WidgetKind::Map(key, element) if let Constant::Table(entries) = value => {
                self.map(ui, key, element, value, entries)
            }
            WidgetKind::Record(fields) => self.record(ui, fields, value),
            kind => self.line(ui, value, |ui| widgets::plain(ui, kind, value, self.schema)),
        })
        .inner
    }

    fn line(
        self,
        ui: &mut Ui,
        value: &Constant,
        widget: impl FnOnce(&mut Ui) -> Option<Constant>,
    ) -> Option<Change> {
        let width = ui.available_width();
        let mut change = None;
        let mut wants_toml = false;
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let label = self.label(ui, (width * 0.38).round());
            label.context_menu(|ui| {
                wants_toml = ui.button("Type as TOML").clicked();
                change = self.offer_fields(ui).map(Change::Set);
                if self.origin == Origin::Mixed && ui.button("Give this to all").clicked() {
                    change = Some(Change::CopyToAll);
                }
            });
            let room = ui.available_width() - BUTTON - 4.0;
            let along = Layout::left_to_right(Align::Center);
            let new = widgets::confined(ui, room, along, |ui| {
                if wants_toml {
                    widgets::type_as_toml(ui, value);
                }
                let typed = |ui: &mut Ui| widgets::plain(ui, &WidgetKind::Literal, value, self.schema);
                ui.name_inputs(
                    self.label,
                    |ui| if widgets::is_typed_as_toml(ui) { typed(ui) } else { widget(ui) },
                )
            });
            change = change.take().or(new.map(Change::Set));
            if let Some((icon, verb)) = self.removal
                && small_button(ui, icon, &format!("{verb} {}", self.label)).clicked()
            {
                change = Some(Change::Remove);
            }
        });
        change
    }

    fn label(self, ui: &mut Ui, width: f32) -> Response {
        let (color, dot, hint) = match self.origin {
            Origin::Default => (theme::FAINT, None, "The default".to_owned()),
            Origin::Inherited(name) => {
                (theme::INHERITED, Some(Color32::TRANSPARENT), format!("Inherited from {name}"))
            }
            Origin::Own(None) => (theme::BRIGHT, Some(theme::ACCENT), "Set here".into()),
            Origin::Own(Some(name)) => {
                (theme::ACCENT, Some(theme::ACCENT), format!("Set here, over the value of {name}"))
            }
            Origin::Mixed => (
                theme::TEXT,
                Some(theme::FAINT),
                "The selected entities differ; this is the first one's, which a right click gives to all"
                    .into(),
            ),
            Origin::Part => (theme::FAINT, None, String::new()),
        };
        let (mut rect, response) = ui.allocate_exact_size(vec2(width, ROW), Sense::CLICK);
        if let Some(fill) = dot {
            let edge = Stroke::new(1.0, if fill == Color32::TRANSPARENT { color } else { fill });
            ui.painter().circle(rect.left_center() + vec2(4.0, 0.0), 2.5, fill, edge);
        }
        rect.min.x += 12.0 + INDENT * self.depth as f32;
        let mut inner =
            ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)));
        inner.add(
            Label::new(RichText::new(self.label).color(color)).truncate().show_tooltip_when_elided(false),
        );
        response.on_hover_text(format!("{}\n{hint}", self.label).trim_end())
    }

    fn offer_fields(self, ui: &mut Ui) -> Option<Constant> {
        let fields = Some(&self.entry.can_follow).filter(|fields| !fields.is_empty())?;
        ui.menu_button("Follow a field", |ui| pick(ui, fields, |field| field)).inner?.map(|field| text(field))
    }

    fn part<'b>(&'b self, label: &'b str, entry: &'b FormEntry, is_removable: bool) -> Row<'b> {
        Row {
            label,
            entry,
            origin: Origin::Part,
            removal: is_removable.then_some(("×", "Remove")),
            depth: self.depth + 1,
            schema: self.schema,
        }
    }

    fn list(self, ui: &mut Ui, element: &FormEntry, value: &Constant) -> Option<Change> {
        let old = value.one_or_many();
        let mut change = self.line(ui, value, |ui| {
            let is_added = ui.button("+").accessible_name(format!("Add to {}", self.label)).clicked();
            ui.weak(if old.is_empty() { "empty".into() } else { old.len().to_string() });
            is_added.then(|| {
                Constant::List([old, &[old.last().cloned().unwrap_or_else(|| self.start(element))]].concat())
            })
        });
        for (at, own) in old.iter().enumerate().take(MAX_ELEMENTS) {
            let Some(inner) = self.part(&(at + 1).to_string(), element, true).show(ui, own) else { continue };
            let mut new = old.to_vec();
            match inner {
                Change::Set(own) if !matches!(value, Constant::List(_)) => return Some(Change::Set(own)),
                Change::Set(own) => new[at] = own,
                Change::CopyToAll => continue,
                Change::Remove => {
                    new.remove(at);
                }
            }
            change = Some(Change::Set(Constant::List(new)));
        }
        change
    }

    /// Each entry is a row for its key, and below that a row for its value.
    fn map(
        self,
        ui: &mut Ui,
        key_type: &Type,
        element: &FormEntry,
        value: &Constant,
        old: &[(String, Constant)],
    ) -> Option<Change> {
        let is_free = |key: &str| key_type.parse_key(key).is_some() && old.iter().all(|entry| entry.0 != key);
        let mut change = self.line(ui, value, |ui| {
            let has_room = !matches!(key_type, Type::Choice(choices) if choices.names().len() <= old.len());
            let button =
                ui.add_enabled(has_room, Button::new("+")).accessible_name(format!("Add to {}", self.label));
            ui.weak(if old.is_empty() { "empty".into() } else { old.len().to_string() });
            let key = button.clicked().then(|| new_keys(key_type, old.len()).find(|key| is_free(key)))??;
            Some(Constant::Table([old, &[(key, self.start(element))]].concat()))
        });
        for (at, (key, own)) in old.iter().enumerate().take(MAX_ELEMENTS) {
            // The rows are identified by position, so that an input keeps its focus while the key changes.
            let label = format!("key {}", at + 1);
            let key_row = self.part(&label, element, true);
            let (key_change, value_change) = ui
                .push_id(at, |ui| {
                    let key_change = ui.push_id("key", |ui| {
                        key_row.line(ui, &text(key), |ui| widgets::map_key(ui, key_type, key, is_free))
                    });
                    let label = format!("value {}", at + 1);
                    (key_change.inner, key_row.part(&label, element, false).show(ui, own))
                })
                .inner;
            let with = |entry: Option<(String, Constant)>| {
                Some(Change::Set(Constant::Table([&old[..at], entry.as_slice(), &old[at + 1..]].concat())))
            };
            match (key_change, value_change) {
                (Some(Change::Remove), _) => change = with(None),
                (Some(Change::Set(Constant::Text(new))), _) if is_free(&new) => {
                    change = with(Some((new, own.clone())))
                }
                (_, Some(Change::Set(new))) => change = with(Some((key.clone(), new))),
                _ => {}
            }
        }
        change
    }

    /// The value for a list's first element. It avoids "none", which would be useless there.
    fn start(self, element: &FormEntry) -> Constant {
        let first = match &element.kind {
            WidgetKind::Choice(choices) => choices.names().find(|name| !name.is_empty()).map(text),
            WidgetKind::Asset(fits) => FormEntry::asset("", *fits, self.schema).map(|entry| entry.default),
            _ => None,
        };
        first.filter(|_| element.default == text("")).unwrap_or_else(|| element.default.clone())
    }

    fn record(self, ui: &mut Ui, fields: &[FormEntry], value: &Constant) -> Option<Change> {
        let is_short = !matches!(value, Constant::Table(_));
        let old = if is_short {
            Vec::from_iter(fields.first().map(|first| (first.key.clone(), value.clone())))
        } else {
            value.entries().to_vec()
        };
        let own = |key: &str| old.iter().find(|entry| entry.0 == key).map(|entry| &entry.1);
        let with = |key: &str, new: Option<Constant>| {
            let others = old.iter().filter(|entry| entry.0 != key).cloned();
            Constant::Table(others.chain(new.map(|new| (key.to_owned(), new))).collect())
        };
        // A field that a file may give in place of the whole record is shown on the record's own line.
        let head = fields
            .first()
            .filter(|first| !first.is_optional && fields[1..].iter().all(|field| field.is_optional));
        let missing =
            Vec::from_iter(fields.iter().filter(|field| field.is_optional && own(&field.key).is_none()));
        let mut change = self.line(ui, value, |ui| {
            let menu = (!missing.is_empty())
                .then(|| ui.menu_button("+", |ui| pick(ui, &missing, |field| &field.key).copied()));
            let added =
                menu.and_then(|menu| menu.inner?).map(|field| with(&field.key, Some(field.default.clone())));
            let set = head.and_then(|head| {
                let new =
                    widgets::plain(ui, &head.kind, own(&head.key).unwrap_or(&head.default), self.schema)?;
                Some(if is_short { new } else { with(&head.key, Some(new)) })
            });
            added.or(set)
        });
        for field in fields
            .iter()
            .skip(usize::from(head.is_some()))
            .filter(|field| !field.is_optional || own(&field.key).is_some())
        {
            let row = self.part(&field.key, field, own(&field.key).is_some());
            match row.show(ui, own(&field.key).unwrap_or(&field.default)) {
                Some(Change::Set(new)) => change = Some(Change::Set(with(&field.key, Some(new)))),
                Some(Change::Remove) => change = Some(Change::Set(with(&field.key, None))),
                Some(Change::CopyToAll) | None => {}
            }
        }
        change
    }
}

/// Keys to try for a new entry of a map that has `len` entries.
fn new_keys(ty: &Type, len: usize) -> impl Iterator<Item = String> {
    (0..=len).filter_map(move |number| match ty {
        Type::Choice(choices) => choices.names().nth(number).map(str::to_owned),
        Type::Text => Some(format!("key{}", number + 1)),
        _ => Some(number.to_string()),
    })
}

pub fn small_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    let button = Button::new(RichText::new(icon).color(theme::FAINT)).frame_when_inactive(false).small();
    ui.scope(|ui| {
        ui.spacing_mut().button_padding.x = 0.0;
        ui.add_sized([BUTTON, ROW], button).accessible_name(name).on_hover_text(name)
    })
    .inner
}

/// Shows the items of a menu, and returns the one that was clicked.
pub fn pick<'a, T>(ui: &mut Ui, items: &'a [T], name: impl Fn(&T) -> &str) -> Option<&'a T> {
    let all = |ui: &mut Ui| items.iter().filter(|item| ui.button(name(item)).clicked()).last();
    ScrollArea::vertical().max_height(420.0).show(ui, all).inner
}
