//! An entity's or the world's *schedule*: its running timers, tweens, animation, state machines, subscriptions
//! and tasks.
//!
//! These are lists of records in a private component, so they are undone, hashed, replicated and predicted like
//! any field. There is one such component for each audience, since an entry can reveal as much as the field
//! that it refers to.

use std::sync::Arc;

use crate::builtin::*;
use crate::{
    Bounds, ComponentId, EntityId, Fault, Field, FieldId, FromValue, NumberType, Record, Role, SeenBy, Side,
    Slot, Type, Value, World,
};

/// The most entries of each kind in one schedule.
const MAX_ENTRIES: usize = 1024;
pub const ENTITY_SCHEDULES: [ComponentId; 4] =
    [PUBLIC_SCHEDULE, OWNER_SCHEDULE, SERVER_SCHEDULE, CLIENT_SCHEDULE];

/// An element of one of a schedule's lists.
pub trait ScheduleEntry: Sized {
    const LIST: u8;
    const NAME: &str;
    fn pack(self) -> Value;
    fn unpack(value: &Value) -> Option<Self>;
}

/// A Rust type that an entry's field can have.
trait Stored {
    const TYPE: Type;
}

macro_rules! stored {
    ($($rust:ty => $ty:expr),*) => {$(impl Stored for $rust { const TYPE: Type = $ty; })*};
}
stored!(f64 => Type::Number(NumberType::F64), u32 => Type::U32, bool => Type::Bool, Arc<str> => Type::Text, Option<EntityId> => Type::Entity);

