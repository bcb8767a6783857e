//! `gaggle test`: runs each of a game's tests in a fresh world.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use gaggle_assets::{AssetFiles, MAX_FILE_BYTES};
use gaggle_catalog::AssetKind;
use gaggle_present::{ActionState, AssetId};
use gaggle_project::Diagnostics;
use gaggle_protocol::{Identity, LinkConditions};
use gaggle_runtime::Game;
use gaggle_script::{TestDriver, TestSuite};
use gaggle_text::Font;
use gaggle_world::builtin::{FIRST_ROOM, HUB};
use gaggle_world::http::{HttpRequest, HttpResponse};
use gaggle_world::{FaultHandler, RuleError, Value, World};

use crate::Harness;
use crate::fake_sessions::FakeSessions;
use crate::harness::RoomSetup;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestOutcome {
    pub file: String,
    pub name: String,
    /// Why it failed. Empty if it passed.
    pub failures: Vec<String>,
}

/// Reports each test as it ends. An error means that the game itself does not load.
pub fn run_tests(game: &Game, only: &str, mut report: impl FnMut(TestOutcome)) -> Result<(), Diagnostics> {
    // Load the scripts first, so that a mistake in them is reported once and not for each test.
    game.check_servers()?;
    game.client("")?;
    let fonts = read_fonts(game);
    for file in game.scripts.test_files() {
        let mut report =
            |name: &str, failures| report(TestOutcome { file: file.into(), name: name.into(), failures });
        match game.scripts.tests(file) {
            Ok(suite) => {
                for (index, name) in
                    suite.names().enumerate().filter(|(_, name)| file.contains(only) || name.contains(only))
                {
                    report(name, run_test(game, &fonts, &suite, index)?);
                }
            }
            Err(error) => report("the file loads", vec![game.diagnose(&error).to_string()]),
        }
    }
    Ok(())
}

/// Fonts are the only assets that a test loads, because the UI's layout depends on them.
fn read_fonts(game: &Game) -> Vec<(AssetId, Font)> {
    let files = AssetFiles::of_game(game.project.source.clone());
    let fonts =
        game.project.schema.catalog().files().filter(|(_, entry)| matches!(entry.kind, AssetKind::Font));
    let read = |name| Font::parse(files.read(name, MAX_FILE_BYTES).ok()?);
    fonts.filter_map(|(asset, entry)| Some((AssetId(asset), read(&entry.name)?))).collect()
}

fn run_test(
    game: &Game,
    fonts: &[(AssetId, Font)],
    suite: &TestSuite,
    index: usize,
) -> Result<Vec<String>, Diagnostics> {
    let errors = Errors::default();
    // A test's clients get the whole world at once, unless the game sets a bandwidth budget.
    let bytes_per_second = game.project.settings.bytes_per_second.map_or(usize::MAX, |limit| limit as usize);
    let of_rooms = errors.clone();
    let setup = RoomSetup(Rc::new(move |server| {
        server.rules.on_error = of_rooms.handler();
        server.settings.bytes_per_second = bytes_per_second;
    }));
    let mut harness = Harness::with_setup(game, setup, game.key.derive("links").0[0])?;
    // So that `world` has every player who gave no code.
    harness.manager.policy.has_one_public_room = true;
    harness.follows_transfers = false;
    let sessions = FakeSessions::new(harness.server.settings.max_players as u32);
    let mut driver = TestGame { game, fonts, harness, sessions, errors, rooms: vec![FIRST_ROOM.into()] };
    let fault = suite.run(index, &mut driver, game.key.derive("tests")).err().map(|fault| {
        let callers = fault.trace.iter().skip(1).map(|frame| format!("\n  at {frame}"));
        format!("{fault}{}", callers.collect::<String>())
    });
    let untaken = driver.take_errors().into_iter().map(|error| format!("a script failed: {error}"));
    Ok(fault.into_iter().chain(untaken).collect())
}

/// The distinct errors of a server and all its clients, and how many of them have been taken.
#[derive(Clone, Default)]
struct Errors(Rc<RefCell<(Vec<RuleError>, usize)>>);

impl Errors {
    fn handler(&self) -> FaultHandler {
        let errors = self.0.clone();
        Box::new(move |error| {
            let (all, _) = &mut *errors.borrow_mut();
            if !all.iter().any(|known| known.is_like(error)) {
                all.push(error.clone());
            }
        })
    }
}

