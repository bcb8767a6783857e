//! Saves, rooms and fleets, with real servers and real databases.

macro_rules! on_both_stores {
    ($($test:ident,)*) => {
        mod sqlite { $(#[test] fn $test() { super::$test(super::Bank::in_sqlite()) })* }
        mod postgres { $(#[test] fn $test() { super::$test(super::Bank::in_postgres()) })* }
    };
}

mod accounts;
mod failover;
mod fleet;
mod messages;
mod operations;
mod places;
mod postgres;
mod rooms;
#[cfg(target_os = "linux")]
mod stopping;
mod stores;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gaggle::host::{Home, RemoteGame, Session};
use gaggle::present::Play;
use gaggle::transport::Transport;
use serde_json::Value as Json;

use self::postgres::Postgres;
use super::processes::{Machine, Process, Server, wait_until};
use super::*;

const SETTINGS: &str =
    "[game]\ntitle = 'Bank'\nplayer = 'hero'\nscene = 'main'\ntick_rate = 30\n[window]\nsize = [16, 16]\n";
const SCHEMA: &str = "[components.Purse]\ngold = { type = 'u32', saved = true }\nturns = { type = 'u32', saved = true }\n\
    [resources.Bank]\nturns = { type = 'u32', saved = true }\n[commands.Act]";
/// Says who joins, and counts their visits.
const GREET: &str = "on.PlayerJoined(function(event) local player = event.player player.Purse.turns += 1 world.Bank.turns += 1
    world.save(`{player.Player.name} is in {world.Room.name} ({world.scene()}) from <{event.from}>, visit {player.Purse.turns} of {world.Bank.turns}, as {player.Player.id}`) end)
    on.Saved(function(event) print(event.name) end)";

/// A game, and where it is saved.
struct Bank {
    machine: Machine,
    saves: String,
    postgres: Option<Postgres>,
}

impl Bank {
    fn in_sqlite() -> Self {
        let machine = Machine::new();
        fs::remove_dir_all(machine.path("game")).unwrap();
        let bank = Self {
            saves: machine.path("saves/bank.sqlite").to_str().unwrap().into(),
            machine,
            postgres: None,
        };
        let files = [
            ("game.toml", SETTINGS),
            ("schema.toml", SCHEMA),
            ("classes/hero.toml", "[Purse]"),
            ("classes/pouch.toml", "[Purse]"),
        ];
        let more = [
            ("scenes/main.toml", "[[entities]]\nclass = 'pouch'"),
            ("scenes/cave.toml", "[[entities]]\nclass = 'pouch'"),
            ("server/it.luau", GREET),
        ];
        files.into_iter().chain(more).for_each(|(path, text)| bank.write(path, text));
        bank
    }

    fn in_postgres() -> Self {
        let postgres = Postgres::new();
        Self { saves: postgres.url(), postgres: Some(postgres), ..Self::in_sqlite() }
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.machine.path("game").join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.machine.command(arguments);
        command.env("GAGGLE_SAVES", &self.saves);
        command
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        let outcome = finish(&mut self.command(arguments));
        assert!(!outcome.stderr.contains("PASSWORD") && !outcome.stdout.contains("PASSWORD"));
        outcome
    }

    #[track_caller]
    fn succeed(&self, arguments: &[&str]) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        outcome
    }

    fn play_alone(&self) -> Outcome {
        self.run(&["run", "game", "--headless", "--frames", "5"])
    }

    fn serve(&self, options: &[&str]) -> Server {
        let bind: &[&str] = if options.contains(&"--bind") { &[] } else { &["--bind", "127.0.0.1:0"] };
        Server::start(self.command(&[&["serve", "game"], bind, options].concat()))
    }

    fn export(&self) -> Json {
        serde_json::from_str(&self.succeed(&["saves", "export", "game"]).stdout).unwrap()
    }

    fn execute(&self, sql: &str) {
        match &self.postgres {
            Some(postgres) => postgres.execute(sql),
            None => {
                fs::create_dir_all(self.machine.path("saves")).unwrap();
                rusqlite::Connection::open(&self.saves).unwrap().execute_batch(sql).unwrap();
            }
        }
    }

    /// `rows` is what follows `FROM`.
    fn count(&self, rows: &str) -> i64 {
        let sql = format!("SELECT count(*) FROM {rows}");
        match &self.postgres {
            Some(postgres) => postgres.connect().query_one(&sql, &[]).unwrap().get(0),
            None => rusqlite::Connection::open(&self.saves)
                .unwrap()
                .query_one(&sql, [], |row| row.get(0))
                .unwrap(),
        }
    }

    /// A client on a thread of this process. `link` may have more in its fragment.
    fn join(&self, link: &str, name: &str) -> Result<Player, String> {
        let home = Home { data: self.machine.path("player"), cache: self.machine.path("cache") };
        let (link, name, leaves, (report, joined)) =
            (link.parse().unwrap(), name.to_owned(), Arc::<AtomicBool>::default(), mpsc::channel());
        let is_leaving = leaves.clone();
        let thread = thread::spawn(move || {
            let session = RemoteGame::fetch(link, Some(Transport::WebSocket), &home)
                .and_then(|game| Session::join(&game, Some(&name), &home));
            report.send(session.as_ref().map(drop).map_err(|why| why.to_string())).unwrap();
            let mut session = session.ok()?;
            let frames = (1..).take_while(|_| !is_leaving.load(Ordering::Relaxed));
            frames.map(|frame| session.advance(frame * Duration::from_millis(33), &[])).find_map(Result::err)
        });
        joined.recv().unwrap().map(|()| Player { leaves, thread: Some(thread) })
    }
}

/// It says goodbye when dropped.
struct Player {
    leaves: Arc<AtomicBool>,
    thread: Option<JoinHandle<Option<String>>>,
}

impl Player {
    fn is_playing(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Waits to be sent away.
    fn ending(mut self) -> String {
        wait_until(|| !self.is_playing());
        self.thread.take().unwrap().join().unwrap().unwrap()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.leaves.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

fn in_room(server: &Server, code: &str) -> String {
    format!("{},room={code}", server.link)
}

/// Of a field, over all of an export.
fn total(json: &Json, field: &str) -> u64 {
    match json {
        Json::Object(members) => members
            .iter()
            .map(|(name, it)| if name == field { it.as_u64().unwrap() } else { total(it, field) })
            .sum(),
        Json::Array(items) => items.iter().map(|item| total(item, field)).sum(),
        _ => 0,
    }
}

/// What a server's port for metrics answers.
fn ask(server: &Server, path: &str) -> String {
    wait_until(|| server.process.log().contains("/metrics are at "));
    let log = server.process.log();
    let mut stream =
        TcpStream::connect(log.split("/metrics are at ").nth(1).unwrap().lines().next().unwrap()).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

fn metric(server: &Server, name: &str) -> f64 {
    ask(server, "/metrics")
        .lines()
        .find_map(|line| line.strip_prefix(&format!("gaggle_{name} "))?.parse().ok())
        .unwrap()
}

fn stop(mut server: Server) {
    server.process.signal("TERM");
    assert_eq!(server.process.exit_status(), Some(0), "{}", server.process.log());
}
