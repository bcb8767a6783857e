//! The widgets. One that has a value takes the game's value and returns the player's.

mod menu;
mod multiplayer;
mod qr_code;
mod settings;

use glam::vec2;
pub(crate) use multiplayer::MultiplayerForm;
pub(crate) use qr_code::QrCode;
pub use qr_code::qr_modules;

use crate::input::Interaction;
use crate::style::{Length, WidgetPart};
use crate::tree::{Node, NodeContent, WidgetRole};
use crate::{Ui, WidgetId, WidgetOptions};

/// A slider's values.
#[derive(Clone, Copy)]
pub struct SliderRange {
    pub min: f64,
    pub max: f64,
    pub step: Option<f64>,
}

/// A text input's settings.
pub struct TextInputOptions<'a> {
    pub placeholder: &'a str,
    /// In characters.
    pub max_len: usize,
}

impl Node {
    fn write(&mut self, text: &str) -> &mut Self {
        self.content =
            NodeContent::Text(text[..text.floor_char_boundary(gaggle_text::MAX_TEXT_BYTES)].into());
        self
    }
}

impl Ui {
    fn add_new(&mut self, part: WidgetPart, role: WidgetRole, options: &WidgetOptions) -> &mut Node {
        let id = self.identify(options);
        self.add(id, part, role, options, false)
    }

    /// Adds a widget that is a row: its caption, and then what `fill` adds.
    fn row(
        &mut self,
        id: WidgetId,
        kind: (WidgetPart, WidgetRole),
        options: &WidgetOptions,
        caption: (&str, bool),
        fill: impl FnOnce(&mut Self),
    ) {
        let (part, role) = kind;
        let (label, is_checked) = caption;
        let depth = self.depth();
        self.add(id, part, role, options, is_checked);
        self.enter();
        if !label.is_empty() {
            self.add_part(WidgetPart::Caption, WidgetRole::Inert).write(label);
        }
        fill(self);
        self.close_to(depth);
    }

    /// Widgets go into the box until [`Ui::close_to`].
    pub fn open_box(&mut self, options: &WidgetOptions) {
        self.add_new(WidgetPart::Box, WidgetRole::Inert, options);
        self.enter();
    }

    pub fn label(&mut self, text: &str, options: &WidgetOptions) {
        self.add_new(WidgetPart::Label, WidgetRole::Inert, options).write(text);
    }

    /// The options name the image.
    pub fn image(&mut self, options: &WidgetOptions) {
        self.add_new(WidgetPart::Image, WidgetRole::Inert, options).content = NodeContent::Image;
    }

    /// Returns whether it was pressed.
    pub fn button(&mut self, text: &str, options: &WidgetOptions) -> bool {
        let id = self.add_new(WidgetPart::Button, WidgetRole::Button, options).write(text).id;
        self.interaction(id).is_some()
    }

    pub fn toggle(&mut self, label: &str, is_on: bool, options: &WidgetOptions) -> bool {
        let id = self.identify(options);
        let is_on = is_on != self.interaction(id).is_some();
        self.row(id, (WidgetPart::Toggle, WidgetRole::Button), options, (label, is_on), |ui| {
            ui.add_part(WidgetPart::ToggleTrack, WidgetRole::Inert);
            ui.enter();
            ui.add_part(WidgetPart::ToggleKnob, WidgetRole::Inert).look.anchor =
                Some(vec2(is_on.into(), 0.5));
        });
        is_on
    }

    pub fn slider(
        &mut self,
        label: &str,
        value: f64,
        SliderRange { min, max, step }: SliderRange,
        options: &WidgetOptions,
    ) -> f64 {
        const KEY_STEPS: f64 = 20.0;
        // The last rounding takes the noise out of sums such as 0.1 + 0.2.
        let snapped =
            |value: f64, step: f64| ((min + ((value - min) / step).round() * step) * 1e9).round() / 1e9;
        let id = self.identify(options);
        let key_step = step.unwrap_or((max - min) / KEY_STEPS);
        let value = match self.interaction(id) {
            Some(Interaction::Step(by)) => {
                snapped(value + f64::from(by) * key_step, key_step).max(min).min(max)
            }
            Some(Interaction::Slide(share)) => {
                snapped(min + (max - min) * f64::from(share), step.unwrap_or((max - min) / 1000.0))
                    .max(min)
                    .min(max)
            }
            _ => value,
        };
        let share = share((value - min) / (max - min));
        self.row(id, (WidgetPart::Slider, WidgetRole::Slider), options, (label, false), |ui| {
            ui.add_part(WidgetPart::SliderTrack, WidgetRole::Handle).look.grow = label.is_empty().into();
            ui.enter();
            ui.fill(WidgetPart::SliderFill, share);
            ui.add_part(WidgetPart::SliderKnob, WidgetRole::Inert).look.anchor = Some(vec2(share, 0.5));
        });
        value
    }

