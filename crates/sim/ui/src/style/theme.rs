//! The built-in theme. Its states are tints and rings, so that they still show on a game's own colours.

use gaggle_present::Align;
use glam::Vec2;
use taffy::{AlignItems, JustifyContent};

use super::{ComputedStyle, Length, Paint, Sides, WidgetState};

const TEXT: Paint = Paint::Color([238, 241, 246, 255]);
const PANEL: Paint = Paint::Color([22, 27, 39, 255]);
const RAISED: Paint = Paint::Color([44, 53, 73, 255]);
const SUNKEN: Paint = Paint::Color([9, 12, 19, 215]);
const TRACK: Paint = Paint::Color([62, 73, 98, 255]);
const EDGE: Paint = Paint::Color([255, 255, 255, 30]);

macro_rules! parts {
    ($($part:ident: $($name:literal)+,)*) => {
        /// A widget, or a piece of one.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum WidgetPart { $($part,)* }

        impl WidgetPart {
            /// The styles that apply to every one of its kind.
            pub fn style_names(self) -> &'static [&'static str] {
                match self { $(Self::$part => &[$($name),+],)* }
            }
        }
    };
}

parts! {
    Box: "box",
    Label: "label",
    Image: "image",
    QrCode: "qr_code",
    Button: "button",
    Caption: "caption",
    Toggle: "toggle",
    ToggleTrack: "toggle_track",
    ToggleKnob: "toggle_knob",
    Slider: "slider",
    SliderTrack: "slider_track",
    SliderFill: "slider_fill",
    SliderKnob: "slider_knob",
    Choice: "choice",
    ChoiceValue: "choice_value",
    Bar: "bar",
    BarFill: "bar_fill",
    List: "list",
    ListItem: "list_item",
    Input: "input",
    InputField: "input_field",
    Menu: "menu",
    MenuTitle: "menu_title",
    MenuPage: "menu_page",
    MenuItem: "button" "menu_item",
    SettingsRow: "settings_row",
    SettingsKey: "button" "settings_key",
    SettingsNote: "settings_note",
    SessionCode: "session_code",
    SessionError: "session_error",
}

/// The style at the root. The text size scales with the view: it is 22 at a height of 720, and 11 at 270.
pub fn root(height: f32) -> ComputedStyle {
    let size = (4.4 + height * 0.0245).round().clamp(8.0, 512.0);
    ComputedStyle { size, color: TEXT, accent: [255, 179, 71, 255], ..ComputedStyle::default() }
}

