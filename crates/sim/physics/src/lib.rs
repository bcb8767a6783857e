//! Colliders, casts, the character mover, rigid bodies and paths.
//!
//! All that a client predicts is worked out here with arithmetic that gives the same bits on every machine.

mod attachment;
mod bodies;
mod colliders;
mod contacts;
mod fields;
mod geometry;
mod gravity;
mod impulse;
mod mover;
mod outlines;
mod paths;
mod queries;
mod surroundings;
mod work;

use gaggle_world::builtin::{BODY, COLLIDER, MOVER, TILEMAP, TRANSFORM};
use gaggle_world::{Query, Role, Rule, Side};
pub use geometry::{Shape, ShapeKind};
pub use gravity::Gravity;
pub use impulse::impulse;
pub use outlines::{Outline, outlines};
pub use paths::{PathOptions, find_path, next_step};
pub use queries::{Filter, Hit, Probe, cast, overlapping, ray, touching};

use crate::colliders::with_colliders;
use crate::contacts::ReportPhase;

/// The collision layers that a game may name, besides the default one.
pub const MAX_LAYERS: usize = 31;

/// The systems that run before any script. A client rolls back, so it cannot remember the last tick as the
/// server does. It takes the previous poses and contacts from the start of each tick instead.
pub fn first_systems(role: Role) -> Vec<Rule> {
    let rebuild_previous =
        Rule::system("physics: recall", Side::Shared, Query::with([COLLIDER]), |world, slots| {
            let moved = with_colliders(world, |colliders, world| {
                colliders.store_previous_poses();
                if !world.is_predicting() {
                    return None;
                }
                colliders.forget_moves(world);
                Some(bodies::recall_previous_poses(world, colliders, slots))
            });
            if let Some(moved) = moved {
                contacts::rebuild_previous(world, slots, &moved);
            }
        });
    let start_paths = Rule::system("physics: paths", Side::Shared, Query::with([TILEMAP]), |world, _| {
        paths::start_tick(world)
    });
    if role == Role::Client { vec![rebuild_previous, start_paths] } else { Vec::new() }
}

/// The systems that run after the scripts of their side: `shared/` for movers, and `server/` for bodies.
pub fn systems(role: Role) -> Vec<Rule> {
    let colliders = Query::with([COLLIDER]);
    let mut systems = vec![
        Rule::system("physics: movers", Side::Shared, Query::with([MOVER, TRANSFORM]), mover::move_all),
        Rule::system("physics: contacts", Side::Shared, colliders, |world, slots| {
            with_colliders(world, |colliders, _| colliders.store_previous_poses());
            contacts::report(world, slots, ReportPhase::AfterMovers);
        }),
    ];
    if role == Role::Server {
        systems.extend([
            Rule::system("physics: bodies", Side::Server, Query::with([BODY]), bodies::step),
            Rule::system("physics: late contacts", Side::Server, colliders, |world, slots| {
                contacts::report(world, slots, ReportPhase::AfterBodies);
            }),
        ]);
    }
    systems
}

/// On a client, the systems that move its predicted and local bodies. They follow all other `shared/` systems,
/// as the server's do.
pub fn client_body_systems() -> [Rule; 2] {
    [
        Rule::system("physics: bodies", Side::Shared, Query::with([BODY]), bodies::step),
        Rule::system("physics: late contacts", Side::Shared, Query::with([COLLIDER]), |world, slots| {
            if slots.iter().any(|&slot| world.has(slot, BODY)) {
                contacts::report(world, slots, ReportPhase::AfterBodies);
            }
        }),
    ]
}
