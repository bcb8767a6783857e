//! Generates `docs/api.md` from the definitions in `api/` and the built-in schema, and tests that the engine
//! matches those definitions.
//!
//! `GAGGLE_UPDATE_DOCS=1` rewrites the page. The name has a prefix because one library's build script fails on a
//! plain `UPDATE_DOCS`.

use std::collections::BTreeSet;
use std::fmt::Write;

use gaggle::world::{ChoiceKind, Field, Schema, SeenBy, Type, Value};
use gaggle_check::api::{self, Item, ItemKind};

use super::*;

const EXAMPLE: &str = r#"-- client/players.luau
each_frame("count players", function()
	local count = world.count({ "Player" })
	hud.text(`Players: {count}`, vec2(8, 8), { color = rgb(255, 220, 0) })
end)
"#;

/// A documented function or value, with what a script writes before its name.
struct Member {
    /// `world`, `e`, a type's name, or nothing for a global.
    owner: &'static str,
    /// False for a member of a type that has no value with a fixed name.
    is_reachable: bool,
    item: &'static Item,
}

/// The rows that a top-level item has in the reference.
fn members(item: &'static Item) -> Vec<Member> {
    if item.members.is_empty() {
        let itself = Member { owner: "", is_reachable: true, item };
        return Vec::from_iter((item.kind != ItemKind::Type && !item.doc.is_empty()).then_some(itself));
    }
    let owner = item.value_name.unwrap_or(item.name);
    let is_reachable = item.kind != ItemKind::Type || item.value_name.is_some();
    let named = item.members.iter().filter(|member| member.kind != ItemKind::Indexer);
    named.map(|item| Member { owner, is_reachable, item }).collect()
}

impl Member {
    /// As in `tiles.get`, also for a method.
    fn path(&self) -> String {
        path(self.owner, self.item.name)
    }

    fn is_function(&self) -> bool {
        matches!(self.item.kind, ItemKind::Function | ItemKind::Method)
    }

    fn row(&self) -> String {
        let Item { name, kind, signature, doc, .. } = self.item;
        assert!(!doc.is_empty(), "`{}` needs a `---` comment in api/", self.path());
        let name = match kind {
            _ if !self.is_reachable => name.to_string(),
            ItemKind::Method => format!("{}:{name}", self.owner),
            _ => self.path(),
        };
        let signature =
            signature.strip_suffix(": ()").or(signature.strip_suffix(" -> ()")).unwrap_or(signature);
        format!("| `{name}{}` | {} |\n", signature.replace('|', "\\|"), doc.replace('|', "\\|"))
    }
}

fn path(owner: &str, name: &str) -> String {
    if owner.is_empty() { name.into() } else { format!("{owner}.{name}") }
}

fn type_name(ty: &Type) -> String {
    ty.name_with(&|ty| match ty {
        Type::Choice(choices) => match &choices.kind {
            ChoiceKind::Enum => Some(format!("\"{}\"", Vec::from_iter(choices.names()).join("\" | \""))),
            ChoiceKind::NameKind(term) => Some(term.noun().into()),
            _ => None,
        },
        Type::Record(record) => Some(format!(
            "{{ {} }}",
            Vec::from_iter(record.fields.iter().map(|field| &*field.name)).join(", ")
        )),
        _ => None,
    })
}

fn describe(fields: &[Field]) -> String {
    let describe = |field: &Field| {
        let default = match &field.default {
            default if *default == field.ty.zero() => String::new(),
            Value::Number(number) => format!(" = {}", *number as f32),
            Value::Vec2(vector) => format!(" = {vector}"),
            Value::Color(color) => format!(" = \"{color}\""),
            Value::Text(text) => format!(" = {text:?}"),
            Value::Bool(flag) => format!(" = {flag}"),
            other => panic!("the reference cannot show {other:?}"),
        };
        let notes = [(field.readonly, " (read-only)"), (field.seen_by == SeenBy::Server, " (server)")];
        let notes = String::from_iter(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)));
        format!("`{}: {}{default}`{notes}", field.name, type_name(&field.ty))
    };
    Vec::from_iter(fields.iter().map(describe)).join(", ").replace('|', "\\|")
}

