//! How soon a scene with 1 GiB of decoded textures shows, and what loading it costs the main thread.
//!
//! Each run is a process of its own that draws offscreen at 60 frames a second. Its clock starts before the game is read.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use cpu_time::ThreadTime;
use gaggle::Game;
use gaggle::assets::{Folder, Loading};
use gaggle::host::{Pacing, Session};
use gaggle::present::Play;
use gaggle_render::{Layout, Renderer, Screen};
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

const SIDE: u32 = 1024;
const COLUMNS: u32 = 16;
const ROUNDS: usize = 5;
const FRAME: Duration = Duration::from_nanos(16_666_667);
/// Once all that is due has loaded, it looks at the whole scene.
const SCRIPT: &str =
    "each_frame('survey', function() if assets.progress == 1 then camera.zoom = 0.04 end end)";

fn main() -> Outcome<()> {
    if let [_, dir, loading] = &Vec::from_iter(env::args())[..] {
        let loading =
            Loading::NAMED.iter().find(|(name, _)| name == loading).ok_or("no such way of loading")?.1;
        println!("{}", run(Path::new(dir), loading)?);
        return Ok(());
    }
    let (empty, heavy) = (tempfile::tempdir()?, tempfile::tempdir()?);
    make_game(empty.path(), 0)?;
    make_game(heavy.path(), COLUMNS * COLUMNS)?;
    let kinds = [("empty", &empty, "streamed")]
        .into_iter()
        .chain(Loading::NAMED.map(|(name, _)| (name, &heavy, name)));
    let mut runs = Vec::from_iter(kinds.map(|kind| (kind, Vec::new())));
    // The first round warms the driver's shader cache.
    for round in 0..=ROUNDS {
        for ((_, dir, loading), results) in runs.iter_mut().take(if round == 0 { 1 } else { usize::MAX }) {
            let output = Command::new(env::current_exe()?)
                .arg(dir.path())
                .arg(loading)
                .stderr(Stdio::inherit())
                .output()?;
            results.extend(Some(serde_json::from_slice::<Value>(&output.stdout)?).filter(|_| round > 0));
        }
    }

    println!(
        "| Game | First frame | All of it shown | Worst frame, CPU | Worst frame, wall clock | Last frame |\n|---|---|---|---|---|---|"
    );
    let reference = &runs.last().ok_or("nothing ran")?.1[0]["picture"];
    for ((name, ..), results) in &runs {
        let median = |key: &str| {
            let mut numbers = Vec::from_iter(results.iter().filter_map(|result| result[key].as_f64()));
            numbers.sort_by(f64::total_cmp);
            numbers[numbers.len() / 2]
        };
        let is_same = results.iter().all(|result| result["picture"] == *reference);
        let verdict =
            [["Differs", "As the synchronous one"][usize::from(is_same)], ""][usize::from(*name == "empty")];
        let [first, all, cpu, wall] = ["first_ms", "all_ms", "cpu_ms", "wall_ms"].map(median);
        println!("| {name} | {first:.0} ms | {all:.0} ms | {cpu:.2} ms | {wall:.2} ms | {verdict} |");
    }
    Ok(())
}

/// A grid of different images, shaded and grainy as painted ones are.
fn make_game(dir: &Path, images: u32) -> Outcome<()> {
    ["assets", "client", "scenes"].into_iter().try_for_each(|folder| fs::create_dir(dir.join(folder)))?;
    let mut scene = String::new();
    for number in 0..images {
        let image = image::RgbaImage::from_fn(SIDE, SIDE, |x, y| {
            let grain = (x * 7919 + y * 104_729 + number)
                .wrapping_mul(2_654_435_761)
                .rotate_left(13)
                .wrapping_mul(2_246_822_519)
                >> 29;
            [x / 4 + number * 37, y / 4 + number * 91, (x + y) / 8 + grain, 255]
                .map(|channel| channel as u8)
                .into()
        });
        image.save(dir.join(format!("assets/{number}.png")))?;
        let [x, y] = [number % COLUMNS, number / COLUMNS]
            .map(|cell| (f64::from(cell) - f64::from(COLUMNS - 1) / 2.0) * f64::from(SIDE));
        scene += &format!("[[entities]]\nTransform.position = [{x}, {y}]\nSprite.image = '{number}.png'\n");
    }
    let files = [("game.toml", ""), ("client/survey.luau", SCRIPT), ("scenes/main.toml", &scene)];
    Ok(files.into_iter().try_for_each(|(path, text)| fs::write(dir.join(path), text))?)
}

/// A frame's times are those of all the main thread's work up to the draw: the game's, the loader's and the uploads.
fn run(dir: &Path, loading: Loading) -> Outcome<Value> {
    let start = Instant::now();
    let mut game = Game::load(Arc::new(Folder::open(dir)?))?;
    game.project.settings.loading = loading;
    let layout = Layout::natural(game.project.settings.window_size.into(), 1);
    let mut session = Session::alone(game, 1, Pacing::RealTime, Default::default(), Default::default())?;
    let (mut renderer, supply) = (pollster::block_on(Renderer::offscreen())?, session.supply());
    renderer.attach(supply.clone())?;

    let (began, mut first, mut worst) = (Instant::now(), None, [Duration::ZERO; 2]);
    loop {
        let (wall, cpu) = (Instant::now(), ThreadTime::now());
        session.advance(began.elapsed(), &[])?;
        renderer.take_deliveries()?;
        if supply.holds_frame() {
            while renderer.take_deliveries()? && wall.elapsed() < FRAME {}
        } else {
            let is_last = session.view(0).camera.zoom < 1.0 && supply.await_view();
            renderer.prepare(&Screen {
                layout,
                views: &|seat| session.view(seat),
                keyboard_seat: None,
                notices: &[],
            })?;
            worst = [worst[0].max(cpu.elapsed()), worst[1].max(wall.elapsed())];
            let picture = renderer.capture()?;
            let first = *first.get_or_insert(start.elapsed());
            if is_last {
                let [first, all, cpu, wall] =
                    [first, start.elapsed(), worst[0], worst[1]].map(|time| time.as_secs_f64() * 1e3);
                let picture = gaggle::assets::Entry::of("", &picture.rgba).hash.to_string();
                return Ok(
                    json!({ "first_ms": first, "all_ms": all, "cpu_ms": cpu, "wall_ms": wall, "picture": picture }),
                );
            }
        }
        thread::sleep(FRAME.saturating_sub(wall.elapsed()));
    }
}
