//! Reads the records, each after those that it uses.

use std::collections::BTreeMap;
use std::sync::Arc;

use gaggle_world::{Record, limits};

use super::body::DeclarationBody;
use super::declaration::Declaration;
use super::types::{RecordState, Types, innermost_name};
use crate::values::ValueReader;

type Declarations<'a> = BTreeMap<&'a str, &'a Declaration<'a>>;

pub fn read_records(records: &[&Declaration], types: &mut Types, values: &mut ValueReader) {
    let by_name = Declarations::from_iter(records.iter().map(|&record| (record.name(), record)));
    for record in records {
        types.set_record(record.name(), RecordState::Unread);
    }
    for record in records {
        read_record(record, 1, &by_name, types, values);
    }
}

fn read_record(
    record: &Declaration,
    depth: usize,
    all: &Declarations,
    types: &mut Types,
    values: &mut ValueReader,
) {
    let name = record.name();
    if !types.is_unread(name) || depth > limits::NESTING {
        return;
    }
    types.set_record(name, RecordState::Reading);
    let type_names =
        record.node.entries().iter().filter_map(|field| field.get("type").unwrap_or(field).as_text());
    for used in type_names.filter_map(|text| all.get(innermost_name(text))) {
        read_record(used, depth + 1, all, types, values);
    }
    let fields = DeclarationBody::read(record, types, values).fields;
    let is_empty = record.node.entries().is_empty();
    types.set_record(
        name,
        RecordState::Read { record: Arc::new(Record { name: name.to_owned(), fields }), is_empty },
    );
}