fn page() -> String {
    let mut page = format!(
        "# Script API reference\n\n\
        This page lists every function that a Luau script can call, and every built-in component and event.\n\
        For example, this script shows the number of players in the corner of the screen:\n\n\
        ```lua\n{EXAMPLE}```\n\n\
        A script's folder decides where it runs. \"Client only\" means that scripts in `client/` can use something, and those\n\
        in `server/` and `shared/` cannot. \"Server only\" means that scripts in `server/` can, and those in `client/` and\n\
        `shared/` cannot. [Scripts](scripts.md) explains these folders, and also errors and each rule's budget of steps.\n\n\
        A `?` after a type means that the value may be nil or left out. A table that is headed \"Key of\" and a type's name\n\
        lists the keys of a Luau table of that type, which a function takes or returns.\n\n\
        The page is generated from the type definitions in [`api/`](../api), so edit those to change it.\n"
    );
    // Consecutive globals and their members share one table.
    let mut is_in_shared_table = false;
    for item in api::items() {
        if let Some(section) = &item.section {
            writeln!(page, "\n## {}", section.title).unwrap();
            if !section.introduction.is_empty() {
                writeln!(page, "\n{}", section.introduction).unwrap();
            }
            is_in_shared_table = false;
        }
        let members = members(item);
        match members.first() {
            None if item.kind == ItemKind::Type => {
                writeln!(page, "\n`{}{}`", item.name, item.signature).unwrap();
                is_in_shared_table = false;
            }
            Some(first) if !first.is_reachable => {
                writeln!(page, "\n| Key of `{}` | Description |\n|---|---|", item.name).unwrap();
                is_in_shared_table = false;
            }
            Some(_) if !is_in_shared_table => {
                page += "\n| Name | Description |\n|---|---|\n";
                is_in_shared_table = true;
            }
            _ => {}
        }
        page.extend(members.iter().map(Member::row));
    }
    let schema = Schema::new(Default::default(), Default::default());
    let is_public = |name: &str| name.starts_with(char::is_uppercase);
    page += "\n## Built-in components\n\n\
        A field's default is zero, empty or its first choice, unless the table shows another value. A name that starts with\n\
        `world.` is a resource, of which the world has exactly one. \"(server)\" marks a field that is\n\
        `seen_by = \"server\"`, so that only scripts in `server/` can use it.\n\n\
        - `Input` has one field for each action under [`[input]`](project-files.md#input), and a second one, `NAME_pressed`, for\n  \
        each button. Only the server and that player can see it.\n\
        - `Player.id` is also seen only by the server and that player.\n\
        - `Player.lag_ms` is how far behind the server that player's screen is, up to 250 ms. It is updated only in a game\n  \
        that uses `world.as_seen_by`.\n\n\
        | Component | Fields |\n|---|---|\n";
    for (_, component) in schema.components().filter(|(_, component)| is_public(&component.name)) {
        let owner = if component.is_resource { "world." } else { "" };
        writeln!(page, "| `{owner}{}` | {} |", component.name, describe(&component.fields)).unwrap();
    }
    page += "\n## Built-in events\n\n| Event | Fields |\n|---|---|\n";
    for (_, event) in schema.events().filter(|(_, event)| is_public(event.name())) {
        writeln!(page, "| `{}` | {} |", event.name(), describe(event.fields())).unwrap();
    }
    page
}

#[test]
fn the_reference_is_made_from_the_definitions() {
    let path = repository().join("docs/api.md");
    if std::env::var_os("GAGGLE_UPDATE_DOCS").is_some() {
        fs::write(&path, page()).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page(),
        "docs/api.md is out of date; run this test with GAGGLE_UPDATE_DOCS=1"
    );
}

#[test]
fn the_example_in_the_reference_passes_the_checker() {
    let (_parent, game) = new_game();
    fs::create_dir_all(game.join("client")).unwrap();
    fs::write(game.join("client/players.luau"), EXAMPLE).unwrap();
    let checked = gaggle(&game, &["check"]);
    assert!(
        checked.status == 0 && !checked.stdout.contains("players.luau"),
        "{}{}",
        checked.stdout,
        checked.stderr
    );
}

#[test]
fn each_script_call_has_a_rust_function_and_a_luau_signature() {
    let functions = api::items().iter().flat_map(members).filter(Member::is_function);
    let in_luau = BTreeSet::from_iter(functions.map(|member| member.path()));
    let mut in_rust = BTreeSet::new();
    for (owner, name) in gaggle_script::function_names() {
        assert!(in_rust.insert(path(owner, name)), "`{}` is declared twice in Rust", path(owner, name));
    }
    let without_signature = Vec::from_iter(in_rust.difference(&in_luau));
    assert!(without_signature.is_empty(), "add a signature to api/*.d.luau for {without_signature:?}");
    let without_function = Vec::from_iter(in_luau.difference(&in_rust));
    assert!(without_function.is_empty(), "add a `Native` to gaggle-script's `api` for {without_function:?}");
}

#[test]
fn the_engine_has_what_is_defined_and_nothing_else() {
    let defined = Vec::from_iter(api::items().iter().flat_map(members).filter(|member| member.is_reachable));
    let mut script =
        "test('it', function(t) local client = t.join('Ann') local e, defined = client.player, {}
        http.request({ url = 'https://example.com' }) t.step(1) local request = t.requests()[1]\n"
            .to_owned();
    for member in &defined {
        let path = member.path();
        writeln!(script, "defined['{path}'] = true").unwrap();
        if member.is_function() {
            writeln!(script, "assert(type({path}) == 'function', '{path} is missing')").unwrap();
        }
    }
    let owners = BTreeSet::from_iter(defined.iter().map(|member| member.owner));
    for owner in owners.into_iter().filter(|owner| !["", "e"].contains(owner)) {
        let check = format!(
            "assert(defined['{owner}.' .. name] or name:match('^%u'), '{owner}.' .. name .. ' is not defined')"
        );
        writeln!(script, "for name in {owner} do {check} end").unwrap();
    }
    let (_parent, game) = new_game();
    let settings = fs::read_to_string(game.join("game.toml")).unwrap();
    fs::write(game.join("game.toml"), settings + "[http]\nhosts = [\"example.com\"]").unwrap();
    fs::write(game.join("tests/api.luau"), script + "end)").unwrap();
    let tested = gaggle(&game, &["test"]);
    assert_eq!(tested.status, 0, "{}{}", tested.stdout, tested.stderr);
}
