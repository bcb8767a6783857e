//! The world as plain data: a schema, entities in columns, and rules that change them in transactions.
//!
//! Nothing here reads a file or a clock, or knows that Luau exists.

mod collections;
mod data;
mod event;
pub mod http;
mod ids;
mod migration;
mod net;
mod outside;
mod placement_matching;
mod query;
mod random;
mod rules;
pub mod schedule;
mod schema;
mod sets;
mod spatial;
mod suggest;
mod table;
#[cfg(test)]
mod tests;
mod value;
mod world;

pub use collections::{BadPath, Edit, Elements, List, Map, Operation};
pub use data::{Constant, Overlay, Placement, Scene};
pub use event::{Event, Origin};
pub use ids::{ClassId, ComponentId, EntityId, EventId, FieldId, Slot};
pub use migration::Migration;
pub use net::{MessageKind, Misprediction, Net, Stamp, Stamps};
pub use outside::{Address, GameValues, Message, Outside, Request, RoomListing, Surroundings};
pub use placement_matching::{
    LevelLabel, PlacementId, PlacementLabel, PlacementMatch, match_placements, warn_of_unsure_matches,
};
pub use query::Query;
pub use random::{Draws, RandomKey, RandomKeys};
pub use rules::{
    Area, Body, Budget, Call, CallState, Fault, FaultHandler, Folder, Rule, RuleError, RuleStats, Rules,
    Side, Stopwatch, Timing, Trigger, cost, log_rule_error, resolve_require,
};
pub use schema::{
    ActionKind, Audience, Bounds, ChoiceKind, Choices, Class, Component, EventType, Field, GameNames,
    NameKind, NumberType, Record, Schema, SeenBy, Type, TypedValue, builtin, limits,
};
pub use sets::{ComponentSet, SlotBits, SlotSet};
pub use suggest::{did_you_mean, nearest_name};
pub use table::Cells;
pub use value::{Color, FromValue, Value, cell};
pub use world::{
    ComponentChange, Growth, Limits, PlacementOverride, PredictedState, PredictedStates, ReadWorld,
    RestoredState, Role, SaveSnapshot, Watch, World,
};
