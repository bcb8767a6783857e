//! Finds out whether a script uses `world.as_seen_by`.

use luau_syntax::ast::{Expression, ExpressionKind};
use luau_syntax::parser::{ParseOptions, ParsedSource};

use crate::syntax::Nodes;

const NAME: &str = "as_seen_by";

/// Whether the script has the name as a key, or in a string that could become a key. Comments and the names of
/// variables do not count.
pub(crate) fn is_used_by(source: &str) -> bool {
    // Most scripts do not have the word at all, and are not parsed.
    if !source.contains(NAME) {
        return false;
    }
    // A script with a syntax error never runs.
    let Ok(parsed) = ParsedSource::parse(source, ParseOptions::default()) else { return false };
    Nodes::of(&parsed).expressions.into_iter().any(has_name)
}

/// The key in `{ as_seen_by = x }` is a string too.
fn has_name(expression: Expression) -> bool {
    let is_in = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(NAME);
    match expression.kind() {
        ExpressionKind::IndexName { index, .. } => index == NAME,
        ExpressionKind::String { value, .. } => is_in(value.as_bytes()),
        ExpressionKind::InterpString { strings, .. } => strings.iter().any(|part| is_in(part.as_bytes())),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_used_by;

    #[test]
    fn every_way_to_write_the_key_counts() {
        for source in [
            "local seen = world.as_seen_by(p)",
            "local w = world return w.as_seen_by",
            "return world['as_seen_by'](p)",
            "local KEY = 'as_seen_by' return world[KEY]",
            "return world[ [[as_seen_by]] ]",
            "return world[`as_seen_by{''}`]",
            "return { as_seen_by = p }",
            "t.as_seen_by = p",
            "return { shoot = function(p) for _, e in world.as_seen_by(p).near(at, 1, {}) do end end }",
            "local function f(p) if p then return `{world.as_seen_by(p)}` end end",
        ] {
            assert!(is_used_by(source), "{source}");
        }
    }

    #[test]
    fn comments_and_other_names_do_not_count() {
        for source in [
            "-- world.as_seen_by(p)\nreturn 1",
            "local function f() --[[ world.as_seen_by(p) ]] return world.near end",
            "local as_seen_by = 1 return as_seen_by",
            "return t.was_seen_by",
        ] {
            assert!(!is_used_by(source), "{source}");
        }
    }
}
