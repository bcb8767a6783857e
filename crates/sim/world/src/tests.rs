//! Transactions, queries and searches against simple models, under seeded random edits.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::builtin::{POSITION, TRANSFORM};
use crate::*;

struct Game {
    world: World,
    health: ComponentId,
    bag: ComponentId,
    score: FieldId,
    classes: [ClassId; 2],
    ping: EventId,
}

fn game() -> Game {
    let mut schema = Schema::new(Arc::default(), Default::default());
    let hp = Field::new("hp", Type::Number(NumberType::U8)).saved();
    let health = schema.add_component(Component::new("Health", [hp]));
    let items = Field::new("items", Type::list(Type::Text));
    let bag = schema.add_component(Component::new("Bag", [items]));
    let score = schema.add_component(Component::resource("Round", [Field::new("score", Type::F32)])).field(0);
    let ping = schema.add_event(EventType::new("Ping", Audience::All, []));
    let classes = [("hero", health), ("chest", bag)].map(|(name, component)| {
        let mut class = Class::new(name);
        class.add(&schema, TRANSFORM).add(&schema, component);
        schema.add_class(class)
    });
    Game { world: World::new(Arc::new(schema), Role::Server, 60), health, bag, score, classes, ping }
}

/// An operation, the entity that it applies to, and its argument.
type Edit = (u8, i64, i16);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..12u8, 1..12i64, -400..400i16), 0..25)
}

impl Game {
    fn transact(&mut self, edits: &[Edit], succeeds: bool) {
        let state = CallState::new(Side::Server, RandomKey::default(), i64::MAX);
        let health = self.health;
        let bag = self.bag;
        let _ = self.world.transact(|world| {
            let mut call = Call::new(world, &state);
            for &(operation, id, number) in edits {
                let id = EntityId(id);
                let odd = number % 2 != 0;
                let class = self.classes[usize::from(odd)];
                let component = if odd { health } else { bag };
                let place = Vec2::new(number.into(), (number % 13 * 30).into());
                // A refused edit, like one inside `pcall`, must leave the transaction sound.
                let _ = match operation {
                    0..=2 => call.spawn(class, Some(place)).map(drop),
                    3 => call.despawn(id),
                    4 => call.add(id, component),
                    5 => call.remove(id, if number > 200 { TRANSFORM } else { component }),
                    6 => call.change_class(id, class),
                    7 => call.set(id, POSITION, place),
                    8 => call.set(id, health.field(0), f64::from(number)),
                    9 => {
                        call.set(id, bag.field(0), Value::Items([number.to_string().as_str().into()].into()))
                    }
                    10 => call.set(EntityId::RESOURCES, self.score, f64::from(number)),
                    _ => call.emit(self.ping, vec![], None),
                };
            }
            if succeeds { Ok(()) } else { Err(()) }
        });
    }

