//! Replaces secrets in a text.

use std::mem;
use std::ops::Range;

use url::{Position, Url};

/// A part of a secret URL that is this long is taken for a token, which a server may repeat by itself.
const MIN_TOKEN_BYTES: usize = 20;

/// For each character of a secret, the ways to write it. Encoders differ in which characters they escape, so no list
/// of whole encodings would cover them.
type Pattern = Vec<Vec<String>>;

/// Case is ignored, because escapes come in both cases, and header names and hosts are put in lower case.
pub(crate) struct Redactor {
    patterns: Vec<Pattern>,
}

impl Redactor {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let mut texts: Vec<String> = secrets.into_iter().flat_map(sensitive_parts).collect();
        texts.sort();
        texts.dedup();
        Self { patterns: texts.iter().map(|text| text.chars().map(spellings).collect()).collect() }
    }

    pub fn finds_secret(&self, text: &str) -> bool {
        self.patterns.iter().any(|pattern| !find_all(pattern, text).is_empty())
    }

    pub fn redact(&self, text: &str) -> String {
        let mut found: Vec<_> = self.patterns.iter().flat_map(|pattern| find_all(pattern, text)).collect();
        found.sort_by_key(|range| range.start);
        let (mut redacted, mut done) = (String::new(), 0);
        for range in found {
            if range.start >= done {
                redacted.push_str(&text[done..range.start]);
                redacted.push_str("[secret]");
            }
            done = done.max(range.end);
        }
        redacted + &text[done..]
    }
}

fn sensitive_parts(secret: &str) -> Vec<String> {
    let mut parts = vec![secret.to_owned()];
    if let Ok(url) = Url::parse(secret)
        && matches!(url.scheme(), "http" | "https")
    {
        let target = &url[Position::BeforePath..Position::AfterQuery];
        let labels = url.domain().unwrap_or_default().split('.');
        let tokens =
            target.split(['/', '?', '&', '=']).chain(labels).filter(|part| part.len() >= MIN_TOKEN_BYTES);
        parts.extend([url.as_str(), target, url.path()].into_iter().chain(tokens).map(str::to_owned));
        parts.retain(|part| part != "/");
    }
    parts
}

fn spellings(character: char) -> Vec<String> {
    let plain = character.to_string();
    let percent: String = plain.bytes().map(|byte| format!("%{byte:02x}")).collect();
    // A URL that is passed in another's query is encoded twice.
    let percent_twice = percent.replace('%', "%25");
    let json = character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    let short = match character {
        ' ' => Some("+"),
        '"' => Some("\\\""),
        '\\' => Some("\\\\"),
        '/' => Some("\\/"),
        '\u{8}' => Some("\\b"),
        '\u{c}' => Some("\\f"),
        '\n' => Some("\\n"),
        '\r' => Some("\\r"),
        '\t' => Some("\\t"),
        _ => None,
    };
    [plain, percent, percent_twice, json].into_iter().chain(short.map(str::to_owned)).collect()
}

/// The longest match at each place. Matches may overlap, or else one could hide the start of another.
fn find_all(pattern: &Pattern, text: &str) -> Vec<Range<usize>> {
    let (mut found, mut ends, mut next) = (Vec::new(), Vec::new(), Vec::new());
    for (start, _) in text.char_indices() {
        ends.clear();
        ends.push(start);
        for spellings in pattern {
            next.clear();
            for &at in &ends {
                for spelling in spellings {
                    let end = at + spelling.len();
                    if text.get(at..end).is_some_and(|it| it.eq_ignore_ascii_case(spelling))
                        && !next.contains(&end)
                    {
                        next.push(end);
                    }
                }
            }
            mem::swap(&mut ends, &mut next);
            if ends.is_empty() {
                break;
            }
        }
        found.extend(ends.iter().max().map(|&end| start..end));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_however_it_is_escaped() {
        let redactor = Redactor::new([r#"a/b "é😀%\"#]);
        for form in [
            r#"a/b "é😀%\"#,
            r#"A/B "é😀%\"#,
            "a%2Fb%20%22%C3%A9%F0%9F%98%80%25%5C",
            "a/b+%22%c3%a9%f0%9f%98%80%25%5c",
            "a%252Fb%2520%2522%25C3%25A9%25F0%259F%2598%2580%2525%255C",
            r#"a/b \"é😀%\\"#,
            r#"a\/b \u0022\u00E9\ud83d\ude00%\\"#,
        ] {
            assert_eq!(redactor.redact(&format!("é{form}, {form}é")), "é[secret], [secret]é");
        }
        assert_eq!(redactor.redact("a/b é"), "a/b é");
    }

    #[test]
    fn a_token_in_the_host_of_a_secret_url_is_secret_too() {
        let redactor = Redactor::new(["https://0123456789abcdefghij.example.com"]);
        assert_eq!(redactor.redact("`0123456789abcdefghij.example.com`"), "`[secret].example.com`");
    }

    #[test]
    fn overlapping_secrets_leave_nothing_behind() {
        assert_eq!(Redactor::new(["abab", "abcd"]).redact("<abababcd>"), "<[secret]>");
    }

    #[test]
    fn the_path_and_the_token_of_a_secret_url_are_secret_too() {
        let redactor =
            Redactor::new(["https://example.com/hooks/7/0123456789abcdefghij", "https://example.org"]);
        assert_eq!(
            redactor.redact(r"\/hooks\/7\/0123456789abcdefghij 0123456789abcdefghij hooks/7"),
            "[secret] [secret] hooks/7"
        );
    }
}
