//! One entity's collider, as its fields describe it.

use std::ops::ControlFlow;

use gaggle_catalog::Area;
use gaggle_world::builtin::*;
use gaggle_world::{EntityId, FromValue, Slot, World, cell, limits};
use glam::{DVec2, Vec2};

use super::tiles::Tiles;
use crate::fields::Fields;
use crate::geometry::{Convex, MAX_DISTANCE, Pose, RoundedBox, Shape, ShapeKind, shifted};
use crate::work::StepCounter;

/// What moves a collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Driver {
    Rules,
    Mover,
    Body,
}

/// A collider's properties, other than its geometry and pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColliderProperties {
    pub driver: Driver,
    /// One bit for each layer.
    pub layer: u32,
    pub ignores: u32,
    pub is_sensor: bool,
    pub is_one_way: bool,
    /// Whether it is disabled because its crowd is over the limit. Only queries find it then.
    pub is_disabled: bool,
}

pub(crate) enum Geometry {
    Shape { shape: Shape, scale: DVec2, pieces: Vec<Convex>, rounded_box: Option<RoundedBox> },
    Tiles(Tiles),
}

pub(crate) struct Collider {
    pub id: EntityId,
    pub slot: Slot,
    pub properties: ColliderProperties,
    pub geometry: Geometry,
    pub pose: Pose,
    /// Its pose when the movers last ran. `None` if they have not run since it was added.
    pub previous_pose: Option<Pose>,
    /// The current bounds of a shape.
    pub area: Area,
    /// Changes whenever the properties, the geometry or the tiles do.
    pub revision: u64,
}

impl Driver {
    pub fn of(world: &World, slot: Slot) -> Self {
        match world.cells(BODY_KIND).get(slot).map(|kind| kind as u32) {
            _ if world.has(slot, MOVER) => Self::Mover,
            None | Some(STATIC) => Self::Rules,
            Some(_) => Self::Body,
        }
    }
}

impl ColliderProperties {
    pub fn read(world: &World, slot: Slot) -> Self {
        let fields = Fields(world, slot);
        let bit = |layer: u32| 1_u32.checked_shl(layer).unwrap_or(1);
        let ignored = fields.list(COLLIDER_IGNORES);
        Self {
            driver: Driver::of(world, slot),
            layer: bit(fields.choice(COLLIDER_LAYER)),
            ignores: ignored
                .iter()
                .cloned()
                .filter_map(u32::from_value)
                .fold(0, |all, layer| all | bit(layer)),
            is_sensor: fields.flag(COLLIDER_SENSOR),
            is_one_way: fields.flag(COLLIDER_ONE_WAY),
            is_disabled: false,
        }
    }

    /// Whether it gets `Touched` and `Parted`.
    pub fn reports(self) -> bool {
        self.is_sensor || self.driver != Driver::Rules
    }

    pub fn meets(self, other: Self) -> bool {
        self.layer & other.ignores == 0 && other.layer & self.ignores == 0
    }

    /// Whether it can be stopped by the other, or have a contact with it.
    pub fn notices(self, other: Self) -> bool {
        !other.is_disabled && self.meets(other) && (self.reports() || other.reports())
    }
}

impl Geometry {
    /// Returns `Some(None)` if the geometry equals `known`, and `None` if the entity's fields describe none.
    pub fn read(world: &World, slot: Slot, known: Option<&Self>) -> Option<Option<Self>> {
        let scale = world.field(slot, SCALE).unwrap_or(Vec2::ONE).as_dvec2();
        let Some(shape) = read_shape(Fields(world, slot)) else {
            // A layer is mirrored as it is drawn.
            let source = world.tile_source(slot).filter(|_| scale.abs().min_element() > 1e-6)?;
            let is_known =
                matches!(known, Some(Self::Tiles(tiles)) if (tiles.source, tiles.scale) == (source, scale));
            let tiles = world.tile_layer(slot)?;
            return Some((!is_known).then(|| Self::Tiles(Tiles::new(source, tiles, scale))));
        };
        let scale = scale.abs();
        let is_known = matches!(known, Some(Self::Shape { shape: old_shape, scale: old_scale, .. }) if *old_shape == shape && *old_scale == scale);
        Some((!is_known).then(|| {
            let pieces = shape.pieces(scale);
            Self::Shape { rounded_box: RoundedBox::of(&shape, &pieces), pieces, shape, scale }
        }))
    }

    /// The convex pieces of a shape. A tile layer has none of its own.
    pub fn pieces(&self) -> &[Convex] {
        if let Self::Shape { pieces, .. } = self { pieces } else { &[] }
    }

    pub fn rounded_box(&self) -> Option<&RoundedBox> {
        if let Self::Shape { rounded_box, .. } = self { rounded_box.as_ref() } else { None }
    }

    /// `None` if it is empty or out of range.
    pub fn area(&self, pose: Pose) -> Option<Area> {
        let area = match self {
            Self::Shape { pieces, .. } => {
                let mut area = Area::of([]);
                for piece in pieces {
                    area = area.union(piece.area_at(pose));
                }
                area
            }
            Self::Tiles(_) => Area::of([pose.position.as_vec2()]),
        };
        area.min.abs().max(area.max.abs()).cmple(Vec2::splat(MAX_DISTANCE as f32)).all().then_some(area)
    }
}

