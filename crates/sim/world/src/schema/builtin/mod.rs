//! The built-in components, resources and events. They are declared as a game's own are, at fixed ids.

/// Declares components from the id `$first` on, with a constant for each and for each of their fields.
macro_rules! components {
    (from $first:expr, with $schema:ident; $(
        $(#[$doc:meta])* $id:ident = $component:expr => { $($(#[$field_doc:meta])* $field:ident = $declared:expr),* $(,)? }
    )*) => {
        #[allow(non_camel_case_types, dead_code, clippy::upper_case_acronyms, clippy::enum_variant_names)]
        mod component_indexes {
            pub enum Components { $($id,)* End }
            $(pub enum $id { $($field,)* })*
        }
        $(
            $(#[$doc])*
            pub const $id: crate::ComponentId = crate::ComponentId($first + component_indexes::Components::$id as u8);
            $($(#[$field_doc])* pub const $field: crate::FieldId = $id.field(component_indexes::$id::$field as u8);)*
        )*
        pub(super) const COMPONENTS_END: u8 = $first + component_indexes::Components::End as u8;

        #[allow(unused_variables)]
        pub(super) fn declare_components($schema: &mut crate::Schema) {$(
            let mut component: crate::Component = $component;
            component.fields.extend::<Vec<crate::Field>>(vec![$($declared),*]);
            assert_eq!($schema.add_component(component), $id);
        )*}
    };
}

/// Declares events from the id `$first` on, with a constant for each.
macro_rules! events {
    (from $first:expr, with $schema:ident; $($(#[$doc:meta])* $id:ident = $event:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum EventIndexes { $($id,)* End }
        $($(#[$doc])* pub const $id: crate::EventId = crate::EventId($first + EventIndexes::$id as u32);)*
        pub(super) const EVENTS_END: u32 = $first + EventIndexes::End as u32;

        #[allow(unused_variables)]
        pub(super) fn declare_events($schema: &mut crate::Schema) {$(
            let event = $event;
            assert_eq!($schema.add_event(event), $id);
        )*}
    };
}

mod basics;
mod fields;
mod logic;
mod physics;
mod rendering;
mod rooms;
mod sound;
mod ui;

pub use basics::*;
pub use logic::*;
pub use physics::*;
pub use rendering::*;
pub use rooms::*;
pub use sound::*;
pub use ui::*;

use super::Schema;

/// The names that a game may not declare. It may shadow any other built-in.
pub const RESERVED_NAMES: [&str; 8] =
    ["Transform", "Shape", "Sprite", "Player", "Input", "PlayerJoined", "PlayerLeft", "SceneStarted"];

/// The engine's own state that is for an entity's owner, and also for whoever predicts it with its parent.
pub const PREDICTORS_COMPONENTS: [crate::ComponentId; 2] = [OWNER_SCHEDULE, OWNER_BODY_STATE];

/// A game's own components have the ids from here on.
pub const BUILT_IN_COMPONENTS: u8 = rooms::COMPONENTS_END;
/// A game's own events and commands have the ids from here on.
pub const BUILT_IN_EVENTS: u32 = rooms::EVENTS_END;

pub(super) fn declare(schema: &mut Schema) {
    let components = [
        basics::declare_components,
        logic::declare_components,
        physics::declare_components,
        rendering::declare_components,
        ui::declare_components,
        sound::declare_components,
        rooms::declare_components,
    ];
    let events = [
        basics::declare_events,
        logic::declare_events,
        physics::declare_events,
        rendering::declare_events,
        ui::declare_events,
        sound::declare_events,
        rooms::declare_events,
    ];
    for declare in components.into_iter().chain(events) {
        declare(schema);
    }
}
