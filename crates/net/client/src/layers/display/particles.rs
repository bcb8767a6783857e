//! Simulates and draws particles. They are only visual, so they are kept here and not in the world.

use std::collections::BTreeMap;

use gaggle_present::{Blend, DrawCommand, Particles, Primitive, RandomRange, Visuals};
use gaggle_world::builtin::*;
use gaggle_world::{Color, Draws, EntityId, Query, RandomKey, Slot, World, limits};
use glam::{Vec2, Vec4};

use super::builder::DrawListBuilder;
use super::interpolation::Pose;
use super::order::Canvas;

/// The limit for all emitters together.
const MAX_PARTICLES: usize = 200_000;

/// A particle's position is computed from its age, so the frame rate does not affect it.
struct Particle {
    start: Vec2,
    velocity: Vec2,
    /// In seconds.
    age: f32,
    life: f32,
    width: f32,
    rotation: f32,
    spin: f32,
    frame: f32,
}

/// One emitter's particles, which outlive it.
pub(super) struct ParticleSystem {
    particles: Vec<Particle>,
    pub depth: (Canvas, i64),
    color: Vec4,
    pose: Pose,
    draws: Draws,
    /// The fraction of a particle that is carried over to the next frame.
    remainder: f32,
    /// Whether the emitter exists in this frame, and whether it did in the last.
    has_emitter: bool,
    had_emitter: bool,
}

#[derive(Default)]
pub(super) struct ParticleSystems {
    /// Keyed by the emitter and the index of its particle class.
    all: BTreeMap<(EntityId, usize), ParticleSystem>,
    scene: u64,
}

impl ParticleSystems {
    pub fn iter(&self) -> impl Iterator<Item = (usize, &ParticleSystem)> {
        self.all.iter().map(|(&(_, class), system)| (class, system))
    }

    pub fn emitters(world: &mut World) -> Vec<Slot> {
        if world.is_unused(EMITTER) {
            Vec::new()
        } else {
            world.matching(&Query::with([TRANSFORM, EMITTER])).to_vec()
        }
    }

    /// `elapsed` is seconds in the world and on the screen.
    pub fn advance(
        &mut self,
        world: &World,
        looks: &Visuals,
        emitters: impl Iterator<Item = (Slot, Canvas, Pose)>,
        elapsed: [f32; 2],
    ) {
        if std::mem::replace(&mut self.scene, world.scene_number()) != world.scene_number() {
            self.all.clear();
        }
        let dt = |canvas| elapsed[usize::from(canvas != Canvas::WORLD)];
        let mut room = MAX_PARTICLES;
        for system in self.all.values_mut() {
            let dt = dt(system.depth.0);
            system.particles.retain_mut(|particle| {
                particle.age += dt;
                particle.age < particle.life
            });
            system.had_emitter = system.has_emitter;
            system.has_emitter = false;
            room = room.saturating_sub(system.particles.len());
        }
        for (slot, canvas, pose) in emitters {
            let class = world
                .field::<u32>(slot, EMITTER_PARTICLES)
                .and_then(|choice| (choice as usize).checked_sub(1));
            let Some((index, class)) = class.and_then(|index| Some((index, looks.particles.get(index)?)))
            else {
                continue;
            };
            let id = world.id(slot);
            let draws = Draws::new(RandomKey::default(), index as u64, id.0);
            let new_system = || ParticleSystem {
                particles: Vec::new(),
                depth: (canvas, 0),
                color: Vec4::ONE,
                pose,
                draws,
                remainder: 0.0,
                has_emitter: true,
                had_emitter: false,
            };
            let system = self.all.entry((id, index)).or_insert_with(new_system);
            system.depth = (canvas, world.field::<f64>(slot, EMITTER_LAYER).unwrap_or_default() as i64);
            system.color = unit(world.field(slot, EMITTER_COLOR).unwrap_or(Color::WHITE).0);
            system.has_emitter = true;
            let is_new = !system.had_emitter;
            let from = std::mem::replace(&mut system.pose, pose).position;
            let has_jumped = from.distance(pose.position) > limits::TELEPORT || world.has_teleported(slot);
            let from = if is_new || has_jumped { pose.position } else { from };
            let (burst, span) = if is_new {
                (class.burst as usize, class.warm_ms.min(class.life_ms[0].max(class.life_ms[1])) / 1000.0)
            } else {
                (0, dt(canvas))
            };
            system.remainder +=
                class.rate * world.field::<f32>(slot, EMITTER_RATE).unwrap_or_default() * span;
            let due = system.remainder as usize;
            system.remainder = system.remainder.fract();
            // New particles are spread along the path that the emitter took.
            let fractions =
                std::iter::repeat_n(1.0, burst).chain((1..=due).map(|nth| nth as f32 / due as f32));
            for fraction in fractions.take(room) {
                system.emit(class, from.lerp(pose.position, fraction), span * (1.0 - fraction));
                room -= 1;
            }
        }
        self.all.retain(|_, system| system.has_emitter || !system.particles.is_empty());
    }
}

