//! Loads a game's folder, adds a rule in Rust to its scripts, and plays it in virtual time. `docs/rust.md` quotes it.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use gaggle::assets::Folder;
use gaggle::harness::Harness;
use gaggle::world::builtin::{POSITION, TRANSFORM};
use gaggle::world::{Query, Rule, Side};
use gaggle::{Game, Vec2};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/geese");
    let game = Game::load(Arc::new(Folder::open(&folder)?))?.with_seed(1);
    let walker = game.project.schema.find_component("Walker")?;
    let coins = game.project.schema.find_field("Purse.coins")?;

    let mut server = game.server()?;
    server.rules.add(Rule::each("wind", Side::Server, Query::with([TRANSFORM, walker]), |call, goose| {
        let gust = Vec2::new(100.0, 0.0) * call.dt() as f32;
        call.set(goose, POSITION, call.get::<Vec2>(goose, POSITION)? + gust)
    }));

    let mut harness = Harness::new(server, 0);
    let ann = harness.join(game.client("Ann")?)?;
    harness.run(60);

    // The wind has blown her onto a coin, the game's own script has paid her, and her client has heard.
    let world = &harness.guests[ann].client.world;
    assert_eq!(world.me.and_then(|goose| world.get::<u32>(goose, coins)), Some(1));
    Ok(())
}

#[test]
fn a_rule_in_rust_works_with_the_games_scripts() {
    main().unwrap();
}