    fn assert_indexes_match_a_scan(&mut self) {
        let state = CallState::new(Side::Server, RandomKey::default(), i64::MAX);
        for query in
            [Query::default(), Query::with([self.health]), Query::with([TRANSFORM]).without([self.bag])]
        {
            let world = &self.world;
            let matches = world.entities().filter(|&slot| query.matches(world.components(slot)));
            let mut scanned: Vec<_> = matches.map(|slot| (world.id(slot), world.position(slot))).collect();
            scanned.sort_by_key(|&(id, _)| id);
            let mut call = Call::new(&mut self.world, &state);
            assert_eq!(call.all(&query).unwrap(), scanned.iter().map(|&(id, _)| id).collect::<Vec<_>>());
            assert_eq!(call.count(&query).unwrap(), scanned.len());
            for radius in [60.0, 250.0, f64::INFINITY] {
                let center = Vec2::new(62.0, 63.0);
                let is_near = |at: Vec2| f64::from(at.distance_squared(center)) <= radius * radius;
                let near = scanned.iter().filter(|(_, at)| at.is_some_and(is_near)).map(|&(id, _)| id);
                assert_eq!(call.near(Area::new(center, radius), &query).unwrap(), near.collect::<Vec<_>>());
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_failed_call_leaves_no_trace(calls in prop::collection::vec((edits(), any::<bool>(), 0..3u8), 1..12)) {
let mut tried = game();
let mut reference = game();
        for (edits, succeeds, upkeep) in calls {
            let before = tried.world.hash();
            tried.transact(&edits, succeeds);
            if succeeds {
                reference.transact(&edits, true);
            } else {
                prop_assert_eq!(tried.world.hash(), before);
            }
            // The two worlds lay out their slots and rows differently from here on.
            prop_assert_eq!(tried.world.hash(), reference.world.hash());
            match upkeep {
                0 => tried.world.forget_changes(),
                1 => tried.assert_indexes_match_a_scan(),
                _ => {}
            }
        }
        tried.assert_indexes_match_a_scan();
        tried.world.forget_changes();
        reference.world.forget_changes();
        prop_assert_eq!(tried.world.out_of_line_bytes(), reference.world.out_of_line_bytes());
    }
}

#[test]
fn the_hash_is_pinned_and_follows_every_kind_of_change() {
    let mut game = game();
    let mut hashes = vec![game.world.hash()];
    for edit in
        [(0, 0, 2), (7, 1, 5), (8, 1, 9), (4, 1, 2), (9, 1, 7), (6, 1, 1), (10, 0, 3), (11, 0, 0), (3, 1, 0)]
    {
        game.transact(&[edit], true);
        assert!(!hashes.contains(&game.world.hash()), "{edit:?} went unnoticed");
        hashes.push(game.world.hash());
    }
    assert_eq!(hashes[6], 0xb843ff858c360a95);
}

#[test]
fn a_saved_field_survives_a_class_without_its_component() {
    let Game { mut world, health, classes: [hero, chest], .. } = game();
    let slot = world.spawn(hero);
    world.store(slot, health.field(0), 42.0.into());
    world.store(slot, POSITION, Vec2::ONE.into());
    world.change_class(slot, chest);
    assert!(!world.has(slot, health));
    assert_eq!(world.position(slot), Some(Vec2::ZERO));
    world.change_class(slot, hero);
    assert_eq!(world.value(slot, health.field(0)), Some(42.0.into()));
}

#[test]
fn writes_are_checked_rounded_and_clamped() {
    let number = |kind| Field::new("n", Type::Number(kind));
    let within = |min, max, clamp| Bounds { min, max, clamp, max_len: 2 };
    let admit = |field: Field, value: f64| field.admit(value.into());
    assert_eq!(admit(number(NumberType::U8), 256.0).unwrap_err(), "must be from 0 to 255, not 256");
    assert_eq!(admit(number(NumberType::I32), 1.5).unwrap_err(), "must be a whole number, not 1.5");
    assert_eq!(admit(number(NumberType::F64), f64::NAN).unwrap_err(), "must be finite, not NaN");
    assert!(admit(number(NumberType::F32), 1e39).is_err());
    assert_eq!(admit(number(NumberType::U8), -0.0), Ok(0.0.into()));
    assert_eq!(admit(number(NumberType::U8).bounds(within(1.0, 999.0, true)), 500.0), Ok(255.0.into()));

    let tenth = number(NumberType::F32).bounds(within(0.1, 0.1, false));
    assert_eq!(tenth.default, f64::from(0.1f32).into());
    assert!(tenth.holds(&tenth.admit(0.1.into()).unwrap()));

    let text = |clamp| Field::new("t", Type::Text).bounds(within(0.0, 0.0, clamp));
    assert_eq!(text(true).admit("äöü".into()), Ok("äö".into()));
    assert_eq!(text(false).admit("äöü".into()).unwrap_err(), "holds at most 2 characters, not 3");
}

/// `list<Slot>`, where a `Slot` has a `count` of the given type and a list of entities.
fn nested_field(count: Type) -> Field {
    let fields = vec![Field::new("count", count), Field::new("holders", Type::list(Type::Entity))];
    Field::new("slots", Type::list(Type::Record(Arc::new(Record { name: "Slot".into(), fields }))))
}

fn nested_value(count: f64) -> Value {
    let holders = Value::List([EntityId(7), EntityId(8)].map(Value::from).into_iter().collect());
    Value::List([Value::Items([count.into(), holders].into())].into_iter().collect())
}

#[test]
fn a_nested_type_is_named_and_searched_at_every_depth() {
    let field = nested_field(Type::F32);
    assert_eq!(field.ty.name(), "list<Slot>");
    assert!(field.ty.contains(|ty| *ty == Type::Entity));
    assert!(!field.ty.contains(|ty| *ty == Type::Text));

    let mut members = Vec::new();
    field.each_member("Bag.slots", &mut |path, member| members.push(format!("{path}: {}", member.ty.name())));
    assert_eq!(members, ["Bag.slots: list<Slot>", "Bag.slots.count: f32", "Bag.slots.holders: list<entity>"]);
}

#[test]
fn a_nested_value_is_visited_checked_and_converted_at_every_depth() {
    let old = nested_field(Type::F32);
    let mut leaves = Vec::new();
    old.ty.each_leaf(&nested_value(2.5), &mut |leaf| match leaf {
        TypedValue::Number(_, number) => leaves.push(number),
        TypedValue::Entity(Some(id)) => leaves.push(id.0 as f64),
        _ => panic!("the value has no other leaves"),
    });
    assert_eq!(leaves, [2.5, 7.0, 8.0]);

    let new = nested_field(Type::Number(NumberType::U8));
    let refusal = new.admit(nested_value(300.0)).unwrap_err();
    assert_eq!(refusal, "element 1 has a `count` that must be from 0 to 255, not 300");
    assert_eq!(new.convert(&old, &nested_value(2.5)), Some(nested_value(3.0)));
    assert_eq!(new.convert(&old, &nested_value(300.0)), Some(nested_value(255.0)));
}

fn collecting_errors() -> (Rules, Rc<RefCell<Vec<String>>>) {
    let mut rules = Rules::default();
    let errors = Rc::new(RefCell::new(Vec::new()));
    let sink = errors.clone();
    rules.on_error = Box::new(move |error| sink.borrow_mut().push(error.fault.message.clone()));
    (rules, errors)
}

#[test]
fn a_failing_entity_is_reported_once_and_the_others_go_on() {
    let Game { mut world, health, classes: [hero, _], .. } = game();
    let slots = [(); 5].map(|()| world.spawn(hero));
    let (mut rules, errors) = collecting_errors();
    rules.add(Rule::each("heal", Side::Server, Query::with([health]), move |call, e| {
        call.set(e, health.field(0), call.get::<f64>(e, health.field(0))? + 1.0)?;
        if e.0 % 2 == 0 { Err(Fault::new(format!("entity {e} is even"))) } else { Ok(()) }
    }));
    for _ in 0..3 {
        rules.start_tick(&mut world);
        rules.run_tick(&mut world);
    }
    let hp = slots.map(|slot| world.get::<f64>(world.id(slot), health.field(0)).unwrap());
    assert_eq!(hp, [3.0, 0.0, 3.0, 0.0, 3.0]);
    assert_eq!(*errors.borrow(), ["entity 2 is even"]);
}

#[test]
fn an_endless_chain_of_events_is_cut() {
    let Game { mut world, ping, .. } = game();
    let (mut rules, errors) = collecting_errors();
    rules.add(Rule::on("echo", Side::Server, ping, move |call, _| call.emit(ping, vec![], None)));
    world.raise(Event::new(ping, []));
    rules.start_tick(&mut world);
    assert_eq!(world.outbox.len(), limits::EVENT_CHAIN as usize);
    assert_eq!(*errors.borrow(), ["Ping ends a chain of 100 events; is it endless?"]);
}

#[test]
fn the_nearest_name_forgives_slips_but_not_strangers() {
    let names = ["coins", "position", "tick_rate"];
    assert_eq!(nearest_name("coin", names), Some("coins"));
    assert_eq!(nearest_name("Postion", names), Some("position"));
    assert_eq!(nearest_name("pos", names), Some("position"));
    assert_eq!(nearest_name("banana", names), None);
}