macro_rules! entries {
    ($($(#[$doc:meta])* $name:ident in $list:literal { $($(#[$field_doc:meta])* $field:ident: $ty:ty,)* })*) => {
        enum Lists { $($name),* }
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq)]
            pub struct $name { $($(#[$field_doc])* pub $field: $ty,)* }

            impl ScheduleEntry for $name {
                const LIST: u8 = Lists::$name as u8;
                const NAME: &str = $list;

                fn pack(self) -> Value {
                    Value::Items([$(self.$field.into()),*].into())
                }

                fn unpack(value: &Value) -> Option<Self> {
                    let Value::Items(items) = value else { return None };
                    let mut items = items.iter().cloned();
                    Some(Self { $($field: FromValue::from_value(items.next()?)?,)* })
                }
            }
        )*

        pub(crate) fn schedule_fields() -> Vec<Field> {
            vec![$({
                let fields = vec![$(Field::new(stringify!($field), <$ty>::TYPE)),*];
                let record = Type::Record(Arc::new(Record { name: stringify!($name).into(), fields }));
                Field::new($list, Type::array(record)).bounds(Bounds { max_len: MAX_ENTRIES, ..Bounds::default() })
            }),*]
        }
    };
}

// Times use [`World::clock_ms`], and `field` holds [`FieldId::to_bits`].
entries! {
    Timer in "timers" {
        name: Arc<str>,
        due_ms: f64,
        /// 0 if it fires once.
        period_ms: f64,
    }
    /// A tween of a number, or of a colour's packed bytes, uses only `from_x` and `to_x`.
    Tween in "tweens" {
        field: u32,
        from_x: f64,
        from_y: f64,
        to_x: f64,
        to_y: f64,
        start_ms: f64,
        length_ms: f64,
        ease: u32,
        /// How often it plays, or 0 to repeat for ever.
        plays: u32,
        returns: bool,
        /// The name in its `TweenFinished` event, or empty for no event.
        name: Arc<str>,
    }
    /// At the time `since_ms`, the animation was `offset_ms` into its tag.
    Playhead in "playheads" {
        tag: Arc<str>,
        speed: f64,
        since_ms: f64,
        offset_ms: f64,
    }
    /// The state that a state machine last entered. The upper bits of `field` hold the machine's side.
    EnteredState in "state machines" {
        field: u32,
        state: u32,
        since_ms: f64,
    }
    Subscription in "subscriptions" {
        source: Option<EntityId>,
        event: u32,
    }
    /// A task that has started, and the stage that it has reached.
    StartedTask in "tasks" {
        name: Arc<str>,
        stage: u32,
    }
}

/// A handle to one of an entity's schedules. The entity need not have the component yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub slot: Slot,
    pub component: ComponentId,
}

impl Schedule {
    /// The schedule that rules of this side use. A `shared/` rule's schedule is sent to the clients that
    /// predict the entity.
    pub fn of(world: &World, slot: Slot, side: Side) -> Self {
        let component = match side {
            _ if slot == Slot::RESOURCES && world.role() == Role::Server => SERVER_WORLD_SCHEDULE,
            _ if slot == Slot::RESOURCES => CLIENT_WORLD_SCHEDULE,
            Side::Server | Side::Hub => SERVER_SCHEDULE,
            Side::Client => CLIENT_SCHEDULE,
            Side::Shared if world.schema().class(world.class(slot)).predicted => PUBLIC_SCHEDULE,
            Side::Shared => OWNER_SCHEDULE,
        };
        Self { slot, component }
    }

    /// Like [`Schedule::of`], for an entry about a field. The schedule is at least as hidden as the field.
    pub fn about(world: &World, slot: Slot, side: Side, field: FieldId) -> Self {
        let schedule = Self::of(world, slot, side);
        match world.schema().field(field).seen_by {
            SeenBy::Server => Self::of(world, slot, Side::Server),
            // Whoever predicts a child with no owner is sent its owner's schedule, but not this field.
            SeenBy::Owner
                if world.role() == Role::Server && world.owner(slot).is_none() && !world.replays_format_1 =>
            {
                Self::of(world, slot, Side::Server)
            }
            SeenBy::Owner if schedule.component == PUBLIC_SCHEDULE => {
                Self { component: OWNER_SCHEDULE, ..schedule }
            }
            _ => schedule,
        }
    }

    /// All the schedules that the entity has.
    pub fn all(world: &World, slot: Slot) -> impl Iterator<Item = Self> + use<> {
        let components = world.components(slot);
        let of_world = [SERVER_WORLD_SCHEDULE, CLIENT_WORLD_SCHEDULE];
        let had = ENTITY_SCHEDULES.into_iter().chain(of_world).filter(move |&id| components.contains(id));
        had.map(move |component| Self { slot, component })
    }

    pub fn read<T: ScheduleEntry>(self, world: &World) -> impl Iterator<Item = T> {
        world.elements(self.slot, self.component.field(T::LIST)).iter().filter_map(T::unpack)
    }

    pub fn write<T: ScheduleEntry>(self, world: &mut World, entries: impl IntoIterator<Item = T>) {
        let entries: Arc<[Value]> = entries.into_iter().map(T::pack).collect();
        if !entries.is_empty() {
            world.add(self.slot, self.component);
        }
        world.store(self.slot, self.component.field(T::LIST), entries.into());
    }

    pub fn remove<T: ScheduleEntry>(self, world: &mut World, is_match: impl Fn(&T) -> bool) {
        if self.read(world).any(|entry| is_match(&entry)) {
            let kept = Vec::from_iter(self.read(world).filter(|entry| !is_match(entry)));
            self.write(world, kept);
        }
    }

    /// Adds an entry, and removes the old entries for which `is_match` returns true.
    pub fn replace<T: ScheduleEntry>(
        self,
        world: &mut World,
        entry: T,
        is_match: impl Fn(&T) -> bool,
    ) -> Result<(), Fault> {
        let field = self.component.field(T::LIST);
        let entry = entry.pack();
        let mut entries = world.elements(self.slot, field).to_vec();
        entries.retain(|old| T::unpack(old).is_some_and(|old| !is_match(&old)));
        if entries.len() >= MAX_ENTRIES {
            return Err(Fault::new(format!(
                "an entity, or the world, has at most {MAX_ENTRIES} {}",
                T::NAME
            )));
        }
        let record = world.schema().field(field).ty.innermost();
        let admitted = Field::new("", record.clone()).admit(entry);
        entries.push(admitted.map_err(|why| Fault::new(format!("one of the {} {why}", T::NAME)))?);
        world.add(self.slot, self.component);
        world.store(self.slot, field, Value::Items(entries.into()));
        Ok(())
    }

    /// The steps that a change to this list costs.
    pub fn cost<T: ScheduleEntry>(self, world: &World) -> i64 {
        crate::cost::EVENT
            + crate::cost::FIELD * world.elements(self.slot, self.component.field(T::LIST)).len() as i64
    }

    /// Adds `ms` to all of an entity's times, after it has switched to a clock that is that far ahead.
    pub(crate) fn shift(world: &mut World, slot: Slot, ms: f64) {
        fn each<T: ScheduleEntry>(world: &mut World, schedule: Schedule, change: impl Fn(T) -> T) {
            schedule.write(world, Vec::from_iter(schedule.read(world).map(change)));
        }
        for schedule in Self::all(world, slot).filter(|_| ms != 0.0) {
            each(world, schedule, |timer: Timer| Timer { due_ms: timer.due_ms + ms, ..timer });
            each(world, schedule, |tween: Tween| Tween { start_ms: tween.start_ms + ms, ..tween });
            each(world, schedule, |head: Playhead| Playhead { since_ms: head.since_ms + ms, ..head });
            each(world, schedule, |state: EnteredState| EnteredState {
                since_ms: state.since_ms + ms,
                ..state
            });
        }
    }

    /// Removes the entries that refer to a removed component.
    pub(crate) fn forget_component(world: &mut World, slot: Slot, component: ComponentId) {
        let is_its = |field: u32| FieldId::from_bits(field).component == component;
        for schedule in Self::all(world, slot) {
            schedule.remove(world, |tween: &Tween| is_its(tween.field));
            schedule.remove(world, |entered: &EnteredState| is_its(entered.field));
            schedule.remove(world, |_: &Playhead| component == ANIMATION);
        }
    }
}
