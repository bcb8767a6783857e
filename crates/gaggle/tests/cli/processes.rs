//! Servers and clients as real processes, on loopback alone, with homes of their own.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::*;

/// Only there to end a test that has failed.
pub const BOUND: Duration = Duration::from_secs(180);

/// Each side says whom it sees. Whatever holds `HIDDEN` is the server's alone.
const GAME: [(&str, &str); 11] = [
    (
        "game.toml",
        "[game] # HIDDEN\ntitle = '<script>A & B'\nplayer = 'hero'\ntick_rate = 20\n[window]\nsize = [64, 64]\n\
         [network]\ngrace_ms = 600000\n[input]\nmove = { axes = 'wasd' }",
    ),
    (
        "schema.toml",
        "[components.Role]\nseen_by = 'server'\nword = { type = 'string', default = 'HIDDEN' }\n\
         [components.Tag]\nplan = { type = 'string', seen_by = 'server' }\ntext = 'string'",
    ),
    (
        "classes/hero.toml",
        "Transform = {}\nRole = {}\nTag = { plan = 'HIDDEN' }\nSprite = { image = 'red.png' }",
    ),
    ("scenes/main.toml", "[[entities]]\nTag = { text = 'HIDDEN' }"),
    (
        "shared/walk.luau",
        "rule('walk', { 'Transform', 'Input' }, function(e) e.Transform.position += e.Input.move end)",
    ),
    (
        "client/report.luau",
        "each_tick('report', function()
            if time.tick % 5 ~= 0 then return end
            local moved = 0
            for _, player in world.all({ 'Player' }) do
                if player.Transform.position ~= vec2(0, 0) then moved += 1 end
            end
            print(`I am {assert(world.me()).id}; {world.count({ 'Player' })} players; {moved} moved.`)
        end)",
    ),
    (
        "server/HIDDEN.luau",
        "on.PlayerJoined(function(event) print(`welcome {event.player.Player.name}`) end) -- HIDDEN",
    ),
    ("tests/HIDDEN.luau", "-- HIDDEN"),
    ("saves/world", "HIDDEN"),
    (".env", "HIDDEN"),
    ("assets/.notes", "HIDDEN"),
];
pub const RED: [u8; 3] = [200, 10, 20];

/// A folder with the game in `game/`, and one user's home.
pub struct Machine(TempDir);

