use gaggle_world::{Component, Field, Schema, Type};

use super::PathNames;

fn rewrite(source: &str) -> Option<String> {
    let mut schema = Schema::new(Default::default(), Default::default());
    schema.add_component(Component::new("Bag", [Field::new("items", Type::list(Type::Text))]));
    PathNames::new(&schema).rewrite(source)
}

#[test]
fn each_kind_of_path_becomes_one_call() {
    for (source, rewritten) in [
        ("return e.Bag.items[i].name", r#"return  __path_get(e.Bag,"items",(i),"name")"#),
        ("return#bag['items']", "return __path_len(bag,('items'))"),
        ("return e.Bag[field][1]", "return  __path_get(e.Bag,(field),(1))"),
        ("bag.items[1] = f()", r#" do __path_set(bag,"items",(1),(f())) end "#),
        ("table.remove(bag.items, 1)", r#" __path_remove(table.remove,1,bag,"items", 1)"#),
    ] {
        assert_eq!(rewrite(source).as_deref(), Some(rewritten));
    }
}

#[test]
fn what_cannot_be_a_path_is_left_alone() {
    for source in [
        "e.Bag.items = e.Bag.items",
        "return data.items.sword.price, #data.items",
        "local own = { items = {} } own.items[1] = 2 table.insert(own.items, 3)",
        "local lib = require('./lib') return lib.items[1]",
        "function module.items.sort() end function module.items.by:name() end",
        "local table = f() table.insert(bag.items, 1)",
        "bag.items[1] =",
    ] {
        assert_eq!(rewrite(source), None, "{source}");
    }
}

#[test]
fn every_line_keeps_its_number() {
    let source = "bag -- a [comment\n.items\n[\nfirst\n]\n,\nx --[[ = ]]\n=\nsecond,\n#\nbag.items\nthird()";
    let rewritten = rewrite(source).unwrap();
    for word in ["first", "second", "third"] {
        let line = |text: &str| text.lines().position(|line| line.contains(word));
        assert_eq!(line(&rewritten), line(source), "{rewritten}");
    }
}
