//! From the devices' controls to the input of a tick.

use gaggle_present::ActionState;
use gaggle_protocol::{ActionValue, Sample};
use gaggle_world::{ActionKind, Schema};
use glam::Vec2;

/// The server counts a connection's presses from zero, whatever the devices had counted by then.
#[derive(Default)]
pub(crate) struct Sampler {
    earlier_presses: Option<Vec<u8>>,
}

impl Sampler {
    /// One value for each of the schema's actions. What `controls` lacks, or gets wrong, is at rest.
    pub fn sample(&mut self, schema: &Schema, controls: &[ActionState]) -> Sample {
        let presses = |control: &ActionState| {
            if let ActionState::Button { presses, .. } = *control { presses } else { 0 }
        };
        let earlier = self.earlier_presses.get_or_insert_with(|| controls.iter().map(presses).collect());
        let actions = schema.actions().iter().enumerate();
        let values = actions.map(|(index, (kind, _))| match (kind, controls.get(index).copied()) {
            (ActionKind::Axes, Some(ActionState::Axes(axes))) if axes.is_finite() => {
                ActionValue::Vector(axes.clamp(Vec2::splat(-1e6), Vec2::splat(1e6)).clamp_length_max(1.0))
            }
            (ActionKind::Pointer, Some(ActionState::Pointer(point))) if point.is_finite() => {
                ActionValue::Vector(point)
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
}
