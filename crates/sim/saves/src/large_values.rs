//! Caches the JSON of large lists and maps piece by piece, so that a checkpoint serialises only the pieces that
//! have changed.
//!
//! A record holds the placeholder `[{"$large":N}]` for such a value until it is text. No game can forge one: a
//! string's quotes are escaped, a field's name has no `$`, and a map's entries follow a colon.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::Arc;

use gaggle_world::{EntityId, Type, TypedValue, Value};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use crate::text::{SaveText, Segment};
use crate::values;

/// A value that weighs more is written in segments.
const LARGE_WEIGHT: usize = 16 << 10;
/// The weight up to which a few hundred elements share a segment.
const CHUNK_WEIGHT: usize = 512 << 10;
const PLACEHOLDER: [&str; 2] = ["[{\"$large\":", "}]"];

type EntityNamer<'a> = &'a dyn Fn(EntityId) -> String;

struct CachedChunk {
    /// Holding it keeps it from being edited in place, and its identity from being reused.
    chunk: Value,
    /// Any other chunk starts with a comma.
    is_first: bool,
    segments: Vec<Segment>,
}

/// It is valid for one schema and one way of naming entities.
#[derive(Default)]
pub(crate) struct LargeValues {
    /// By the chunk's identity.
    chunks: RefCell<FxHashMap<usize, CachedChunk>>,
    /// What each placeholder of this checkpoint stands for.
    placed: RefCell<Vec<Vec<Segment>>>,
}

/// Segments, and the text that will start the next one.
#[derive(Default)]
struct Output {
    segments: Vec<Segment>,
    open: String,
}

impl Output {
    fn append(&mut self, segments: &[Segment]) {
        if !self.open.is_empty() {
            self.segments.push(Segment::new(&self.open));
            self.open.clear();
        }
        self.segments.extend_from_slice(segments);
    }

    fn finish(mut self) -> Vec<Segment> {
        self.append(&[]);
        self.segments
    }
}

fn is_large(ty: &Type, value: &Value) -> bool {
    matches!(ty, Type::List(_) | Type::Map(..) | Type::Record(_)) && value.weight() > LARGE_WEIGHT
}

impl LargeValues {
    /// Returns `None` for a value that is not large.
    pub fn segments(&self, ty: &Type, value: &Value, name: EntityNamer) -> Option<Vec<Segment>> {
        is_large(ty, value).then(|| {
            let mut out = Output::default();
            self.write(&mut out, ty, value, name);
            out.finish()
        })
    }

    /// The JSON to put in a record instead of a large value.
    pub fn placeholder(&self, ty: &Type, value: &Value, name: EntityNamer) -> Option<Json> {
        let segments = self.segments(ty, value, name)?;
        let mut placed = self.placed.borrow_mut();
        placed.push(segments);
        Some(json!([{ "$large": placed.len() - 1 }]))
    }

    /// Replaces the placeholders in a record's text.
    pub fn splice(&self, text: Arc<str>) -> SaveText {
        let placed = self.placed.borrow();
        if placed.is_empty() || !text.contains(PLACEHOLDER[0]) {
            return text.into();
        }
        let mut out = Output::default();
        let mut rest = &*text;
        while let Some((before, after)) = rest.split_once(PLACEHOLDER[0]) {
            let (number, after) = after.split_once(PLACEHOLDER[1]).expect("a placeholder is closed");
            out.open += before;
            out.append(&placed[number.parse::<usize>().expect("a placeholder has a number")]);
            rest = after;
        }
        out.open += rest;
        SaveText { segments: out.finish() }
    }

    /// Call it after each checkpoint. It drops the chunks that the world no longer has.
    pub fn prune(&mut self) {
        self.placed.get_mut().clear();
        self.chunks.get_mut().retain(|_, cached| match &cached.chunk {
            Value::List(chunk) => chunk.is_shared(),
            Value::Map(chunk) => chunk.is_shared(),
            _ => false,
        });
    }

    fn write(&self, out: &mut Output, ty: &Type, value: &Value, name: EntityNamer) {
        let mut is_first = true;
        match (ty.view(value), value) {
            _ if !is_large(ty, value) => _ = write!(out.open, "{}", values::write(ty, value, name)),
            (TypedValue::Record(record, items), _) => {
                for (index, (field, item)) in record.fields.iter().zip(items).enumerate() {
                    _ = write!(out.open, "{}\"{}\":", if index == 0 { '{' } else { ',' }, field.name);
                    self.write(out, &field.ty, item, name);
                }
                out.open.push('}');
            }
            (_, Value::List(list)) => {
                out.open.push('[');
                list.each_chunk(CHUNK_WEIGHT, |chunk| {
                    self.write_chunk(
                        out,
                        ty,
                        chunk.identity(),
                        chunk.into(),
                        std::mem::take(&mut is_first),
                        name,
                    );
                });
                out.open.push(']');
            }
            (_, Value::Map(map)) => {
                _ = write!(out.open, "{{\"{}\":{{", values::MAP);
                map.each_chunk(CHUNK_WEIGHT, |chunk| {
                    self.write_chunk(
                        out,
                        ty,
                        chunk.identity(),
                        chunk.into(),
                        std::mem::take(&mut is_first),
                        name,
                    );
                });
                out.open += "}}";
            }
            _ => unreachable!("only containers are large"),
        }
    }

    fn write_chunk(
        &self,
        out: &mut Output,
        ty: &Type,
        identity: usize,
        chunk: Value,
        is_first: bool,
        name: EntityNamer,
    ) {
        if let Some(cached) = self.chunks.borrow().get(&identity).filter(|cached| cached.is_first == is_first)
        {
            return out.append(&cached.segments);
        }
        let mut own = Output::default();
        let comma = |index| if index == 0 && is_first { "" } else { "," };
        match ty.view(&chunk) {
            TypedValue::List(element, items) => {
                for (index, item) in items.iter().enumerate() {
                    own.open += comma(index);
                    self.write(&mut own, element, item, name);
                }
            }
            TypedValue::Map(key_type, element, map) => {
                for (index, (key, item)) in map.iter().enumerate() {
                    _ = write!(own.open, "{}{}:", comma(index), Json::from(key_type.key_text(key)));
                    self.write(&mut own, element, item, name);
                }
            }
            _ => unreachable!("a chunk is of a list or a map"),
        }
        let segments = own.finish();
        out.append(&segments);
        self.chunks.borrow_mut().insert(identity, CachedChunk { chunk, is_first, segments });
    }
}
