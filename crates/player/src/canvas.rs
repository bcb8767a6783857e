//! One player in a page's canvas. The page has the main loop, and reports the devices by the browser's names.

use std::time::Duration;

use gaggle_present::{Action, Key, MouseButton, PadButton, Play, Stick};
use gaggle_render::{Layout, RenderError};
use glam::{UVec2, Vec2};

use crate::Monitor;
use crate::input::{self, Mapping};

/// In the order of the browsers' "standard" gamepad.
const PAD_BUTTONS: [PadButton; 16] = {
    use PadButton::*;
    [
        South,
        East,
        West,
        North,
        LeftBumper,
        RightBumper,
        LeftTrigger,
        RightTrigger,
        Select,
        Start,
        LeftStick,
        RightStick,
        Up,
        Down,
        Left,
        Right,
    ]
};

pub struct Canvas {
    pub mapping: Mapping,
    /// `None` from the loss of a device until the page has opened another.
    pub monitor: Option<Monitor>,
    resolution: UVec2,
    layout: Layout,
}

impl Canvas {
    pub fn new(resolution: UVec2, actions: &[Action]) -> Self {
        Self {
            mapping: Mapping::new(actions, 1),
            monitor: None,
            resolution,
            layout: Layout::natural(resolution, 1),
        }
    }

    /// In real pixels.
    pub fn resize(&mut self, size: UVec2) {
        if size.min_element() > 0 {
            let limit = self.monitor.as_ref().map_or(u32::MAX, |monitor| monitor.renderer.largest_side());
            let shrink = (limit as f32 / size.max_element() as f32).min(1.0);
            self.layout = Layout::new((size.as_vec2() * shrink).as_uvec2(), self.resolution, 1);
        }
    }

    /// `code` is a keyboard event's. Says whether the key does anything here.
    pub fn key(&mut self, code: &str, down: bool, is_repeat: bool, game: &mut dyn Play) -> bool {
        let Some(key) = input::key(code) else { return false };
        self.mapping.key(key, down);
        if key == Key::F3 && down && !is_repeat {
            game.toggle_stats();
        }
        key == Key::F3 || self.mapping.binds(key)
    }

    /// `place` is a share of the canvas's size, and `buttons` has a pointer event's bits.
    pub fn pointer(&mut self, place: Vec2, buttons: u16) {
        self.mapping.cursor(place * self.layout.picture().as_vec2());
        for (bit, button) in
            [MouseButton::Left, MouseButton::Right, MouseButton::Middle].into_iter().enumerate()
        {
            self.mapping.mouse_button(button, buttons >> bit & 1 == 1, &self.layout);
        }
    }

    /// A "standard" gamepad's whole state, with a bit for each button.
    pub fn gamepad(&mut self, pad: usize, buttons: u16, axes: &[f32]) {
        for (bit, button) in PAD_BUTTONS.into_iter().enumerate() {
            self.mapping.pad_button(pad, button, buttons >> bit & 1 == 1);
        }
        for (stick, tilt) in [Stick::Left, Stick::Right].into_iter().zip(axes.chunks_exact(2)) {
            self.mapping.stick(pad, stick, Vec2::from_slice(tilt));
        }
    }

    pub fn advance(&mut self, now: Duration, game: &mut dyn Play) -> Result<(), String> {
        let controls = self.mapping.controls(&self.layout, |seat| game.view(seat).camera);
        game.advance(now, controls)
    }

    /// Says whether a frame was shown.
    pub fn draw(&mut self, game: &dyn Play) -> Result<bool, RenderError> {
        let shown =
            self.monitor.as_mut().map_or(Ok(false), |monitor| monitor.show(game, self.layout, None, || ()));
        if let Err(RenderError::DeviceLost(_)) = shown {
            self.monitor = None;
            return Ok(false);
        }
        shown
    }
}
