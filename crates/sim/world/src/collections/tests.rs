use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{BadPath, Bounds, Edit, Field, List, Map, Operation, Type, Value};

fn seeded() -> Config {
    Config { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn list(numbers: impl IntoIterator<Item = u32>) -> Value {
    List::from_iter(numbers.into_iter().map(Value::from)).into()
}

fn hash(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Checks that the edits' inverses lead back to `old`, and that a diff leads from there to `new`.
fn check_history(ty: &Type, old: &Value, new: &Value, inverses: Vec<Edit>) {
    let mut patched = old.clone();
    for edit in ty.diff(old, new) {
        patched.apply(&edit).unwrap();
    }
    assert_eq!((&patched, hash(&patched)), (new, hash(new)));
    assert_eq!(old == new, hash(old) == hash(new));
    for inverse in inverses.iter().rev() {
        patched.apply(inverse).unwrap();
    }
    assert_eq!((&patched, hash(&patched)), (old, hash(old)));
}

/// Each burst is an operation, a place, and how many times it is repeated. Long bursts split and merge nodes.
fn bursts() -> impl Strategy<Value = Vec<(u8, usize, u32)>> {
    prop::collection::vec((0..3_u8, 0..5000_usize, prop_oneof![1..4_u32, 1..700_u32]), 1..24)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_list_behaves_like_a_vector(len in 0..2000_u32, bursts in bursts()) {
        let mut model = Vec::from_iter(0..len);
        let mut value = list(model.clone());
        for (kind, place, count) in bursts {
            let old = value.clone();
            let mut inverses = Vec::new();
            for number in 0..count {
                let at = (place % 2500).min(model.len().saturating_sub(usize::from(kind > 0)));
                let operation = match kind {
                    0 => { model.insert(at, number % 7); Operation::Insert((number % 7).into()) }
                    _ if model.is_empty() => break,
                    1 => { model.remove(at); Operation::Remove }
                    _ => { model[at] = number; Operation::Set(number.into()) }
                };
                inverses.push(value.apply(&Edit { path: vec![Value::step(at)], operation }).unwrap());
            }
            let flat = Value::Items(model.iter().map(|&number| number.into()).collect());
            prop_assert_eq!((hash(&value), value.weight()), (hash(&flat), flat.weight()));
            check_history(&Type::list(Type::U32), &old, &value, inverses.clone());
            check_history(&Type::list(Type::U32), &old, &list(model.clone()), inverses);
        }
    }

    #[test]
    fn a_map_behaves_like_a_sorted_map(bursts in bursts()) {
        let ty = Type::map(Type::Text, Type::list(Type::U32));
        let mut model = BTreeMap::<String, Vec<u32>>::new();
        let mut value = ty.zero();
        for (kind, place, count) in bursts {
            let old = value.clone();
            let mut inverses = Vec::new();
            for number in 0..count {
                // Some keys are longer than their prefix, and some differ only by zeros at their end.
                let index = place % 900 + number as usize;
                let key = format!("{}{}{}", "player/".repeat(index % 4), index / 8, "\0".repeat(index / 4 % 2));
                let mut path = vec![Value::from(key.as_str())];
                let (exists, operation) = match kind {
                    0 => { model.insert(key, vec![number]); (true, Operation::Set(list([number]))) }
                    1 => (model.remove(&key).is_some(), Operation::Remove),
                    _ => {
                        path.push(Value::step(0));
                        (model.get_mut(&key).map(|own| own.insert(0, number)).is_some(), Operation::Insert(number.into()))
                    }
                };
                let inverse = value.apply(&Edit { path, operation });
                prop_assert_eq!(inverse.is_ok(), exists);
                inverses.extend(inverse);
            }
            let entries = Vec::from_iter(model.iter().map(|(key, own)| (Value::from(key.as_str()), list(own.clone()))));
            let Value::Map(map) = &value else { unreachable!() };
            prop_assert!(map.iter().eq(entries.iter().map(|(key, own)| (key, own))));
            prop_assert_eq!(&value, &Map::from_iter(entries).into());
            check_history(&ty, &old, &value, inverses);
        }
    }
}

#[test]
fn a_rolled_list_differs_by_two_edits_even_if_it_was_built_anew() {
    let edits = Type::list(Type::U32).diff(&list(0..10_000), &list(1..10_001));
    let remove = Edit { path: vec![Value::step(0)], operation: Operation::Remove };
    let append = Edit { path: vec![Value::step(9999)], operation: Operation::Insert(10_000_u32.into()) };
    assert_eq!(edits, [remove, append]);
}

#[test]
fn whole_numbers_are_in_numerical_order() {
    let map = Map::from_iter([10.0, -1.0, 2.0, -20.0, 0.0, -0.0].map(|key: f64| (key.into(), true.into())));
    assert!(map.iter().map(|(key, _)| key.clone()).eq([-20.0, -1.0, 0.0, 2.0, 10.0_f64].map(Value::from)));
}

#[test]
fn a_bad_path_is_an_error_that_changes_nothing() {
    let original = Value::Items(Arc::from([list([1, 2])]));
    for last in [Value::step(3), (-1.0).into(), 0.5.into(), f64::NAN.into(), "a".into()] {
        for operation in [Operation::Remove, Operation::Set(true.into()), Operation::Insert(true.into())] {
            for path in [vec![], vec![Value::step(0)], vec![Value::step(0); 2]] {
                let mut value = original.clone();
                let edit = Edit { path: [path, vec![last.clone()]].concat(), operation: operation.clone() };
                assert_eq!((value.apply(&edit), &value), (Err(BadPath), &original));
            }
        }
    }
}

#[test]
fn checking_what_differs_finds_bad_values_keys_and_lengths() {
    let bounds = Bounds { max: 9.0, max_len: 100, ..Bounds::default() };
    let field = Field::new("scores", Type::map(Type::U32, Type::list(Type::U32))).bounds(bounds);
    let good = Value::Map((0..99_u32).map(|key| (key.into(), list([1]))).collect());
    let holds_after = |edits: &[(&[f64], Value)]| {
        let mut new = good.clone();
        for (path, value) in edits {
            let path = path.iter().map(|&step| step.into()).collect();
            new.apply(&Edit { path, operation: Operation::Set(value.clone()) }).unwrap();
        }
        assert_eq!(field.holds_after(&good, &new), field.holds(&new));
        field.holds(&new)
    };
    assert!(holds_after(&[(&[50.0, 0.0], 9.0.into()), (&[500.0], list([]))]));
    assert!(!holds_after(&[(&[50.0, 0.0], 10.0.into())]));
    assert!(!holds_after(&[(&[50.0], list([0; 101]))]));
    assert!(!holds_after(&[(&[50.0], "text".into())]));
    assert!(!holds_after(&[(&[-1.0], list([]))]));
    assert!(!holds_after(&[(&[500.0], list([])), (&[501.0], list([]))]));
}
