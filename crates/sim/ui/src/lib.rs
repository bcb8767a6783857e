//! The UI: widgets, styles, layout and focus.
//!
//! The UI is immediate: rules declare it again in every frame, which has three steps. [`Ui::begin_frame`]
//! handles the player's input against the last frame's layout. The rules then declare widgets, and learn what
//! was done to them. [`Ui::end_frame`] lays out and paints the widgets of the rules that did not fail.
//! Nothing here depends on Luau, devices or clocks.

mod declare;
mod editor;
mod frame;
mod input;
mod keymap;
mod labels;
mod layout;
mod paint;
mod probe;
mod rebinding;
mod session;
mod style;
mod tree;
mod widgets;
mod window;

pub use frame::Ui;
pub use keymap::{Keymap, SavedKeymap};
pub use session::Session;
pub use style::{Assets, Property, PropertyKind, STATES, Style, Styles};
pub use tree::{WidgetId, WidgetOptions};
pub use widgets::{SliderRange, TextInputOptions, qr_modules};
pub use window::Window;
