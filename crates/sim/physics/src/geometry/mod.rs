//! Shapes as convex pieces, and the tests between them.
//!
//! Two pieces make one [obstacle](Convex::obstacle_to) for a point, so every question is about a point and a convex piece.

mod bounds;
mod convex;
mod manifold;
mod mass;
mod rounded_box;
mod shape;
mod sweep;

pub(crate) use bounds::{MAX_DISTANCE, area_between, shifted};
pub(crate) use convex::{Convex, Pose};
use gaggle_catalog::Area;
pub(crate) use manifold::{Manifold, PlacedPiece};
pub(crate) use mass::MassDistribution;
pub(crate) use rounded_box::RoundedBox;
pub(crate) use shape::outline_pieces;
pub use shape::{Shape, ShapeKind};
pub(crate) use sweep::{Gap, SLOP, Sweep};

pub(crate) fn area_of(pieces: impl IntoIterator<Item = Convex>) -> Area {
    pieces.into_iter().fold(Area::of([]), |area, piece| area.union(piece.area()))
}
