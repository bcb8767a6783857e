//! Sprite animation: plays an image's tags by writing `Sprite.frame`.

use std::rc::Rc;
use std::sync::Arc;

use gaggle_catalog::{Direction, Image};
use gaggle_world::builtin::*;
use gaggle_world::schedule::{Playhead, Schedule};
use gaggle_world::{
    Call, EntityId, Fault, FromValue, Query, Rule, Schema, Side, Slot, Value, World, did_you_mean,
};
use rustc_hash::FxHashMap;

use crate::events::{is_flooded, raise};
use crate::time::SLACK_MS;

/// Plays a tag from its start, even if it is playing, and then `next` unless that is empty.
pub fn play(call: &mut Call, id: EntityId, tag: &str, next: &str) -> Result<(), Fault> {
    let image = call.get::<u32>(id, SPRITE_IMAGE)?;
    for tag in [tag, next] {
        Clip::of(call.schema(), image, tag).map_err(Fault::new)?;
    }
    call.add(id, ANIMATION)?;
    let slot = call.slot(id)?;
    call.set(id, ANIMATION_TAG, tag)?;
    call.set(id, ANIMATION_NEXT, next)?;
    if call.may_change(id, slot)? {
        Schedule::of(call.world(), slot, Side::Shared).write::<Playhead>(call.unchecked(), []);
    }
    Ok(())
}

/// The frames of one tag, in the order in which they play.
struct Clip {
    /// Frames count from 1, and each has the time at which it ends.
    frames: Vec<(u32, f64)>,
    /// The length of all its repeats. `None` if it loops for ever.
    repeats_ms: Option<f64>,
    /// The frame that it stays on when it has finished.
    last: u32,
}

impl Clip {
    /// `None` for a missing image, which was reported while loading. An empty name means all the frames.
    fn of(schema: &Schema, asset: u32, name: &str) -> Result<Option<Self>, String> {
        let Some(image) = schema.catalog().image(asset) else { return Ok(None) };
        let (frames, direction, repeats) = match image.tags.iter().find(|tag| tag.name == name) {
            Some(tag) => {
                (tag.first..=tag.last.min(image.frames.count.saturating_sub(1)), tag.direction, tag.repeats)
            }
            None if name.is_empty() => (0..=image.frames.count.saturating_sub(1), Direction::Forward, 0),
            None => {
                let suggestion = did_you_mean(name, image.tags.iter().map(|tag| &*tag.name));
                return Err(format!("`{}` has no tag `{name}`{suggestion}", schema.catalog().name(asset)));
            }
        };
        let mut order = Vec::from_iter(frames.take(u16::MAX.into()));
        if matches!(direction, Direction::Reverse | Direction::PingPongReverse) {
            order.reverse();
        }
        Ok((!order.is_empty()).then(|| Self::timed(image, order, direction, repeats)))
    }

    /// As in Aseprite, each way of a ping-pong counts as one repeat.
    fn timed(image: &Image, mut order: Vec<u32>, direction: Direction, repeats: u32) -> Self {
        let one_way = order.len();
        let mut steps = order.len() as u64 * u64::from(repeats);
        if matches!(direction, Direction::PingPong | Direction::PingPongReverse) && one_way > 1 {
            order.extend((1..one_way - 1).rev().map(|at| order[at]).collect::<Vec<_>>());
            steps = (one_way as u64 - 1) * u64::from(repeats) + 1;
        }
        let frames = Vec::from_iter(order.iter().scan(0.0, |end, &frame| {
            *end += f64::from(image.duration_ms(frame).max(1));
            Some((frame + 1, *end))
        }));
        let last_step = if repeats > 0 { steps - 1 } else { frames.len() as u64 - 1 };
        let loops = last_step / frames.len() as u64;
        let (last, end) = frames[(last_step % frames.len() as u64) as usize];
        let repeats_ms = (repeats > 0).then(|| loops as f64 * frames[frames.len() - 1].1 + end);
        Self { frames, repeats_ms, last }
    }

    fn loop_ms(&self) -> f64 {
        self.frames[self.frames.len() - 1].1
    }

    /// How many frames have ended by this time, over all loops.
    fn step_at(&self, ms: f64) -> u64 {
        let loops = (ms + SLACK_MS) / self.loop_ms();
        let rest = (ms + SLACK_MS) % self.loop_ms();
        (loops as u64)
            .saturating_mul(self.frames.len() as u64)
            .saturating_add(self.frames.partition_point(|&(_, end)| end <= rest) as u64)
    }