struct TestGame<'a> {
    game: &'a Game,
    fonts: &'a [(AssetId, Font)],
    harness: Harness,
    sessions: FakeSessions,
    errors: Errors,
    /// The names of the rooms that the test has looked at, by their numbers.
    rooms: Vec<String>,
}

impl TestDriver for TestGame<'_> {
    fn world(&mut self, client: Option<usize>) -> Option<&mut World> {
        match client {
            Some(client) => self.harness.guests.get_mut(client).map(|guest| &mut guest.client.world),
            None => Some(&mut self.harness.server.world),
        }
    }

    fn room_number(&mut self, name: Option<&str>) -> usize {
        let name = name.map_or(HUB.into(), |name| {
            self.game.project.schema.normal_room_name(name).unwrap_or(name.into())
        });
        self.rooms.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.rooms.push(name);
            self.rooms.len() - 1
        })
    }

    fn room_world(&mut self, room: usize) -> Result<&mut World, String> {
        let name = self.rooms.get(room).ok_or("that room is of another test")?;
        self.harness.room(name).map(|server| &mut server.world).ok_or_else(|| match name.as_str() {
            HUB => "there is no hub, since the game has no script in hub/".into(),
            _ => format!("the room `{name}` is not open"),
        })
    }

    fn follow(&mut self, client: usize) -> Result<(), String> {
        self.harness.follow(client)
    }

    fn restart(&mut self, is_crash: bool) -> Result<(), String> {
        self.harness.restart(is_crash)
    }

    fn set_time(&mut self, utc_ms: i64) {
        self.harness.set_date(utc_ms);
    }

    fn take_requests(&mut self) -> Vec<(usize, HttpRequest)> {
        self.harness.outside.take_requests()
    }

    fn answer_request(&mut self, number: usize, outcome: Result<HttpResponse, String>) -> Result<(), String> {
        self.harness.outside.answer(number, outcome)
    }

    fn join(&mut self, name: &str, is_local: bool, room: &str) -> Result<usize, String> {
        // So that `Player.id` repeats from run to run.
        let identity =
            Identity { room: room.into(), ..Identity::local(name, self.harness.guests.len() as u64 + 1) };
        let mut client = self.game.client(identity).map_err(|diagnostics| diagnostics.to_string())?;
        client.rules.on_error = self.errors.handler();
        client.with_ui(|ui| ui.measurer.fonts = self.fonts.to_vec());
        let index = self.harness.seat(client, is_local);
        let actions = &self.game.project.settings.actions;
        self.harness.guests[index].controls =
            actions.iter().map(|action| action.bindings.at_rest()).collect();
        self.harness.step_until_playing(index).map(|()| index)
    }

    fn step(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.harness.step();
            self.sessions.update(&mut self.harness.guests);
        }
    }

    fn network(&mut self, latency: Duration, jitter: Duration, loss: f64) {
        self.harness.set_conditions(LinkConditions { latency, jitter, loss, duplication: 0.0 });
    }

    fn take_errors(&mut self) -> Vec<RuleError> {
        let (all, taken) = &mut *self.errors.0.borrow_mut();
        all[std::mem::replace(taken, all.len())..].to_vec()
    }

    fn input(&self, client: usize, action: usize) -> Value {
        match self.harness.guests[client].controls[action] {
            ActionState::Axes(vector) | ActionState::Pointer(vector) => vector.into(),
            ActionState::Button { down, .. } => down.into(),
        }
    }

    fn set_input(&mut self, client: usize, action: usize, value: Value) {
        match (&mut self.harness.guests[client].controls[action], value) {
            (ActionState::Axes(vector) | ActionState::Pointer(vector), Value::Vec2(new)) => *vector = new,
            (ActionState::Button { down, presses }, Value::Bool(new)) => {
                *presses = presses.wrapping_add((new && !*down).into());
                *down = new;
            }
            (control, value) => unreachable!("{value:?} does not fit {control:?}"),
        }
    }

    fn leave(&mut self, client: usize) {
        self.harness.guests[client].client.leave();
    }

    fn cut(&mut self, client: usize) {
        self.harness.guests[client].is_cut = true;
    }

    fn reconnect(&mut self, client: usize) -> Result<(), String> {
        self.harness.reconnect(client);
        self.harness.step_until_playing(client)
    }

    fn ended(&self, client: usize) -> Option<String> {
        self.harness.guests[client].client.ended().map(str::to_owned)
    }
}
