//! `--fix`.

use super::*;

fn fixed(schema: &str, rule: &str) -> Option<gaggle_check::Fix> {
    let script = format!("rule('it', {{ 'Ship' }}, function(e, dt)\n{rule}\nend)");
    let files = [("schema.toml", schema), ("classes/hero.toml", ""), ("server/it.luau", &script)];
    let fix = with_stack(|| gaggle_check::fix(&load(&files).unwrap(), schema))?;
    let left = findings(&[("schema.toml", &fix.schema), files[1], files[2]]);
    assert!(left.is_empty(), "{rule}: {left}");
    Some(fix)
}

const SHIP: &str = "[components.Ship]\nspeed = \"f32\"\n[resources.Sea]\n[events.Sunk]\n";

#[test]
fn a_field_gets_the_type_that_its_use_implies() {
    let uses = [
        ("e.Ship.x += 1", "Ship.x: i32"),
        ("e.Ship.x = 0\ne.Ship.x -= dt", "Ship.x: f32"),
        ("e.Ship.x = 0\ne.Ship.x = e.Ship.x + dt", "Ship.x: f32"),
        ("e.Ship.x = 1.0", "Ship.x: f32"),
        ("e.Ship.x = true", "Ship.x: bool"),
        ("if not e.Ship.x then return end", "Ship.x: bool"),
        ("if e.Ship.x > 3 then return end", "Ship.x: f32"),
        ("e.Ship.x = e.Transform.position", "Ship.x: vec2"),
        ("e.Transform.position += e.Ship.x * dt", "Ship.x: vec2"),
        ("e.Transform.position += e.Input.move * e.Ship.x * dt", "Ship.x: f32"),
        ("e.Ship.x = `ship {e.id}`", "Ship.x: string"),
        ("e.Ship.x = '#ff0000'", "Ship.x: color"),
        ("e.Ship.x = e.owner\nif e.Ship.x then return end", "Ship.x: entity"),
        ("e.Ship.x = world.all({ 'Ship' })", "Ship.x: list<entity>"),
        ("world.spawn(e.Ship.x)", "Ship.x: class"),
        ("world.Sea.x = dt", "Sea.x: f32"),
        ("emit.Sunk({ x = e })", "Sunk.x: entity"),
    ];
    for (rule, wanted) in uses {
        let fields = fixed(SHIP, rule).map(|fix| fix.fields).unwrap_or_default();
        assert_eq!(
            Vec::from_iter(fields.iter().map(|it| format!("{}: {}", it.name, it.ty))),
            [wanted],
            "{rule}"
        );
    }
}

#[test]
fn a_misspelling_a_built_in_or_an_unclear_use_is_left_alone() {
    for rule in
        ["e.Ship.sped = 1", "e.Transform.depth = 1", "print(e.Ship.x)", "e.Ship.x = 1\ne.Ship.x = 'a'"]
    {
        assert!(fixed(SHIP, rule).is_none(), "{rule}");
    }
}

#[test]
fn comments_and_layout_are_kept() {
    let schema = |ship: &str, sea: &str| {
        format!(
            "\u{feff}# Ships.\r\n[components.Ship]   # afloat\r\nspeed   = 'f32' # knots\r\n{ship}\r\n\
             # The rest.\r\n[resources]\r\nSea = {{ depth = \"f32\"{sea} }}\r\n"
        )
    };
    let fix = fixed(&schema("", ""), "e.Ship.crew = 3\nworld.Sea.is_calm = false").unwrap();
    assert_eq!(fix.schema, schema("crew = \"i32\"\r\n", ", is_calm = \"bool\""));
}