impl Machine {
    pub fn new() -> Self {
        let machine = Self(TempDir::new().unwrap());
        for (path, text) in GAME {
            let file = machine.path("game").join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        image::RgbImage::from_pixel(8, 8, RED.into()).save(machine.path("game/assets/red.png")).unwrap();
        machine
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// Makes `cert.pem` and `key.pem` for loopback. Commands trust `trusted.pem`, which is a copy.
    pub fn certify(&self) {
        let made = rcgen::generate_simple_self_signed(["localhost".into(), "127.0.0.1".into()]).unwrap();
        fs::write(self.path("key.pem"), made.signing_key.serialize_pem()).unwrap();
        fs::write(self.path("cert.pem"), made.cert.pem()).unwrap();
        fs::write(self.path("trusted.pem"), made.cert.pem()).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command(self.0.path(), arguments);
        command.arg("--debug-log");
        self.confine(command)
    }

    pub fn confine(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path());
        command.env("XDG_DATA_HOME", self.path("data")).env("XDG_CACHE_HOME", self.path("cache"));
        command.env("SSL_CERT_FILE", self.path("trusted.pem")).env_remove("SSL_CERT_DIR");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        finish(&mut self.command(arguments))
    }

    pub fn serve(&self, options: &[&str]) -> Server {
        let bind: &[&str] = if options.contains(&"--bind") { &[] } else { &["--bind", "127.0.0.1:0"] };
        Server::start(self.command(&[&["serve", "game"], bind, options].concat()))
    }

    pub fn join(&self, link: &str, options: &[&str]) -> Process {
        Process::start(self.command(&[&["join", link, "--headless"], options].concat()))
    }

    /// The report of bots that all stayed for a second.
    pub fn bots(&self, link: &str, options: &[&str]) -> serde_json::Value {
        let outcome = self.run(&[&["bots", link, "--seconds", "1", "--json"], options].concat());
        assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    /// What a client that does not get in says.
    pub fn refusal(&self, link: &str) -> String {
        let outcome = self.run(&["join", link, "--headless", "--frames", "1"]);
        assert_eq!(outcome.status, 1, "{}", outcome.stderr);
        outcome.stderr
    }
}

/// It is killed when dropped.
pub struct Process {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    log: Arc<Mutex<String>>,
    reader: JoinHandle<()>,
    /// How much of the log `wait_for` has passed.
    seen: usize,
}

impl Process {
    pub fn start(mut command: Command) -> Self {
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        let (log, stderr) = (Arc::<Mutex<String>>::default(), BufReader::new(child.stderr.take().unwrap()));
        let shared = log.clone();
        let reader = thread::spawn(move || {
            stderr.lines().for_each(|line| *shared.lock().unwrap() += &(line.unwrap() + "\n"))
        });
        let output = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, output, log, reader, seen: 0 }
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// The next line of the log that holds this text.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        let start = Instant::now();
        loop {
            let (has_ended, log) = (self.reader.is_finished(), self.log());
            for line in log[self.seen..].split_inclusive('\n') {
                self.seen += line.len();
                if line.contains(text) {
                    return line.trim_end().to_owned();
                }
            }
            assert!(!has_ended && start.elapsed() < BOUND, "no {text:?} in:\n{log}");
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// The id of a client's player, as it next reports it.
    #[track_caller]
    pub fn player(&mut self) -> u64 {
        self.wait_for("I am ").split("I am ").nth(1).unwrap().split(';').next().unwrap().parse().unwrap()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    #[track_caller]
    pub fn exit_status(&mut self) -> Option<i32> {
        wait_until(|| self.reader.is_finished());
        self.child.wait().unwrap().code()
    }

    pub fn next_line_of_output(&mut self) -> String {
        let line = self.output.next();
        line.map(Result::unwrap).unwrap_or_else(|| panic!("{:?} after:\n{}", self.exit_status(), self.log()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Server {
    pub process: Process,
    pub link: String,
    pub address: SocketAddr,
}

impl Server {
    pub fn start(command: Command) -> Self {
        let mut process = Process::start(command);
        let link = process.next_line_of_output();
        let address = process.wait_for("listens on").rsplit(' ').next().unwrap().parse().unwrap();
        Self { process, link, address }
    }
}

pub struct Relay {
    pub process: Process,
    pub url: String,
    pub address: SocketAddr,
}

impl Relay {
    pub fn start(machine: &Machine, options: &[&str]) -> Self {
        let bind: &[&str] = if options.contains(&"--bind") { &[] } else { &["--bind", "127.0.0.1:0"] };
        let Server { process, link, address } =
            Server::start(machine.command(&[&["relay"], bind, options].concat()));
        Self { process, url: link, address }
    }

    /// The whole response to a request such as `GET /healthz`. Each of the `headers` ends its own line.
    pub fn ask(&self, request: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(self.address).unwrap(), Vec::new());
        let text = format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(text.as_bytes()).unwrap();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into_owned()
    }

    pub fn metric(&self, name: &str) -> u64 {
        let (text, prefix) = (self.ask("GET /metrics", "", ""), format!("gaggle_relay_{name} "));
        text.lines().find_map(|line| line.strip_prefix(&prefix)).expect(&text).parse().unwrap()
    }
}

/// `host` or `serve`, at a relay.
pub struct RelayedHost {
    pub process: Process,
    pub link: String,
    pub code: String,
}

impl RelayedHost {
    pub fn start(command: Command) -> Self {
        let mut process = Process::start(command);
        let link = process.next_line_of_output();
        let code = process.next_line_of_output().rsplit(' ').next().unwrap().to_owned();
        Self { process, link, code }
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < BOUND, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

/// For a program that cannot pick its own port. It is below those that the system hands out, so no other test can take it meanwhile.
pub fn unused_address() -> SocketAddr {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let first = 20_000 + (std::process::id() % 100) as u16 * 100;
    loop {
        let address = SocketAddr::from(([127, 0, 0, 1], first + TAKEN.fetch_add(1, Ordering::Relaxed)));
        if TcpListener::bind(address).is_ok() {
            return address;
        }
    }
}
