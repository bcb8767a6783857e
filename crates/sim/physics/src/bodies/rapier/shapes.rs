//! Converts colliders to rapier's shapes.

use rapier2d::prelude::{Pose, Rotation, SharedShape};

use crate::colliders::{Collider, Geometry};
use crate::geometry::{self, Convex, ShapeKind};

pub(super) struct RapierShape {
    pub shape: SharedShape,
    pub pose: Pose,
    pub is_one_way: bool,
}

pub(super) fn to_rapier(pose: geometry::Pose) -> Pose {
    let turn = pose.turn.as_vec2();
    Pose::from_parts(pose.position.as_vec2(), Rotation::from_cos_sin_unchecked(turn.x, turn.y))
}

/// A tile layer has no parts here. See [`super::terrain`].
pub(super) fn parts_of(collider: &Collider) -> Vec<RapierShape> {
    let is_rect =
        matches!(&collider.geometry, Geometry::Shape { shape, .. } if shape.kind == ShapeKind::Rect);
    let part = |piece: &Convex| {
        // Corners are relative to the centre, since an f32 is most precise near zero.
        let area = piece.area();
        let radius = piece.radius as f32;
        let corners = piece.corners.iter().map(|&corner| (corner - area.center().as_dvec2()).as_vec2());
        let shape = match Vec::from_iter(corners)[..] {
            _ if area.size().max_element() <= 0.0 => return None,
            _ if is_rect => SharedShape::cuboid(area.size().x / 2.0, area.size().y / 2.0),
            [_] => SharedShape::ball(radius),
            [a, b] => SharedShape::capsule(a, b, radius),
            ref corners => SharedShape::convex_polyline_unmodified(corners.to_vec())?,
        };
        Some(RapierShape {
            shape,
            pose: Pose::from_translation(area.center()),
            is_one_way: collider.properties.is_one_way,
        })
    };
    collider.geometry.pieces().iter().filter_map(part).collect()
}