impl ParticleSystem {
    fn emit(&mut self, class: &Particles, at: Vec2, age: f32) {
        let mut draw = |[min, max]: RandomRange| min + (max - min) * self.draws.unit() as f32;
        let offset = class.area * Vec2::new(draw([-0.5, 0.5]), draw([-0.5, 0.5]));
        let velocity =
            Vec2::from_angle(class.direction + class.spread * draw([-0.5, 0.5])) * draw(class.speed);
        // An emitter's scale mirrors and stretches where they go, but not the particles.
        let transform = self.pose.transform();
        let particle = Particle {
            start: transform.transform_vector2(offset) + if class.is_attached { Vec2::ZERO } else { at },
            velocity: transform.transform_vector2(velocity),
            age,
            life: draw(class.life_ms) / 1000.0,
            width: draw(class.size.unwrap_or([2.0; 2])),
            rotation: draw(class.rotation) + if class.is_aligned { 0.0 } else { self.pose.rotation },
            spin: draw(class.spin),
            frame: draw([0.0, 1.0]),
        };
        if particle.age < particle.life {
            self.particles.push(particle);
        }
    }
}

impl DrawListBuilder<'_> {
    pub fn particles(&mut self, class: &Particles, system: &ParticleSystem) {
        let is_blended = class.blend != Blend::Alpha && !system.particles.is_empty();
        if is_blended {
            self.command(DrawCommand::Blend(class.blend));
        }
        let origin = if class.is_attached { system.pose.position } else { Vec2::ZERO };
        let frames = class
            .image
            .and_then(|image| self.world.schema().catalog().image(image.0))
            .map(|image| image.frames);
        for particle in &system.particles {
            let progress = particle.age / particle.life;
            let (shift, velocity) = trajectory(class, particle);
            let rotation = particle.rotation
                + particle.spin * particle.age
                + if class.is_aligned { velocity.to_angle() } else { 0.0 };
            let scale = sample_curve(&class.scales, progress, |&scale| scale);
            let color = (sample_curve(&class.colors, progress, |&color| unit(color)) * system.color * 255.0
                + 0.5)
                .to_array()
                .map(|channel| channel as u8);
            let pose = |scale: f32| Pose {
                position: origin + particle.start + shift,
                scale: Vec2::splat(scale),
                rotation,
            };
            let Some(image) = class.image else {
                self.shape(
                    pose(scale),
                    if class.is_round { Primitive::ELLIPSE } else { Primitive::RECT },
                    Vec2::splat(particle.width),
                    color,
                );
                continue;
            };
            let (count, width) = frames.map_or((1, 1), |frames| (frames.count, frames.size.x));
            let frame =
                (if class.has_random_frame { particle.frame } else { progress } * count as f32).floor() + 1.0;
            let scale = if class.size.is_some() { scale * particle.width / width as f32 } else { scale };
            self.sprite(Slot::RESOURCES, pose(scale), (image.0.into(), f64::from(frame).to_bits()), color);
        }
        if is_blended {
            self.command(DrawCommand::Blend(Blend::Alpha));
        }
    }
}

/// Returns the particle's displacement and velocity at its age.
fn trajectory(class: &Particles, &Particle { velocity, age, .. }: &Particle) -> (Vec2, Vec2) {
    if class.drag < 0.01 {
        return ((velocity + class.gravity * age / 2.0) * age, velocity + class.gravity * age);
    }
    let terminal = class.gravity / class.drag;
    let left = (-class.drag * age).exp();
    (
        terminal * age + (velocity - terminal) * (1.0 - left) / class.drag,
        terminal + (velocity - terminal) * left,
    )
}

/// Interpolates between `steps`, of which there is at least one.
fn sample_curve<T, V: std::ops::Mul<f32, Output = V> + std::ops::Add<Output = V>>(
    steps: &[T],
    progress: f32,
    value: impl Fn(&T) -> V,
) -> V {
    let last = steps.len() - 1;
    let at = progress * (steps.len() - 1) as f32;
    value(&steps[(at as usize).min(last)]) * (1.0 - at.fract())
        + value(&steps[(at as usize + 1).min(last)]) * at.fract()
}

fn unit(color: [u8; 4]) -> Vec4 {
    Vec4::from(color.map(f32::from)) / 255.0
}
