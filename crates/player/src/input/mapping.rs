//! Turns what devices report into the state of actions. It touches no device itself.

use gaggle_present::{
    Action, ActionState, AxesSource, Bindings, ButtonSource, Camera, Controls, Key, MouseButton, PadButton,
    Stick,
};
use gaggle_render::Layout;
use glam::Vec2;

/// The share of a stick's reach that counts as rest.
const DEAD_ZONE: f32 = 0.2;

pub fn at_rest(actions: &[Action]) -> Controls {
    actions.iter().map(|action| action.bindings.at_rest()).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Device {
    /// The keyboard, the mouse and the touch screen.
    Desk,
    Pad(usize),
}

/// What is held and tilted for one player.
#[derive(Clone, Default)]
struct Seat {
    held: Vec<(Device, ButtonSource)>,
    tilted: Vec<(Device, Stick, Vec2)>,
    /// The actions whose controls on a touch screen have a finger on them, and where a stick is pushed.
    touched: Vec<(usize, Vec2)>,
    /// Virtual pixels from the centre of the view.
    pointer: Vec2,
}

impl Seat {
    fn holds(&self, button: ButtonSource) -> bool {
        self.held.iter().any(|&(_, held)| held == button)
    }

    fn direction(&self, source: &AxesSource) -> Vec2 {
        match *source {
            AxesSource::Buttons(buttons) => {
                let [up, left, down, right] = buttons.map(|button| f32::from(self.holds(button)));
                Vec2::new(right - left, down - up)
            }
            AxesSource::Stick(wanted) => {
                self.tilted.iter().filter(|&&(_, stick, _)| stick == wanted).map(|&(.., tilt)| tilt).sum()
            }
        }
    }
}

pub struct Mapping {
    actions: Vec<Action>,
    seats: Vec<Seat>,
    controls: Vec<Controls>,
    keyboard_seat: usize,
    tab_changes_seat: bool,
    /// In the window's real pixels.
    cursor: Option<Vec2>,
    focused: bool,
}

impl Mapping {
    pub fn new(actions: &[Action], seats: usize) -> Self {
        Self {
            actions: actions.to_vec(),
            seats: vec![Seat::default(); seats],
            controls: vec![at_rest(actions); seats],
            keyboard_seat: 0,
            tab_changes_seat: seats > 1 && !actions.iter().any(|action| binds(action, Key::Tab)),
            cursor: None,
            focused: true,
        }
    }

    /// The seat that the keyboard and the mouse drive.
    pub fn keyboard_seat(&self) -> usize {
        self.keyboard_seat
    }

    /// Whether any action listens to the key.
    pub fn binds(&self, key: Key) -> bool {
        self.actions.iter().any(|action| binds(action, key))
    }

    /// Each seat's controls, with pointers placed in the world by each seat's camera.
    pub fn controls(&mut self, layout: &Layout, camera: impl Fn(usize) -> Camera) -> &[Controls] {
        if let Some(cursor) = self.cursor {
            self.seats[self.keyboard_seat].pointer = layout.viewport(self.keyboard_seat).offset_of(cursor);
        }
        for (index, (seat, controls)) in self.seats.iter().zip(&mut self.controls).enumerate() {
            let Camera { position, zoom } = camera(index);
            let world = position + seat.pointer / zoom;
            for state in controls {
                if let ActionState::Pointer(point) = state
                    && world.is_finite()
                {
                    *point = world;
                }
            }
        }
        &self.controls
    }

    pub fn key(&mut self, key: Key, down: bool) {
        if key == Key::Tab && down && self.tab_changes_seat {
            self.give_keyboard_to((self.keyboard_seat + 1) % self.seats.len());
        } else {
            self.button(Device::Desk, ButtonSource::Key(key), down);
        }
    }

    pub fn cursor(&mut self, position: Vec2) {
        self.cursor = Some(position);
    }

    /// A click on another seat's view moves the keyboard there, and is not a press.
    pub fn mouse_button(&mut self, button: MouseButton, down: bool, layout: &Layout) {
        match self.cursor.and_then(|cursor| layout.seat_at(cursor)) {
            Some(seat) if down && seat != self.keyboard_seat => self.give_keyboard_to(seat),
            _ => self.button(Device::Desk, ButtonSource::Mouse(button), down),
        }
    }

    pub fn pad_button(&mut self, pad: usize, button: PadButton, down: bool) {
        self.button(Device::Pad(pad), ButtonSource::Pad(button), down);
    }

    /// `position` is as the pad reports it, but with y down.
    pub fn stick(&mut self, pad: usize, stick: Stick, position: Vec2) {
        // Rescaled, so that the slowest speeds lie just outside the dead zone.
        let reach = ((position.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0);
        let tilt = position.try_normalize().map_or(Vec2::ZERO, |direction| direction * reach);
        let device = Device::Pad(pad);
        self.change(device, |seat| {
            seat.tilted.retain(|&(owner, other, _)| (owner, other) != (device, stick));
            seat.tilted.push((device, stick, tilt));
        });
    }

    /// A finger is on an action's own button or stick, at this tilt, or has left it.
    pub fn touch(&mut self, action: usize, tilt: Option<Vec2>) {
        self.change(Device::Desk, |seat| {
            seat.touched.retain(|&(other, _)| other != action);
            seat.touched.extend(tilt.map(|tilt| (action, tilt)));
        });
    }

    pub fn lose_pad(&mut self, pad: usize) {
        self.release(Device::Pad(pad));
    }

    /// Without focus everything is released, and stays so: pads report to unfocused windows too.
    pub fn focus(&mut self, focused: bool) {
        self.focused = focused;
        if !focused {
            for seat in 0..self.seats.len() {
                self.seats[seat].held.clear();
                self.seats[seat].tilted.clear();
                self.seats[seat].touched.clear();
                self.update_controls(seat);
            }
        }
    }

    fn give_keyboard_to(&mut self, seat: usize) {
        self.release(Device::Desk);
        self.keyboard_seat = seat;
    }

    fn button(&mut self, device: Device, button: ButtonSource, down: bool) {
        self.change(device, |seat| {
            seat.held.retain(|&held| held != (device, button));
            seat.held.extend(down.then_some((device, button)));
        });
    }

    fn release(&mut self, device: Device) {
        self.change(device, |seat| {
            seat.held.retain(|&(owner, _)| owner != device);
            seat.tilted.retain(|&(owner, ..)| owner != device);
        });
    }

    /// Edits the seat that `device` drives, if any.
    fn change(&mut self, device: Device, edit: impl FnOnce(&mut Seat)) {
        let seat = match device {
            Device::Desk => self.keyboard_seat,
            Device::Pad(_) if self.seats.len() == 1 => 0,
            Device::Pad(pad) => pad,
        };
        if self.focused && seat < self.seats.len() {
            edit(&mut self.seats[seat]);
            self.update_controls(seat);
        }
    }

    /// Runs after each change, not each frame, so that a tap within a frame counts.
    fn update_controls(&mut self, index: usize) {
        let seat = &self.seats[index];
        for (number, (action, state)) in self.actions.iter().zip(&mut self.controls[index]).enumerate() {
            let touch = seat.touched.iter().find(|&&(touched, _)| touched == number).map(|&(_, tilt)| tilt);
            match (&action.bindings, state) {
                (Bindings::Axes(sources), ActionState::Axes(axes)) => {
                    *axes = sources
                        .iter()
                        .map(|source| seat.direction(source))
                        .chain(touch)
                        .sum::<Vec2>()
                        .clamp_length_max(1.0);
                }
                (Bindings::Button(sources), ActionState::Button { down, presses }) => {
                    let is_down = touch.is_some() || sources.iter().any(|&source| seat.holds(source));
                    let was_down = std::mem::replace(down, is_down);
                    *presses = presses.wrapping_add(u8::from(*down && !was_down));
                }
                _ => {}
            }
        }
    }
}

fn binds(action: &Action, key: Key) -> bool {
    let key = ButtonSource::Key(key);
    match &action.bindings {
        Bindings::Axes(sources) => sources
            .iter()
            .any(|source| matches!(source, AxesSource::Buttons(buttons) if buttons.contains(&key))),
        Bindings::Button(sources) => sources.contains(&key),
        Bindings::Pointer => false,
    }
}
