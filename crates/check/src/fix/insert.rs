//! Adds a field to the text of `schema.toml`, and leaves every other byte as it is.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike};

/// `None` if the owner has no table there, as a built-in has not, or if the key is taken.
pub fn field(schema: &str, section: &str, owner: &str, field: &str, ty: &str) -> Option<String> {
    let (mark, text) = schema.strip_prefix('\u{feff}').map_or(("", schema), |text| ("\u{feff}", text));
    let document = Document::parse(text).ok()?;
    let owners = document.get(section)?;
    let item = owners.get(owner)?;
    let table = item.as_table_like()?;
    let prefix = match (table.is_dotted(), owners.as_table_like()?.is_dotted()) {
        (false, _) => String::new(),
        (true, false) => format!("{owner}."),
        (true, true) => format!("{section}.{owner}."),
    };
    let (entry, mut text) = (format!("{prefix}{field} = \"{ty}\""), text.to_owned());
    match (item, last_value(table)) {
        (Item::Table(_), Some(last)) => add_line(&mut text, last, &entry),
        // Only its fields have headers, and TOML lets its own come after theirs.
        (Item::Table(table), None) if table.is_implicit() => {
            let end = text.trim_end().len();
            for line in [&entry, &format!("[{section}.{owner}]"), ""] {
                add_line(&mut text, 0..end, line);
            }
        }
        (Item::Table(table), None) => add_line(&mut text, table.span().map(|it| it.start..it.start)?, &entry),
        (_, Some(last)) => add_within_braces(&mut text, last, &entry),
        (_, None) => {
            let at = item.span()?.start + 1;
            let gap = if text[at..].starts_with('}') { " " } else { "" };
            text.insert_str(at, &format!(" {entry}{gap}"));
        }
    }
    Document::parse(&text).is_ok().then(|| format!("{mark}{text}"))
}

/// Of those that are written as the table's own keys, dotted or not.
fn last_value(table: &dyn TableLike) -> Option<Range<usize>> {
    table.get_values().into_iter().filter_map(|(_, value)| value.span()).max_by_key(|span| span.end)
}

fn add_within_braces(text: &mut String, last: Range<usize>, entry: &str) {
    let rest = text[last.end..line_end(text, last.end)].split('#').next().unwrap_or_default();
    match rest.trim() {
        "," => add_line(text, last, &format!("{entry},")),
        "" => {
            add_line(text, last.clone(), entry);
            text.insert(last.end, ',');
        }
        _ => text.insert_str(last.end, &format!(", {entry}")),
    }
}

/// Below the lines of `after`, indented and ended as they are.
fn add_line(text: &mut String, after: Range<usize>, line: &str) {
    let first = &text[text[..after.start].rfind('\n').map_or(0, |at| at + 1)..];
    let indent = &first[..first.len() - first.trim_start_matches([' ', '\t']).len()];
    let at = line_end(text, after.end);
    let is_crlf = if at < text.len() { text[at..].starts_with('\r') } else { text.contains("\r\n") };
    let line = format!("{}{indent}{line}", if is_crlf { "\r\n" } else { "\n" });
    text.insert_str(at, &line);
}

fn line_end(text: &str, from: usize) -> usize {
    text[from..].find(['\r', '\n']).map_or(text.len(), |at| from + at)
}
