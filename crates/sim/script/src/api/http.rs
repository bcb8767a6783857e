//! `http.request`.

use std::collections::BTreeMap;

use gaggle_world::Fault;
use gaggle_world::http::{HttpRequest, HttpText, http_limits};

use super::json;
use crate::handle::WorldId;
use crate::native::Native;
use crate::vm::{Stack, ValueKind};

pub(super) const NATIVES: &[Native] = &[Native::function(c"http.request", request)];

const OPTIONS: [&str; 9] =
    ["url", "method", "query", "headers", "body", "json", "timeout_ms", "name", "entity"];
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const MAX_PAIRS: usize = 64;
const MAX_TEXT_BYTES: usize = 16 << 10;

fn request(stack: Stack) -> Result<i32, Fault> {
    let refuse = |why: &str| Fault::new(format!("http.request: {why}"));
    let options = stack.options(stack.table_argument(1, "the options")?, &OPTIONS)?;
    let url = options.read("url", read_text)?.ok_or_else(|| refuse("it needs a `url`"))?;
    let mut headers = options.read("headers", read_pairs)?.unwrap_or_default();
    let json = options
        .read("json", |stack, index, _| json::encode(stack, index).map_err(|fault| refuse(&fault.message)))?;
    if json.is_some() && !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
        headers.push(("content-type".into(), HttpText::Plain("application/json".into())));
    }
    let body = match (options.read("body", Stack::text_argument)?, json) {
        (Some(_), Some(_)) => return Err(refuse("give `body` or `json`, and not both")),
        (text, json) => text.map(str::to_owned).or(json),
    };
    let method =
        options.read("method", Stack::text_argument)?.unwrap_or(if body.is_some() { "POST" } else { "GET" });
    let method = METHODS.into_iter().find(|known| known.eq_ignore_ascii_case(method));
    let method =
        method.ok_or_else(|| refuse(&format!("the method must be one of {}", METHODS.join(", "))))?;
    let timeout_ms =
        options.read("timeout_ms", Stack::number_argument)?.unwrap_or(http_limits::DEFAULT_TIMEOUT_MS.into());
    if !(1.0..=http_limits::MAX_TIMEOUT_MS.into()).contains(&timeout_ms) {
        return Err(refuse(&format!(
            "timeout_ms must be from 1 to {}, not {timeout_ms}",
            http_limits::MAX_TIMEOUT_MS
        )));
    }
    let query = options.read("query", read_pairs)?.unwrap_or_default();
    let request =
        HttpRequest { method: method.into(), url, query, headers, body, timeout_ms: timeout_ms as u32 };
    let name = options.read("name", Stack::text_argument)?.unwrap_or_default();
    let entity = options.read("entity", Stack::entity_argument)?.map(|handle| handle.id);
    stack.with_call(WorldId::MAIN, |call| call.request_http(name, entity, request)).map(|()| 0)
}

/// A secret is named by a table and never inside a string, so no text of a player's can stand for one.
fn read_text(stack: Stack, index: i32, role: &str) -> Result<HttpText, Fault> {
    let limited = |stack: Stack, index, role: &str| match stack.text_argument(index, role)? {
        text if text.len() <= MAX_TEXT_BYTES => Ok(text.to_owned()),
        _ => Err(Fault::new(format!("http.request: {role} is over {} KiB", MAX_TEXT_BYTES >> 10))),
    };
    match stack.kind(index) {
        ValueKind::Table => {
            let options = stack.options(index, &["secret", "prefix"])?;
            let name = options
                .read("secret", limited)?
                .ok_or_else(|| stack.argument_error(index, role, "a string or a secret"))?;
            Ok(HttpText::Secret { name, prefix: options.read("prefix", limited)?.unwrap_or_default() })
        }
        ValueKind::Number | ValueKind::Bool => {
            limited(stack, stack.push_display(index), role).map(HttpText::Plain)
        }
        _ => limited(stack, index, role).map(HttpText::Plain),
    }
}

/// They are sorted by name.
fn read_pairs(stack: Stack, index: i32, role: &str) -> Result<Vec<(String, HttpText)>, Fault> {
    let mut pairs = BTreeMap::new();
    stack.each_pair(stack.table_argument(index, role)?, |key, value| {
        let key = stack.text_argument(key, &format!("each key of {role}"))?;
        if pairs.len() == MAX_PAIRS || key.len() > MAX_TEXT_BYTES {
            return Err(Fault::new(format!(
                "http.request: {role} has more than {MAX_PAIRS} entries, or a key that is too long"
            )));
        }
        pairs.insert(key.to_owned(), read_text(stack, value, key)?);
        Ok(())
    })?;
    Ok(pairs.into_iter().collect())
}
