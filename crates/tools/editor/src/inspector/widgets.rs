//! The widget for each kind of value that fits on one line. Each gives the new value, if the author has changed it.

use egui::color_picker::{Alpha, color_edit_button_hsva};
use egui::ecolor::Hsva;
use egui::{
    Align, ComboBox, DragValue, Key, Layout, PopupCloseBehavior, Rangef, Rect, RichText, TextEdit, Ui,
    UiBuilder, vec2,
};
use gaggle_splice::{literal, parse_literal};
use gaggle_world::{Color, Constant, Schema, Type};

use super::form::{NumberScale, WidgetKind, text};
use crate::theme::{ERROR, ROW};

/// A list of at least this many choices gets a search box.
const MIN_FOR_SEARCH: usize = 12;
const MAX_LISTED: usize = 300;

/// Shows the widget for a value, in the remaining width.
pub fn plain(ui: &mut Ui, kind: &WidgetKind, value: &Constant, schema: &Schema) -> Option<Constant> {
    match (kind, value) {
        _ if is_typed_as_toml(ui) => toml(ui, value),
        (WidgetKind::Fixed(why), _) => {
            ui.weak(*why);
            None
        }
        (WidgetKind::Flag, &Constant::Bool(mut flag)) => {
            ui.checkbox(&mut flag, "").changed().then_some(Constant::Bool(flag))
        }
        (WidgetKind::Number(scale), &Constant::Number(old)) => {
            number(ui, scale, old, ui.available_width()).map(Constant::Number)
        }
        (WidgetKind::Pair(scale), &Constant::Number(both)) => pair(ui, scale, [both; 2]),
        (WidgetKind::Pair(scale), Constant::List(axes))
            if let [Constant::Number(x), Constant::Number(y)] = axes[..] =>
        {
            pair(ui, scale, [x, y])
        }
        (WidgetKind::Color, Constant::Text(hex)) if let Some(old) = Color::parse(hex) => color(ui, old, hex),
        (WidgetKind::Text, Constant::Text(old)) => {
            let mut new = old.clone();
            let edit = if old.contains('\n') {
                TextEdit::multiline(&mut new).desired_rows(2)
            } else {
                TextEdit::singleline(&mut new)
            };
            ui.add(edit.desired_width(f32::INFINITY)).changed().then_some(Constant::Text(new))
        }
        (WidgetKind::Choice(choices), Constant::Text(old)) => choice(ui, old, choices.names()).map(text),
        (WidgetKind::Asset(fits), Constant::Text(old)) => {
            let files = schema.catalog().files().filter(|(_, entry)| fits(&entry.kind));
            choice(ui, old, files.map(|(_, entry)| entry.name.as_str())).map(text)
        }
        _ => toml(ui, value),
    }
}

/// Shows a map's key. A typed key takes effect when the box loses focus, since renaming an entry may move it in
/// the file.
pub fn map_key(ui: &mut Ui, ty: &Type, old: &str, is_free: impl Fn(&str) -> bool) -> Option<Constant> {
    if let Type::Choice(choices) = ty {
        return choice(ui, old, choices.names().filter(|name| *name == old || is_free(name))).map(text);
    }
    let id = ui.scope_id().with("key");
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| old.to_owned());
    let color = (typed != old && !is_free(&typed)).then_some(ERROR);
    let response =
        ui.add(TextEdit::singleline(&mut typed).text_color_opt(color).desired_width(f32::INFINITY));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
        return None;
    }
    (typed != old).then_some(Constant::Text(typed))
}

/// A child `Ui` that takes exactly this width, whatever is put in it.
pub fn confined<T>(ui: &mut Ui, width: f32, layout: Layout, fill: impl FnOnce(&mut Ui) -> T) -> T {
    let rect = Rect::from_min_size(ui.cursor().min, vec2(width, ROW));
    let mut inner = ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    inner.shrink_clip_rect(Rect::from_x_y_ranges(rect.x_range().expand(1.0), Rangef::EVERYTHING));
    let outcome = fill(&mut inner);
    ui.allocate_space(vec2(width, inner.min_rect().height().max(ROW)));
    outcome
}

fn number(ui: &mut Ui, scale: &NumberScale, own: f64, width: f32) -> Option<f64> {
    let (old, range, step, unit) = match scale.is_angle {
        true => (
            (own.to_degrees() * 100.0).round() / 100.0,
            scale.range.start().to_degrees()..=scale.range.end().to_degrees(),
            1.0,
            "°",
        ),
        false => (own, scale.range.clone(), scale.step, ""),
    };
    let mut new = old;
    let drag = DragValue::new(&mut new).range(range).clamp_existing_to_range(false).speed(step);
    // All its digits are shown, since what is shown is read back after typing.
    // The unit is no `suffix`, which would take the key's place as the input's name.
    let drag = drag
        .custom_formatter(|number, _| literal(&Constant::Number(number)) + unit)
        .custom_parser(|typed| typed.trim().trim_end_matches(unit).trim().parse().ok())
        .clip_text(true);
    confined(ui, width, Layout::left_to_right(Align::Center), |ui| ui.add(drag.min_size(vec2(width, ROW))));
    let written = match scale {
        NumberScale { is_angle: true, .. } => {
            ((new.to_radians() * 1e4).round() / 1e4).clamp(*scale.range.start(), *scale.range.end())
        }
        NumberScale { is_whole: true, .. } => new.round(),
        _ => new,
    };
    (new != old && written != own && written.is_finite()).then_some(written)
}