/// Applies the theme to a widget. Lengths are whole pixels, in proportion to the text size.
pub fn apply(look: &mut ComputedStyle, part: WidgetPart, state: WidgetState) {
    let size = look.size;
    let em = |share: f32| (share * size).round().max(1.0);
    let pixels = |share| Length::Pixels(em(share));
    let hairline = em(0.04);
    let surface = |look: &mut ComputedStyle, background, radius| {
        if look.image.is_none() {
            look.background = background;
            look.radius = radius;
        }
    };
    let framed = |look: &mut ComputedStyle, background, radius| {
        surface(look, background, radius);
        look.border = if look.image.is_none() { hairline } else { 0.0 };
        look.border_color = EDGE;
    };
    match part {
        WidgetPart::Box | WidgetPart::Label | WidgetPart::Image | WidgetPart::QrCode => {}
        WidgetPart::Button | WidgetPart::MenuItem | WidgetPart::SettingsKey => {
            framed(look, RAISED, em(0.36));
            look.padding = if part == WidgetPart::SettingsKey {
                Sides::even(em(0.5), em(0.15))
            } else {
                Sides::even(em(1.0), em(0.36))
            };
            look.text_align = Align::Center;
            if part == WidgetPart::SettingsKey {
                look.min_width = pixels(2.2);
            }
            apply_state(look, state);
        }
        WidgetPart::Toggle
        | WidgetPart::Slider
        | WidgetPart::Choice
        | WidgetPart::Input
        | WidgetPart::ListItem => {
            look.direction = true;
            look.gap = em(0.9);
            look.radius = em(0.36);
            look.padding = Sides::even(em(0.5), em(if part == WidgetPart::Input { 0.18 } else { 0.3 }));
            look.text_align = Align::Left;
            if part == WidgetPart::ListItem && state.is_checked {
                look.background = RAISED;
                look.color = Paint::Accent;
            }
            apply_state(look, state);
        }
        WidgetPart::Caption => {
            look.grow = 1.0;
            look.text_align = Align::Left;
        }
        WidgetPart::ToggleTrack => {
            surface(look, TRACK, size);
            look.width = pixels(2.0);
            look.height = Length::Pixels(em(0.76) + 2.0 * em(0.16));
            look.overlay = if state.is_checked && look.image.is_none() { Paint::Accent } else { Paint::NONE };
        }
        WidgetPart::ToggleKnob | WidgetPart::SliderKnob => {
            surface(look, TEXT, size);
            let side = pixels(if part == WidgetPart::ToggleKnob { 0.76 } else { 0.95 });
            look.width = side;
            look.height = side;
            look.margin = (part == WidgetPart::ToggleKnob).then(|| Sides::even(em(0.16), 0.0));
        }
        WidgetPart::SliderTrack => {
            surface(look, TRACK, size);
            look.width = pixels(8.0);
            look.height = pixels(0.3);
        }
        WidgetPart::SliderFill | WidgetPart::BarFill => surface(look, Paint::Accent, size),
        WidgetPart::ChoiceValue => {
            look.direction = true;
            look.justify = JustifyContent::SPACE_BETWEEN;
            look.min_width = pixels(8.0);
            look.gap = em(0.5);
        }
        WidgetPart::Bar => {
            framed(look, SUNKEN, size);
            look.direction = true;
            look.min_width = pixels(6.0);
            look.height = pixels(0.7);
        }
        WidgetPart::List => {
            framed(look, SUNKEN, em(0.45));
            look.padding = Sides::even(em(0.18), em(0.18));
            look.scroll = true;
            look.min_width = pixels(10.0);
            look.max_height = pixels(10.0);
        }
        WidgetPart::InputField => {
            framed(look, SUNKEN, em(0.27));
            look.padding = Sides::even(em(0.4), em(0.18));
            look.width = pixels(8.0);
        }
        WidgetPart::Menu => {
            framed(look, PANEL, em(0.7));
            look.glow = if look.image.is_none() { em(1.2) } else { 0.0 };
            look.anchor = Some(Vec2::splat(0.5));
            look.backdrop = Paint::Color([5, 7, 12, 110]);
            look.padding = Sides::even(em(0.45), em(1.1));
            look.gap = em(0.8);
            look.min_width = pixels(16.0);
            look.max_height = Length::Share(0.94);
        }
        WidgetPart::MenuTitle => {
            look.size = em(1.5);
            look.text_align = Align::Center;
            look.padding = Sides::even(em(0.65), 0.0);
        }
        WidgetPart::MenuPage => {
            look.padding = Sides::even(em(0.65), 0.0);
            look.gap = em(0.36);
            look.scroll = true;
            look.text_align = Align::Center;
        }
        WidgetPart::SettingsRow => {
            look.direction = true;
            look.wrap = true;
            look.align = Some(AlignItems::CENTER);
            look.gap = em(0.27);
            look.padding.before.x = em(0.5);
        }
        WidgetPart::SessionCode => {
            look.size = size * 2.0;
            look.color = Paint::Accent;
        }
        WidgetPart::SessionError => {
            look.color = Paint::Accent;
            look.max_width = pixels(24.0);
        }
        WidgetPart::SettingsNote => {
            look.size = em(0.82).max(8.0);
            look.color = Paint::Accent;
            look.text_align = Align::Center;
        }
    }
}

fn apply_state(look: &mut ComputedStyle, state: WidgetState) {
    if state.is_pressed {
        look.overlay = Paint::Color([0, 0, 0, 50]);
    } else if state.is_hovered || state.has_focus {
        look.overlay = Paint::Color([255, 255, 255, 18]);
    }
    if state.has_focus {
        look.ring = Paint::Accent;
    }
    if state.is_disabled {
        look.opacity = 0.4;
    }
}
