//! How many of `benchmarks/bunnies`'s sprites hold 60 frames a second on this machine's GPU.
//!
//! A frame is a tick, the draw list, its upload, drawing, and waiting for the picture to come back. In a window
//! the GPU would work beside the next tick, so the figure errs low.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gaggle::Game;
use gaggle::assets::Folder;
use gaggle::host::{Pacing, Session};
use gaggle::present::Play;
use gaggle_render::{Layout, Renderer, Screen};

const FRAME: Duration = Duration::from_nanos(16_666_667);
const WARM_UP: u32 = 30;
const FRAMES: u32 = 120;

/// The time that 19 frames in 20 stay under.
fn frame_time(mut game: Game, renderer: &mut Renderer, sprites: u32) -> Result<Duration, Box<dyn Error>> {
    game.presets.push(game.project.parse_setting(&format!("Warren.count={sprites}"))?);
    let size = game.project.settings.window_size.into();
    let mut session = Session::alone(game, 1, Pacing::InStep, Default::default(), Default::default())?;
    renderer.attach(session.supply())?;
    let mut times = Vec::new();
    for frame in 0..WARM_UP + FRAMES {
        let start = Instant::now();
        session.advance(frame * FRAME, &[])?;
        let views = |seat| session.view(seat);
        renderer.prepare(&Screen {
            layout: Layout::new(size, size, 1),
            views: &views,
            keyboard_seat: None,
            notices: &[],
        })?;
        renderer.take_deliveries()?;
        renderer.capture()?;
        times.extend((frame >= WARM_UP).then(|| start.elapsed()));
    }
    if session.view(0).instances.len() != sprites as usize {
        return Err(format!("the game did not make {sprites} sprites").into());
    }
    times.sort_unstable();
    Ok(times[times.len() * 19 / 20])
}

fn main() -> Result<(), Box<dyn Error>> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let dir = std::env::args_os().nth(1).map_or_else(|| "benchmarks/bunnies".into(), PathBuf::from);
    let game = Game::load(Arc::new(Folder::open(&dir)?))?.with_seed(1);
    let mut renderer = pollster::block_on(Renderer::offscreen())?;
    let (mut holds, mut fails) = (0, 1_024_000);
    while fails - holds > fails / 50 + 100 {
        let sprites = (holds + fails) / 2;
        let time = frame_time(game.clone(), &mut renderer, sprites)?;
        eprintln!("{sprites} sprites: {time:.1?}");
        *if time <= FRAME { &mut holds } else { &mut fails } = sprites;
    }
    println!("{holds} sprites hold 60 frames a second");
    Ok(())
}
