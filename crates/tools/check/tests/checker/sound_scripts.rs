//! Scripts that work, written as people write them, with no annotations.

use super::*;

const TOOLS: &str = "return {
    each = function(list, visit) for key, value in list do visit(key, value) end end,
    coins = function(holder) return holder.Purse.coins end,
}";

#[test]
fn valid_scripts_have_no_findings() {
    let found = findings(&[
        ("shared/habits.luau", include_str!("sound/shared.luau")),
        ("server/habits.luau", include_str!("sound/server.luau")),
        ("server/more.luau", include_str!("sound/more.luau")),
        ("server/knowing.luau", include_str!("sound/knowing.luau")),
        ("server/loading.luau", include_str!("sound/loading.luau")),
        ("server/gathering.luau", include_str!("sound/gathering.luau")),
        ("server/collections.luau", include_str!("sound/collections.luau")),
        ("server/rooms.luau", include_str!("sound/rooms.luau")),
        (
            "hub/board.luau",
            "on.Scored(function(message) world.Board.best[message.name] = message.points end)",
        ),
        ("server/tools.luau", TOOLS),
        ("client/knowing.luau", include_str!("sound/knowing_client.luau")),
        ("client/habits.luau", include_str!("sound/client.luau")),
        ("tests/habits.luau", include_str!("sound/tests.luau")),
        ("server/unchecked.luau", "--!nocheck\nlocal count = 0\non.Hit(function() count += 1 end)"),
        ("classes/base.toml", "[Sprite]"),
        ("classes/derived.toml", "extends = \"base\"\n[Transform]"),
        ("classes/lamp.toml", "[Light]"),
        ("scenes/arena.toml", "[[entities]]\nclass = \"lamp\"\nTransform.position = [1, 2]"),
    ]);
    assert!(found.is_empty(), "{found}");
}

#[test]
fn columns_ignore_inserted_annotations() {
    let line = "local function pay(who, ää) who.Purse.coin = 1 end".replace("ää", "amount --[[ää]]");
    let found = findings(&[("server/it.luau", &line)]);
    let column = line[..line.find("coin").unwrap()].chars().count() + 1;
    assert_eq!((found[0].column, found[0].source_line()), (Some(column), Some(&*line)));
}
