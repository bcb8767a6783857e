//! Turns device controls into each tick's input, and into the presses that the client's own rules see.

use gaggle_present::ActionState;
use gaggle_protocol::{ActionValue, InputReader, InputSample, PressSeries};
use gaggle_world::builtin::INPUT;
use gaggle_world::{ActionKind, FieldId, Schema, Value, World};
use glam::Vec2;

/// The player's input state. It outlives a connection, so that a reconnection loses no press.
#[derive(Default)]
pub(crate) struct InputState {
    series: Option<PressSeries>,
    /// The devices' press counts when the series began.
    earlier_presses: Option<Vec<u8>>,
    /// Reads samples as the server will.
    pub reader: InputReader,
    /// Ticks and frames each have a queue, because they run at different rates and local rules can skip ticks.
    pub for_ticks: PressQueue,
    pub for_frames: PressQueue,
}

impl InputState {
    /// The series for a connection that was welcomed at `tick`. A new player has pressed nothing yet.
    pub fn welcome(&mut self, tick: u64, is_resuming: bool) -> PressSeries {
        if let Some(series) = self.series.as_mut().filter(|_| is_resuming) {
            series.is_resumed = true;
            return *series;
        }
        let series = PressSeries { start: tick, is_resumed: false };
        *self = Self { series: Some(series), ..Self::default() };
        series
    }

    /// Presses are counted by action index, so the counts are reset if the actions have changed.
    pub fn reload(&mut self, old: &Schema, new: &Schema) {
        let is_same = |((_, one), (_, other)): (&(_, FieldId), &(_, FieldId))| {
            old.field(*one).name == new.field(*other).name
        };
        if old.actions() != new.actions() || !old.actions().iter().zip(new.actions()).all(is_same) {
            *self = Self::default();
        }
    }

    /// Returns one value for each of the schema's actions. A missing or invalid control counts as released.
    /// Adding 0 turns -0 into 0. The two compare equal, so a change between them would not be sent.
    pub fn sample(&mut self, schema: &Schema, controls: &[ActionState]) -> InputSample {
        let presses = |control: &ActionState| {
            if let ActionState::Button { presses, .. } = *control { presses } else { 0 }
        };
        let earlier = self.earlier_presses.get_or_insert_with(|| controls.iter().map(presses).collect());
        let actions = schema.actions().iter().enumerate();
        let values = actions.map(|(index, (kind, _))| match (kind, controls.get(index).copied()) {
            (ActionKind::Axes, Some(ActionState::Axes(axes))) if axes.is_finite() => ActionValue::Vector(
                axes.clamp(Vec2::splat(-1e6), Vec2::splat(1e6)).clamp_length_max(1.0) + 0.0,
            ),
            (ActionKind::Pointer, Some(ActionState::Pointer(point))) if point.is_finite() => {
                ActionValue::Vector(point + 0.0)
            }
            (ActionKind::Button, Some(ActionState::Button { down, presses })) => ActionValue::Button {
                down,
                presses: presses.wrapping_sub(earlier.get(index).copied().unwrap_or(0)),
            },
            (ActionKind::Button, _) => ActionValue::Button { down: false, presses: 0 },
            (ActionKind::Axes | ActionKind::Pointer, _) => ActionValue::Vector(Vec2::ZERO),
        });
        values.collect()
    }

    /// Queues the presses among a tick's fields of `Input`.
    pub fn queue_presses(&mut self, schema: &Schema, fields: &[Value]) {
        for (button, pressed) in pressed_fields(schema).enumerate() {
            if let Some(Value::Bool(true)) = fields.get(usize::from(pressed.index)) {
                self.for_ticks.push(button);
                self.for_frames.push(button);
            }
        }
    }
}

/// For each button, how many presses the rules have not seen yet.
#[derive(Default)]
pub(crate) struct PressQueue(Vec<u8>);

impl PressQueue {
    fn push(&mut self, button: usize) {
        self.0.resize(self.0.len().max(button + 1), 0);
        self.0[button] = self.0[button].saturating_add(1);
    }

    /// Sets each of the player's `_pressed` fields to whether a press was waiting, and takes that press.
    pub fn apply_next(&mut self, world: &mut World) {
        let player = world.me.and_then(|me| world.slot(me));
        let Some(player) = player.filter(|&player| world.has(player, INPUT)) else { return };
        let schema = world.schema().clone();
        for (button, pressed) in pressed_fields(&schema).enumerate() {
            let waiting = self.0.get_mut(button).filter(|waiting| **waiting > 0);
            world.store(player, pressed, waiting.is_some().into());
            if let Some(waiting) = waiting {
                *waiting -= 1;
            }
        }
    }
}

fn pressed_fields(schema: &Schema) -> impl Iterator<Item = FieldId> {
    let buttons = schema.actions().iter().filter(|(kind, _)| *kind == ActionKind::Button);
    buttons.map(|(_, down)| INPUT.field(down.index + 1))
}
