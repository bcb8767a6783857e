//! The joints of one step, read from their fields. Where each was attached is kept in a private component.

use gaggle_world::builtin::*;
use gaggle_world::{Query, Slot, World};
use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::angle_from;
use crate::attachment::is_held;
use crate::colliders::{Driver, is_hidden, read_pose};
use crate::fields::{Digest, Fields, rounded, write};
use crate::geometry::{MAX_DISTANCE, Pose};

const TOO_MANY_JOINTS: &str =
    "has too many joints, so the newest of them do not hold; raise `contacts` under [limits]";

/// In the order of the choices of `Joint.kind`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum JointKind {
    Fixed,
    Hinge,
    Slider,
    Rope,
    Spring,
}

pub(super) struct Joint {
    pub slot: Slot,
    pub kind: JointKind,
    pub a: Slot,
    /// `None` for the world.
    pub b: Option<Slot>,
    /// On `a` and on `b`, each in its own frame.
    pub anchors: [DVec2; 2],
    /// The rotation of `a` relative to `b` when they were attached.
    pub angle: f64,
    pub length: f64,
    /// The positions of `a` and `b` in the last step. They give a speed to an end that is not a body.
    pub positions_before: [DVec2; 2],
}

#[derive(Default)]
pub(super) struct Joints {
    /// In id order.
    pub all: Vec<Joint>,
    by_end: FxHashMap<Slot, SmallVec<[u32; 2]>>,
}

impl Joints {
    /// Reads the joints that hold something that this pass simulates, and attaches those that are new or changed.
    pub fn read(world: &mut World) -> Self {
        let mut joints = Self::default();
        if world.is_unused(JOINT) {
            return joints;
        }
        let mut slots = world.matching(&Query::with([JOINT])).to_vec();
        // Predicted spawns come last, as they will on the server.
        slots.sort_by_key(|&slot| world.id(slot).0 as u64);
        let max_joints = world.limits.contacts as usize / 400;
        for slot in slots {
            let Some((a, b)) = ends_of(world, slot) else { continue };
            let ends = || std::iter::once(a).chain(b);
            if is_hidden(world, slot) || !ends().any(|end| world.simulates(end)) {
                continue;
            }
            if let Some(full) =
                ends().find(|end| joints.by_end.get(end).is_some_and(|all| all.len() >= max_joints))
            {
                world.report(full, TOO_MANY_JOINTS);
                continue;
            }
            for end in ends() {
                joints.by_end.entry(end).or_default().push(joints.all.len() as u32);
            }
            joints.all.push(Joint::read(world, slot, a, b));
        }
        joints
    }

    /// The joints that hold an entity.
    pub fn of(&self, end: Slot) -> impl Iterator<Item = &Joint> {
        let indexes = if self.all.is_empty() { None } else { self.by_end.get(&end) };
        indexes.into_iter().flatten().map(|&index| &self.all[index as usize])
    }

    pub fn partners(&self, end: Slot) -> impl Iterator<Item = Slot> {
        self.of(end).filter_map(move |joint| joint.other_end(end))
    }

    /// Whether a joint between two entities keeps them from colliding.
    pub fn stops_collision(&self, world: &World, a: Slot, b: Slot) -> bool {
        !self.all.is_empty()
            && self
                .of(a)
                .any(|joint| joint.other_end(a) == Some(b) && !Fields(world, joint.slot).flag(JOINT_COLLIDES))
    }

    /// Remembers where the ends that are not bodies are, for the next step.
    pub fn store_ends(&self, world: &mut World) {
        for joint in &self.all {
            for (end, field) in [(Some(joint.a), JOINT_STATE_POSITION_A), (joint.b, JOINT_STATE_POSITION_B)] {
                if let Some(end) = end.filter(|&end| world.simulates(joint.slot) && !moves_itself(world, end))
                {
                    write(world, joint.slot, field, rounded(pose_of(world, Some(end)).position));
                }
            }
        }
    }
}

/// `None` while an end is missing.
fn ends_of(world: &World, slot: Slot) -> Option<(Slot, Option<Slot>)> {
    let fields = Fields(world, slot);
    let is_in_range = |&end: &Slot| pose_of(world, Some(end)).position.abs().max_element() <= MAX_DISTANCE;
    let a = fields.entity(JOINT_A).map_or(Some(slot), |a| world.slot(a)).filter(is_in_range)?;
    match fields.entity(JOINT_B) {
        Some(b) => Some((a, Some(world.slot(b).filter(|&b| b != a).filter(is_in_range)?))),
        None => Some((a, None)),
    }
}

pub(super) fn moves_itself(world: &World, end: Slot) -> bool {
    Driver::of(world, end) == Driver::Body && !is_held(world, end)
}

pub(super) fn pose_of(world: &World, end: Option<Slot>) -> Pose {
    end.map_or(Pose::new(DVec2::ZERO, 0.0), |end| read_pose(world, end, Driver::of(world, end)))
}

/// The fields of the private component.
struct Attachment {
    anchor_b: Vec2,
    angle: f32,
    length: f32,
    positions: [Vec2; 2],
}

