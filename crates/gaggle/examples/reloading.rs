//! Saves a shared script 21 times while a copy of a game is played, and prints as a line of JSON how long each took to
//! reach a frame: `cargo run --release --example reloading examples/platformer`.

use std::error::Error;
use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gaggle::Game;
use gaggle::assets::{Folder, Source};
use gaggle::host::{Pacing, Session, Tools};
use gaggle::present::Play;

const FRAME: Duration = Duration::from_micros(16_667);

fn main() -> Result<(), Box<dyn Error>> {
    let original = Folder::open(std::env::args().nth(1).ok_or("name a game's folder")?.as_ref())?;
    let copy = tempfile::TempDir::new()?;
    for name in original.top_level()? {
        for path in original.list(&name).ok().filter(|paths| !paths.is_empty()).unwrap_or(vec![name]) {
            fs::create_dir_all(copy.path().join(&path).parent().ok_or("a file has a folder")?)?;
            fs::write(copy.path().join(&path), original.read(&path, usize::MAX)?)?;
        }
    }
    let module = copy.path().join("shared/saved.luau");
    fs::write(&module, "return 0")?;
    let show =
        "local zoom = require('../shared/saved') each_frame('saved', function() camera.zoom = 1 + zoom end)";
    fs::write(copy.path().join("client/zz.luau"), show)?;

    let game = Game::load(Arc::new(Folder::open(copy.path())?))?;
    let tools = Tools { folder: copy.path().into(), watches: true, ..Tools::default() };
    let (mut session, mut now) =
        (Session::alone(game, 1, Pacing::RealTime, Default::default(), tools)?, Duration::ZERO);
    let mut zoom = || {
        now += FRAME;
        session.advance(now, &[]).map(|()| session.view(0).camera.zoom)
    };
    let mut times = Vec::new();
    for save in 1..=21_u8 {
        (0..30).try_for_each(|_| zoom().map(drop))?;
        let start = Instant::now();
        fs::write(&module, format!("return {save}"))?;
        while zoom()? != f32::from(1 + save) {}
        times.push(start.elapsed().as_millis());
    }
    times.sort_unstable();
    println!("{}", serde_json::json!({ "median_ms": times[times.len() / 2], "worst_ms": times.last() }));
    Ok(())
}