    pub fn bar(&mut self, filled: f64, options: &WidgetOptions) {
        self.add_new(WidgetPart::Bar, WidgetRole::Inert, options);
        self.enter();
        self.fill(WidgetPart::BarFill, share(filled));
        self.open.pop();
    }

    /// Adds a fill over a fraction of the open node, with at most that node's corner radius.
    fn fill(&mut self, part: WidgetPart, share: f32) {
        let radius = self.nodes.last().map_or(0.0, |track| track.look.radius);
        let look = &mut self.add_part(part, WidgetRole::Inert).look;
        look.width = Length::Share(share);
        look.height = Length::Share(1.0);
        look.radius = look.radius.min(radius);
    }

    /// Shows one of the choices at a time. There must be at least one.
    pub fn choice(&mut self, label: &str, choices: &[&str], chosen: usize, options: &WidgetOptions) -> usize {
        let id = self.identify(options);
        let chosen = match self.interaction(id) {
            Some(Interaction::Step(-1)) => chosen + choices.len() - 1,
            Some(_) => chosen + 1,
            None => chosen,
        } % choices.len();
        self.row(id, (WidgetPart::Choice, WidgetRole::Choice), options, (label, false), |ui| {
            ui.add_part(WidgetPart::ChoiceValue, WidgetRole::Handle).look.grow = label.is_empty().into();
            ui.enter();
            for text in ["◂", choices[chosen], "▸"] {
                ui.add_part(WidgetPart::Caption, WidgetRole::Inert).write(text).look.grow = 0.0;
            }
        });
        chosen
    }

    /// Returns the item that the player has just picked.
    pub fn list(
        &mut self,
        items: &[&str],
        selected: Option<usize>,
        options: &WidgetOptions,
    ) -> Option<usize> {
        let list = self.add_new(WidgetPart::List, WidgetRole::Inert, options).id;
        let picked = (0..items.len()).find(|index| self.interaction(list.with(index)).is_some());
        if std::mem::replace(&mut self.remember(list).selected, selected) != selected {
            self.scroll_target = selected.map(|index| list.with(index)).or(self.scroll_target);
        }
        self.enter();
        for (index, item) in items.iter().enumerate() {
            let is_selected = picked.or(selected) == Some(index);
            let wants_focus = options.wants_focus && index == selected.unwrap_or(0);
            let options = WidgetOptions { wants_focus, ..WidgetOptions::default() };
            self.add(list.with(index), WidgetPart::ListItem, WidgetRole::Button, &options, is_selected)
                .write(item);
        }
        self.open.pop();
        picked
    }

    /// Returns the text, and whether the player has submitted it. With no `value`, it keeps its own text until then.
    pub fn input(
        &mut self,
        label: &str,
        value: Option<&str>,
        field: TextInputOptions,
        options: &WidgetOptions,
    ) -> (String, bool) {
        let id = self.identify(options);
        let is_entered = self.interaction(id).is_some();
        let editor = &mut self.remember(id).editor;
        editor.max_len = field.max_len;
        let is_edited = std::mem::take(&mut editor.is_edited);
        let text = match value.filter(|_| !is_edited) {
            Some(value) => {
                editor.set(&value[..value.floor_char_boundary(gaggle_text::MAX_TEXT_BYTES)]);
                value.to_owned()
            }
            None => editor.text.clone(),
        };
        if is_entered && value.is_none() {
            editor.set("");
        }
        let placeholder =
            &field.placeholder[..field.placeholder.floor_char_boundary(gaggle_text::MAX_TEXT_BYTES)];
        self.row(id, (WidgetPart::Input, WidgetRole::Input), options, (label, false), |ui| {
            let node = ui.add_part(WidgetPart::InputField, WidgetRole::Handle);
            node.content = NodeContent::TextInput(placeholder.into());
            node.look.grow = 1000.0;
        });
        (text, is_entered)
    }
}

/// Clamps to between 0 and 1. NaN, such as 0 out of 0, becomes 0.
fn share(number: f64) -> f32 {
    if number > 0.0 { number.min(1.0) as f32 } else { 0.0 }
}