fn pair(ui: &mut Ui, scale: &NumberScale, old: [f64; 2]) -> Option<Constant> {
    let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
    let new = old.map(|axis| number(ui, scale, axis, width));
    (new != [None; 2])
        .then(|| Constant::List([0, 1].map(|at| Constant::Number(new[at].unwrap_or(old[at]))).into()))
}

fn color(ui: &mut Ui, old: Color, written: &str) -> Option<Constant> {
    // The picker's state is kept between frames, since a grey would lose its hue. egui's own conversion to bytes
    // is not used, since it loses the colour of a fully transparent value.
    let id = ui.scope_id().with("picker");
    let [red, green, blue, alpha] = old.0;
    let bytes = |hsva: Hsva| {
        let [red, green, blue] = hsva.to_srgb();
        Color([red, green, blue, (hsva.a * 255.0).round() as u8])
    };
    let kept = ui.data(|data| data.get_temp::<Hsva>(id)).filter(|&kept| bytes(kept) == old);
    let mut hsva =
        kept.unwrap_or(Hsva { a: f32::from(alpha) / 255.0, ..Hsva::from_srgb([red, green, blue]) });
    let picked = color_edit_button_hsva(ui, &mut hsva, Alpha::OnlyBlend).changed().then(|| bytes(hsva));
    ui.data_mut(|data| data.insert_temp(id, hsva));
    let typed = typing(ui, written)
        .0
        .and_then(|hex| Color::parse(&format!("#{}", hex.trim().trim_start_matches('#'))));
    typed.or(picked).filter(|&new| new != old).map(|new| text(&new.to_string()))
}

pub fn choice<'a>(ui: &mut Ui, old: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let shown = |name: &str| if name.is_empty() { RichText::new("none").weak() } else { RichText::new(name) };
    let id = ui.scope_id().with("search");
    let menu =
        ComboBox::from_id_salt("choice").selected_text(shown(old)).width(ui.available_width()).truncate();
    let response = menu.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
        let names = Vec::from_iter(names);
        let mut search = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_default();
        if names.len() >= MIN_FOR_SEARCH {
            ui.add(TextEdit::singleline(&mut search).hint_text("Search").desired_width(160.0))
                .accessible_name("Search the choices")
                .request_focus();
            ui.data_mut(|data| data.insert_temp(id, search.clone()));
        }
        let found = Vec::from_iter(
            names
                .into_iter()
                .filter(|name| name.to_lowercase().contains(&search.to_lowercase()))
                .take(MAX_LISTED),
        );
        let clicked =
            found.iter().filter(|name| ui.selectable_label(**name == old, shown(name)).clicked()).last();
        let entered =
            found.first().filter(|_| !search.is_empty() && ui.input(|input| input.key_pressed(Key::Enter)));
        let chosen = clicked.or(entered).copied();
        if chosen.is_some() {
            ui.close();
        }
        chosen
    });
    if response.inner.is_none() {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    response.inner.flatten().filter(|new| *new != old)
}

fn typing_id(ui: &Ui) -> egui::Id {
    ui.scope_id().with("typing")
}

/// A text box that keeps the typed text while it has focus, even if the value is formatted differently.
/// Returns the text if it has changed, and whether the box has focus.
fn typing(ui: &mut Ui, shown: &str) -> (Option<String>, bool) {
    let id = typing_id(ui);
    let kept =
        ui.data(|data| data.get_temp::<String>(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut typed = kept.unwrap_or_else(|| shown.to_owned());
    let response = ui.add(
        TextEdit::singleline(&mut typed)
            .id(id)
            .code_editor()
            .lock_focus(false)
            .desired_width(f32::INFINITY)
            .min_size(vec2(0.0, ROW)),
    );
    ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    (response.changed().then_some(typed), ui.memory(|memory| memory.has_focus(id)))
}

/// Makes the value of this `Ui` a box for any TOML, until the author leaves it.
pub fn type_as_toml(ui: &Ui, value: &Constant) {
    ui.memory_mut(|memory| memory.request_focus(typing_id(ui)));
    ui.data_mut(|data| {
        data.insert_temp(typing_id(ui), literal(value));
        data.insert_temp(typing_id(ui), true);
    });
}

pub fn is_typed_as_toml(ui: &Ui) -> bool {
    ui.data(|data| data.get_temp(typing_id(ui))) == Some(true)
}

/// A text box for any TOML value. Plain words need no quotes.
fn toml(ui: &mut Ui, value: &Constant) -> Option<Constant> {
    let (typed, has_focus) = typing(ui, &literal(value));
    let id = typing_id(ui);
    ui.data_mut(|data| data.insert_temp(id, has_focus));
    let typed = typed?;
    let is_plain = !typed.trim().is_empty() && !typed.trim().starts_with(['[', '{', '"', '\'', '-', '+']);
    parse_literal(&typed).or_else(|| is_plain.then(|| text(typed.trim())))
}