/// `None` for tiles. An empty size or list of points is taken from the map's object.
fn read_shape(fields: Fields) -> Option<Shape> {
    let kind = *ShapeKind::ALL.get(fields.choice(COLLIDER_SHAPE) as usize)?;
    let size = Some(fields.vec2(COLLIDER_SIZE)).filter(|&size| size != Vec2::ZERO);
    let mut points = Vec::new();
    for field in [COLLIDER_POINTS, MAP_OBJECT_POINTS] {
        if kind == ShapeKind::Polygon && points.is_empty() {
            let listed = fields.list(field);
            points.extend(listed.iter().take(MAX_COLLIDER_POINTS).cloned().filter_map(Vec2::from_value));
        }
    }
    let size = size.unwrap_or_else(|| fields.vec2(MAP_OBJECT_SIZE));
    Some(Shape { kind, size, offset: fields.vec2(COLLIDER_OFFSET), points })
}

/// Clients get unpredicted positions in sixteenths of a pixel, so both sides round such colliders alike.
pub(crate) fn read_pose(world: &World, slot: Slot, driver: Driver) -> Pose {
    let fields = Fields(world, slot);
    let is_exact = driver != Driver::Rules || world.schema().class(world.class(slot)).predicted;
    let position = fields.vec2(POSITION).as_dvec2();
    Pose::new(if is_exact { position } else { (position * 16.0).round() / 16.0 }, fields.number(ROTATION))
}

/// A client's own entities do not exist on the server, so prediction ignores them.
#[inline]
pub(crate) fn is_hidden(world: &World, slot: Slot) -> bool {
    world.is_predicting() && world.id(slot).is_local() && !world.is_predicted(slot)
}

impl Collider {
    pub fn is_body(&self) -> bool {
        self.properties.driver == Driver::Body
    }

    /// Whether it is a shape whose entity's `Transform` and `Body` change nothing about it but its pose.
    pub(super) fn has_same_form(&self, world: &World) -> bool {
        let Geometry::Shape { scale, .. } = self.geometry else { return false };
        world.cells(SCALE).get(self.slot).map_or(Vec2::ONE, cell::to_vec2).as_dvec2().abs() == scale
            && Driver::of(world, self.slot) == self.properties.driver
    }

    /// Whether it is a mover whose floor is the other.
    pub fn stands_on(&self, world: &World, other: &Self) -> bool {
        self.properties.driver == Driver::Mover
            && Fields(world, self.slot).entity(MOVER_FLOOR) == Some(other.id)
    }

    /// Whether the two are different colliders whose layers interact.
    pub fn meets(&self, other: &Self) -> bool {
        self.id != other.id && self.properties.meets(other.properties)
    }

    pub fn is_tiles(&self) -> bool {
        matches!(self.geometry, Geometry::Tiles(_))
    }

    pub fn has_moved(&self) -> bool {
        self.previous_pose.is_some_and(|previous_pose| previous_pose != self.pose)
    }

    /// How far it has carried this point since the movers last ran. A teleport carries nothing.
    pub fn carry(&self, point: DVec2) -> DVec2 {
        let carry = match self.previous_pose {
            Some(previous_pose) if previous_pose.turn == self.pose.turn => {
                self.pose.position - previous_pose.position
            }
            Some(previous_pose) => self.pose.to_world(previous_pose.to_local(point)) - point,
            None => DVec2::ZERO,
        };
        if carry.length() <= limits::TELEPORT.into() { carry } else { DVec2::ZERO }
    }

    /// How far its position has moved.
    pub fn shift(&self) -> DVec2 {
        self.previous_pose
            .filter(|_| self.has_moved())
            .map_or(DVec2::ZERO, |previous_pose| self.carry(previous_pose.position))
    }

    /// The bounds of where it is and where it has just been.
    pub fn swept_area(&self) -> Area {
        self.area.union(shifted(self.area, -self.shift()))
    }

    /// The side from which it is solid, if it is one-way.
    pub fn top(&self) -> DVec2 {
        self.pose.turn.rotate(DVec2::NEG_Y)
    }

    /// Visits the pieces that are in an area, or have just been through it, and says which are one-way.
    pub fn each_piece(
        &self,
        world: &World,
        area: Area,
        work: &StepCounter,
        visit: impl FnMut(&Convex, bool) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.each_piece_in(world, area.union(shifted(area, self.shift())), work, visit)
    }

    /// Like [`Self::each_piece`], but only for the pieces that are in the area now.
    pub fn each_piece_in(
        &self,
        world: &World,
        area: Area,
        work: &StepCounter,
        mut visit: impl FnMut(&Convex, bool) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut visit_all = |pieces: &[Convex], pose: Pose, is_one_way: bool| {
            work.add(1 + pieces.len())?;
            let mut near =
                pieces.iter().map(|piece| piece.placed(pose)).filter(|piece| piece.area().touches(area));
            near.try_for_each(|piece| visit(&piece, is_one_way && !self.properties.is_sensor))
        };
        let pose = self.pose;
        let is_one_way = self.properties.is_one_way;
        match &self.geometry {
            Geometry::Shape { pieces, .. } => visit_all(pieces, pose, is_one_way),
            Geometry::Tiles(tiles) => {
                tiles.each_shape((world, self.slot), tiles.cells_in(pose, area), |tile, center| {
                    visit_all(&tile.pieces, pose.at(pose.to_world(center)), is_one_way || tile.is_one_way)
                })
            }
        }
    }
}