    fn frame(&self, step: u64) -> u32 {
        self.frames[(step % self.frames.len() as u64) as usize].0
    }
}

#[derive(Default)]
struct ClipCache {
    known: FxHashMap<(u32, Arc<str>), Option<Rc<Clip>>>,
    warnings: usize,
}

impl ClipCache {
    /// The cache is limited, because a script can make up any number of tags.
    const MAX_CLIPS: usize = 10_000;
    const MAX_WARNINGS: usize = 100;

    fn get(&mut self, world: &World, slot: Slot, tag: &Arc<str>) -> Option<Rc<Clip>> {
        let key = (world.field(slot, SPRITE_IMAGE)?, tag.clone());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let has_room = self.known.len() < Self::MAX_CLIPS;
        let clip = Clip::of(world.schema(), key.0, tag);
        if let Some(why) = clip.as_ref().err().filter(|_| self.warnings < Self::MAX_WARNINGS) {
            self.warnings += 1;
            tracing::warn!(
                "{} cannot be animated: {why}",
                world.schema().class(world.class(slot)).describe()
            );
        }
        let clip = clip.ok().flatten().map(Rc::new);
        if has_room {
            self.known.insert(key, clip.clone());
        }
        clip
    }
}

pub(crate) fn system() -> Rule {
    let mut clips = ClipCache::default();
    Rule::system("animations", Side::Shared, Query::with([ANIMATION, SPRITE]), move |world, slots| {
        for &slot in slots {
            // The next tag shows its first frame in the same tick.
            if animate(world, slot, &mut clips) == Some(true) {
                animate(world, slot, &mut clips);
            }
        }
    })
}

/// Returns whether the animation has moved on to its next tag.
fn animate(world: &mut World, slot: Slot, clips: &mut ClipCache) -> Option<bool> {
    let tag = world.field::<Arc<str>>(slot, ANIMATION_TAG)?;
    let next = world.field::<Arc<str>>(slot, ANIMATION_NEXT)?;
    let clip = clips.get(world, slot, &tag)?;
    let speed = world.field::<f64>(slot, ANIMATION_SPEED)?;
    let schedule = Schedule::of(world, slot, Side::Shared);
    let now = world.clock_ms(slot);
    let known = schedule.read::<Playhead>(world).next().filter(|head| head.tag == tag);
    let at = |ms: f64| known.as_ref().map(|head| head.offset_ms + (ms - head.since_ms).max(0.0) * head.speed);
    let before = at(now - world.dt() * 1000.0);
    let ms = at(now).unwrap_or(0.0);
    if known.as_ref().is_none_or(|head| head.speed != speed) && ms.is_finite() {
        schedule.write(world, [Playhead { tag: tag.clone(), speed, since_ms: now, offset_ms: ms }]);
    }

    let end_of_loop =
        || (((before.unwrap_or(0.0) + SLACK_MS) / clip.loop_ms()).floor() + 1.0) * clip.loop_ms();
    let length = clip.repeats_ms.or((!next.is_empty()).then(end_of_loop)).unwrap_or(f64::INFINITY);
    let is_over = |ms: f64| ms + SLACK_MS >= length;
    let step = |ms: f64| clip.step_at(ms.min(length - 0.5));
    let entered = before.map_or(0, |before| step(before).saturating_add(1))..=step(ms);
    for frame in entered.take(clip.frames.len()).map(|step| clip.frame(step)) {
        raise_frame_events(world, slot, frame);
    }
    world.store(slot, SPRITE_FRAME, if is_over(ms) { clip.last } else { clip.frame(step(ms)) }.into());
    if is_over(ms) && !before.is_some_and(is_over) {
        raise(world, ANIMATION_FINISHED, slot, &tag, Side::Shared);
    }
    let continues = is_over(ms) && !next.is_empty();
    if continues {
        world.store(slot, ANIMATION_TAG, next.into());
        world.store(slot, ANIMATION_NEXT, "".into());
        schedule.write::<Playhead>(world, []);
    }
    Some(continues)
}

fn raise_frame_events(world: &mut World, slot: Slot, frame: u32) {
    let names = world.elements(slot, ANIMATION_EVENTS).iter().filter_map(|event| match event {
        Value::Items(fields) if fields[0] == frame.into() => FromValue::from_value(fields[1].clone()),
        _ => None,
    });
    for name in Vec::<Arc<str>>::from_iter(names) {
        if is_flooded(world, slot, "misses animation events, because too many are due in one tick") {
            return;
        }
        raise(world, ANIMATION_EVENT, slot, &name, Side::Shared);
    }
}
