//! Each case of `mistakes/*.txt` is one mistake, which must get one finding, on the line that ends in `<<`.
//!
//! A case starts with `== error: WORDS` or `== warning: WORDS`, and each of its files with `= PATH`.

use super::*;

fn run(table: &str) {
    let mut failures = Vec::new();
    let mut count = 0;
    for case in format!("\n{table}").split("\n== ").skip(1) {
        let (heading, body) = case.split_once('\n').unwrap();
        let (severity, words) = heading.split_once(": ").unwrap();
        let files = format!("\n{body}");
        let files = Vec::from_iter(files.split("\n= ").skip(1).map(|file| file.split_once('\n').unwrap()));
        let place = files
            .iter()
            .find_map(|(path, text)| Some((*path, text.lines().position(|line| line.ends_with(" <<"))? + 1)));
        let (path, line) = place.unwrap_or_else(|| panic!("no line is marked in {heading}"));
        let texts = Vec::from_iter(files.iter().map(|(_, text)| text.replace(" <<", "")));
        let found =
            findings(&Vec::from_iter(files.iter().zip(&texts).map(|((path, _), text)| (*path, &**text))));
        let is_right = matches!(&found[..], [finding] if (finding.path.as_str(), finding.line) == (path, Some(line))
            && format!("{:?}", finding.severity).to_lowercase() == severity
            && finding.message.contains(words));
        if !is_right {
            failures.push(format!("wanted {heading}, at {path}:{line}, and got:\n{found}"));
        }
        count += 1;
    }
    assert!(
        count > 0 && failures.is_empty(),
        "{} of {count} failed\n\n{}",
        failures.len(),
        failures.join("\n\n")
    );
}

#[test]
fn finds_syntax_and_name_mistakes() {
    run(include_str!("mistakes/names.txt"));
}

#[test]
fn finds_field_mistakes() {
    run(include_str!("mistakes/fields.txt"));
}

#[test]
fn finds_type_mistakes() {
    run(include_str!("mistakes/types.txt"));
}

#[test]
fn finds_side_mistakes() {
    run(include_str!("mistakes/sides.txt"));
}

#[test]
fn finds_state_mistakes() {
    run(include_str!("mistakes/state.txt"));
}

#[test]
fn finds_collection_mistakes() {
    run(include_str!("mistakes/collections.txt"));
}

#[test]
fn finds_option_and_content_mistakes() {
    run(include_str!("mistakes/options.txt"));
}

#[test]
fn finds_mistakes_in_other_files() {
    run(include_str!("mistakes/files.txt"));
}

#[test]
fn finds_mistakes_across_rooms() {
    run(include_str!("mistakes/rooms.txt"));
}
