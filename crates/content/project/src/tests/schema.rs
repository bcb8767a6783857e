//! `schema.toml`.

use gaggle_world::{Audience, Bounds, SeenBy, limits};

use super::{check, field, game, load, messages, show};

const SURROUNDINGS: &str = r#"
== assets/art/héro one.png
PNG
== classes/b-2.toml
== classes/b.toml
== data/items.toml
sword = { damage = 3 }
[axe]
== schema.toml
[records.Slot]
item = "key<items>"
count = { type = "u8", default = 1, max = 9 }
by = "entity"
"#;

#[test]
fn every_type_has_its_default() {
    let cases = [
        (r#""bool""#, "false"),
        (r#"{ type = "bool", default = true }"#, "true"),
        (r#"{ type = "u8", default = 0xff }"#, "255"),
        (r#"{ type = "u16", min = 3 }"#, "3"),
        (r#"{ type = "u32", default = 4_294_967_295 }"#, "4294967295"),
        (r#"{ type = "i32", default = -2.0 }"#, "-2"),
        (r#"{ type = "f32", default = 0.1, max = 0.1 }"#, "0.10000000149011612"),
        (r#"{ type = "f64", default = +1_0e-2 }"#, "0.1"),
        (r#"{ type = "vec2", default = [1, -2.5] }"#, "[1, -2.5]"),
        (r##"{ type = "color", default = "#F008" }"##, "#ff000088"),
        (r#"{ type = "string", default = "é世", max_len = 2 }"#, "'é世'"),
        (r#""entity""#, "nil"),
        (r#""asset""#, "0:"),
        (r#"{ type = "asset", default = "art/héro one.png" }"#, "2:art/héro one.png"),
        (r#"{ type = "class", default = "b-2" }"#, "2:b-2"),
        (r#"{ type = "enum", of = ["z", "a"] }"#, "0:z"),
        (r#"{ type = "key<items>", default = "axe" }"#, "1:axe"),
        (r#""Slot""#, "{0:sword, 1, nil}"),
        (r#"{ type = "list<Slot>", default = [{ count = 9 }] }"#, "[{0:sword, 9, nil}]"),
        (r#"{ type = "list<enum>", of = ["z", "a"], default = ["a"] }"#, "[1:a]"),
        (r#"{ type = "list< key<items> >", default = ["axe"] }"#, "[1:axe]"),
        (r#"{ type = "list<entity>", default = [] }"#, "[]"),
    ];
    for (declaration, expected) in cases {
        let project = load(&format!("{SURROUNDINGS}[components.A]\nx = {declaration}"));
        let field = field(&project, "A.x");
        assert_eq!(show(&field.ty, &field.default), expected, "{declaration}");
        assert_eq!(project.schema.find_class("b-2").unwrap().0, 2);
    }
}

#[test]
fn keys_reach_their_fields() {
    let project = load(
        r#"== schema.toml
        [components.Hand]
        seen_by = "owner"
        cards = { type = "list<u8>", min = 1, max = 52, max_len = 5, clamp = true, saved = true }
        [components.Hand.trick]
        type = "bool"
        readonly = true
        seen_by = "server"
        [components.Eye]
        seen_by = "entity"
        [resources.Deck]
        seen_by = "server"
        left = "u8""#,
    );
    let [cards, trick] = ["Hand.cards", "Hand.trick"].map(|path| field(&project, path));
    assert_eq!(cards.bounds, Bounds { min: 1.0, max: 52.0, max_len: 5, clamp: true });
    assert_eq!((cards.saved, cards.readonly, cards.seen_by), (true, false, SeenBy::Owner));
    assert_eq!((trick.saved, trick.readonly, trick.seen_by), (false, true, SeenBy::Server));
    assert_eq!(field(&project, "Eye.seen_by").seen_by, SeenBy::All);
    let deck = project.schema.find_resource("Deck").unwrap();
    assert_eq!(project.schema.component(deck).seen_by, SeenBy::Server);
}

#[test]
fn events_have_audiences() {
    let project = load(
        r#"== schema.toml
        [events]
        Quiet = {}
        Loud = { seen_by = "all", reliable = false }
        Hit = { seen_by = "viewers", about = "victim", damage = "u8", victim = "entity" }
        Paid = { seen_by = "owner", about = "entity", entity = "entity" }
        Note = { about = "string", reliable = "bool", seen_by = { type = "entity" } }
        [commands.Buy]
        about = "list<u8>""#,
    );
    let cases = [
        ("Quiet", Audience::Nobody, true, 0),
        ("Loud", Audience::All, false, 0),
        ("Hit", Audience::Viewers(1), true, 2),
        ("Paid", Audience::Owner(0), true, 1),
        ("Note", Audience::Nobody, true, 3),
        ("Buy", Audience::Server, true, 1),
    ];
    for (name, audience, reliable, fields) in cases {
        let event = project.schema.event(project.schema.find_event(name).unwrap());
        assert_eq!((event.audience, event.reliable, event.fields().len()), (audience, reliable, fields));
    }
}

#[test]
fn wrong_types() {
    check(&format!(
        r#"{SURROUNDINGS}
        inner = "Later" #! `Later` has no fields, so it cannot be nested
        many = "map<string, list<Loop>>"
        [records.Loop]
        next = "list<Loop>" #! the record `Loop` cannot contain itself
        [records.Later]
        [components.A]
        a = "strng" #! there is no type `strng`; did you mean `string`?
        b = "float" #! did you mean `f32`?
        c = "quaternion" #! the types are `bool`, `u8`
        d = "list<Slto>" #! did you mean `Slot`?
        e = "list<list<list<list<list<list<list<list<list<u8>>>>>>>>>" #! nest at most 8 deep
        e1 = "map<f32, u8>" #! a map's keys are a `string`, an integer type
        e2 = "map<string>" #! a map needs the types of its keys and of its values
        e3 = {{ type = "map<u8, u8>", default = {{ 256 = 1 }} }} #! whole numbers that fit `u8`
        e4 = {{ type = "map<enum, u8>", of = ["red"], default = {{ rde = 1 }} }} #! did you mean `red`?
        f = "list" #! did you mean `list<TYPE>`?
        g = "key<item>" #! there is no `data/item.toml`; did you mean `items`?
        h = "key<empty>" #! `data/empty.toml` has no keys
        i = "enum" #! an enum needs its choices
        j = {{ type = "enum", of = [] }} #! `of` needs at least one choice
        k = {{ type = "enum", of = ["a", "a", 1] }} #! repeats `a` #! must be a string, not 1
        l = 100 #! `l` must be a type, as in
        m = {{ default = 1 }} #! `m` needs a type
        n = {{ tpye = "u8" }} #! unknown key `tpye`; did you mean `type`?
        o = {{ type = "enum", off = ["a"] }} #! did you mean `of`?
        saved = true #! `saved` goes on each field
== data/empty.toml"#
    ));
}

#[test]
fn keys_that_make_no_sense() {
    check(
        r#"== schema.toml
        [components.A]
        reliable = false #! `reliable` does not apply to a component
        a = { type = "bool", min = 0 } #! `min` applies only to numbers
        b = { type = "u8", max_len = 3 } #! `max_len` applies only to strings, lists and maps
        c = { type = "color", clamp = true } #! `clamp` applies only to
        d = { type = "u8", of = ["a"] } #! `of` applies only to an `enum`
        e = { type = "u8", min = 5, max = 1, default = 3 } #! `min` is greater than `max`
        f = { type = "u8", min = 0.5 } #! `min` must be a whole number, not 0.5
        g = { type = "u8", min = 300 } #! `min` must be from 0 to 255, not 300
        h = { type = "u8", max = 5, default = 6, clamp = true } #! `default` must be from 0 to 5, not 6
        i = { type = "f32", min = nan, default = inf } #! must be a number, not nan #! must be finite
        j = { type = "string", max_len = 65537 } #! from 1 to 65536
        k = { type = "entity", default = 1 } #! only a script can set
        l = { type = "u8", seen_by = "ownr" } #! did you mean `owner`?
        m = { type = "u8", saved = "yes" } #! `saved` must be true or false, not the string "yes"
        [components.B]
        seen_by = "server"
        a = { type = "u8", seen_by = "all" } #? this has no effect
        [resources.C]
        seen_by = "owner" #! a resource has no owner
        a = { type = "u8", seen_by = "owner" } #! a resource has no owner
        [records.D]
        a = { type = "u8", saved = true } #! not of a record
        [commands.E]
        reliable = false #! always goes to the server
        a = { type = "u8", readonly = true } #! not of a command
        [events]
        F = { a = { type = "u8", seen_by = "owner" } } #! not of an event
        G = { seen_by = "viewers" } #! needs `about = "FIELD"`
        H = { about = "who", who = "entity" } #! needs `seen_by = "viewers"`
        I = { seen_by = "owner", about = "n", n = "u8" } #! of type `entity`, which `n` is not
        J = { seen_by = "owner", about = "woh", who = "entity" } #! did you mean `who`?
        K = { seen_by = "viewer", about = "who", who = "entity" } #! did you mean `viewers`?
        [events.L]
        audience = "owner" #! did you mean `seen_by`?
        abuot = "who" #! did you mean `about`?
        relaible = false #! did you mean `reliable`?
        who = "entity""#,
    );
}

#[test]
fn wrong_names() {
    check(
        r#"== schema.toml
        [events.Twice]
        [components.Twice] #! `Twice` is already the name of an event
        [components.health] #! must start with a capital letter
        [components."Big Gun"] #! cannot be a name
        [components.Transform] #! is built in
        [components.Range]
        max-hp = "u8" #! cannot be a name
        2d = "u8" #! do not start with a digit
        end = "u8" #! a keyword of Luau
        [resource.Round] #! did you mean `resources`?
        [[commands.Go]] #! `Go` must be a table"#,
    );
}

#[test]
fn a_mistake_is_not_repeated_where_its_name_is_used() {
    check(
        r#"== schema.toml
        [component.Lost] #! did you mean `components`?
        [components.health] #! capital letter
        [components.Sprite] #! is built in
        glow = "f32"
        [records.slot] #! capital letter
        [records.Pair]
        left = "u7" #! there is no type
        [components.Bag]
        slots = "list<slot>"
        item = "key<items>"
        pair = { type = "Pair", default = { left = 1 } }
        [events.Hit]
        seen_by = "viewers"
        about = "who"
        who = "entty" #! did you mean `entity`?
== data/items.toml
        sword = #! not valid TOML
== classes/a.toml
        saved = ["Bag.slots", "Lost.x"]
        Lost = {}
        Health = { hp = 3 }
        Sprite = { glow = 1 }
        Bag = { slots = [], item = "sword", size = 1 } #! `Bag` has no field `size`"#,
    );
    check(
        "== schema.toml
        [components.Health #! not valid TOML
== classes/a.toml
        Health.hp = 1
        Shape.sise = 1 #! did you mean `size`?",
    );
}

#[test]
fn limits_are_errors() {
    let lines = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let fields = |count| lines(count, |at| format!("f{at} = 'u8'\n"));
    load(&format!("== schema.toml\n[components.A]\n{}", fields(limits::FIELDS)));
    for section in ["components", "resources", "events", "commands", "records"] {
        let found = messages(game(&format!("== schema.toml\n[{section}.A]\n{}", fields(300))));
        assert_eq!(found, ["schema.toml: `A` has too many fields: the limit is 64"]);
    }

    let components = lines(300, |at| format!("[components.C{at}]\n"));
    let found = messages(game(&format!("== schema.toml\n{components}== classes/a.toml\n[C299]")));
    assert!(matches!(&found[..], [only] if only.contains("too many components")), "{found:?}");
}