impl Attachment {
    fn from_poses(fields: Fields, kind: JointKind, [a, b]: [Pose; 2]) -> Self {
        let point = a.to_world(fields.vec2(JOINT_ANCHOR_A).as_dvec2());
        let anchor_b = match kind {
            JointKind::Rope | JointKind::Spring => fields.vec2(JOINT_ANCHOR_B),
            JointKind::Fixed | JointKind::Hinge | JointKind::Slider => rounded(b.to_local(point)),
        };
        Self {
            anchor_b,
            angle: angle_from(b.turn, a.turn) as f32 + 0.0,
            length: point.distance(b.to_world(anchor_b.as_dvec2())) as f32,
            positions: [rounded(a.position), rounded(b.position)],
        }
    }

    fn read(fields: Fields) -> Self {
        Self {
            anchor_b: fields.vec2(JOINT_STATE_ANCHOR_B),
            angle: fields.number(JOINT_STATE_ANGLE) as f32,
            length: fields.number(JOINT_STATE_LENGTH) as f32,
            positions: [fields.vec2(JOINT_STATE_POSITION_A), fields.vec2(JOINT_STATE_POSITION_B)],
        }
    }

    fn store(&self, world: &mut World, slot: Slot) {
        write(world, slot, JOINT_STATE_ANCHOR_B, self.anchor_b);
        write(world, slot, JOINT_STATE_ANGLE, self.angle);
        write(world, slot, JOINT_STATE_LENGTH, self.length);
        write(world, slot, JOINT_STATE_POSITION_A, self.positions[0]);
        write(world, slot, JOINT_STATE_POSITION_B, self.positions[1]);
    }
}

impl Joint {
    fn read(world: &mut World, slot: Slot, a: Slot, b: Option<Slot>) -> Self {
        let fields = Fields(world, slot);
        let kinds =
            [JointKind::Fixed, JointKind::Hinge, JointKind::Slider, JointKind::Rope, JointKind::Spring];
        let kind = kinds[fields.choice(JOINT_KIND) as usize];
        let (anchor_a, length) = (fields.vec2(JOINT_ANCHOR_A), fields.number(JOINT_LENGTH));
        let (layout, ends) = (layout_digest(fields), [fields.entity(JOINT_A), fields.entity(JOINT_B)]);
        let is_attached = fields.choice(JOINT_STATE_LAYOUT) == layout
            && [fields.entity(JOINT_STATE_A), fields.entity(JOINT_STATE_B)] == ends;
        let attachment = match is_attached {
            true => Attachment::read(fields),
            false => Attachment::from_poses(fields, kind, [pose_of(world, Some(a)), pose_of(world, b)]),
        };
        if !is_attached && world.simulates(slot) {
            world.add(slot, JOINT_STATE);
            write(world, slot, JOINT_STATE_LAYOUT, f64::from(layout));
            world.store(slot, JOINT_STATE_A, ends[0].into());
            world.store(slot, JOINT_STATE_B, ends[1].into());
            attachment.store(world, slot);
        }
        Self {
            slot,
            kind,
            a,
            b,
            anchors: [anchor_a.as_dvec2(), attachment.anchor_b.as_dvec2()],
            angle: attachment.angle.into(),
            length: if length > 0.0 { length } else { attachment.length.into() },
            positions_before: attachment.positions.map(|position| position.as_dvec2()),
        }
    }

    fn other_end(&self, end: Slot) -> Option<Slot> {
        if end == self.a { self.b } else { Some(self.a) }
    }

    /// A hash of all that decides how it pulls.
    pub fn digest(&self, world: &World) -> u32 {
        let fields = Fields(world, self.slot);
        let mut digest = Digest::default();
        digest.add(layout_digest(fields).into());
        digest.add(f64::from(
            u8::from(fields.flag(JOINT_LIMITED)) << 1 | u8::from(fields.flag(JOINT_COLLIDES)),
        ));
        for field in
            [JOINT_MIN, JOINT_MAX, JOINT_MOTOR_SPEED, JOINT_MOTOR_FORCE, JOINT_LENGTH, JOINT_STIFFNESS]
        {
            digest.add(fields.number(field));
        }
        for pose in [pose_of(world, Some(self.a)), pose_of(world, self.b)] {
            digest.add_vector(pose.position);
            digest.add_vector(pose.turn);
        }
        digest.finish()
    }
}

/// A hash of the fields whose change attaches a joint again, apart from its ends. It is never zero.
fn layout_digest(fields: Fields) -> u32 {
    let mut digest = Digest::default();
    digest.add(fields.choice(JOINT_KIND).into());
    for field in [JOINT_ANCHOR_A, JOINT_ANCHOR_B, JOINT_AXIS] {
        digest.add_vector(fields.vec2(field).as_dvec2());
    }
    digest.finish() | 1
}

/// Makes a joint attach afresh when it next holds, once its `Joint` has been removed.
pub(super) fn detach_removed(world: &mut World) {
    if !world.is_unused(JOINT_STATE) {
        let query = Query { without: [JOINT].into_iter().collect(), ..Query::with([JOINT_STATE]) };
        for &slot in world.matching(&query).iter() {
            if world.simulates(slot) {
                world.remove(slot, JOINT_STATE);
            }
        }
    }
}
