//! Exports for the desktop and for a server, each run on a machine that has nothing else.

use std::os::unix::fs::symlink;

use super::processes::{Machine, Process, RED, Server};
use super::*;

/// It has been moved to a new folder, with a home of its own.
pub struct Export {
    place: TempDir,
    program: PathBuf,
}

impl Export {
    pub fn of(machine: &Machine, target: &str, options: &[&str]) -> Self {
        let outcome = export(machine, target, options);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        let place = TempDir::new().unwrap();
        fs::rename(machine.path("out"), place.path().join("moved")).unwrap();
        fs::create_dir(place.path().join("empty")).unwrap();
        let name = if target == "server" { "script-a-b-server" } else { "script-a-b" };
        Self { program: place.path().join("moved").join(name), place }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = program(&self.program, &self.place.path().join("empty"), arguments);
        command.env("XDG_CACHE_HOME", self.place.path().join("cache")).env("PATH", "");
        command
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        finish(&mut self.command(arguments))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.program.with_file_name(name)
    }

    fn package(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.file("game.gaggle")).unwrap()).into()
    }

    /// With its log.
    fn picture(&self, arguments: &[&str]) -> (image::RgbaImage, String) {
        let outcome =
            self.run(&[arguments, &["--headless", "--frames", "20", "--screenshot", "it.png"]].concat());
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        (image::open(self.place.path().join("empty/it.png")).unwrap().into_rgba8(), outcome.stderr)
    }
}

fn export(machine: &Machine, target: &str, options: &[&str]) -> Outcome {
    machine.run(&[&["export", "game", "--target", target, "-o", "out"], options].concat())
}

fn names(folder: &Path) -> String {
    let entries = fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names.join(" ")
}

/// The export of a game that counts its visits, and whose folder has gone.
fn saving_game(target: &str) -> Export {
    let machine = Machine::new();
    edit(machine.path("game/schema.toml"), |it| {
        it + "\n[resources.Door]\nvisits = { type = 'u32', saved = true }"
    });
    edit(machine.path("game/server/door.luau"), |_| {
        "on.PlayerJoined(function() world.Door.visits += 1 print(`visit {world.Door.visits}`) end)".into()
    });
    Export::of(&machine, target, &[])
}

/// All that the server has handed to the guests on this machine.
fn downloads(machine: &Machine) -> String {
    let files = fs::read_dir(machine.path("cache/gaggle/files")).unwrap();
    files.map(|it| String::from_utf8_lossy(&fs::read(it.unwrap().path()).unwrap()).into_owned()).collect()
}

#[test]
fn the_desktop_export_plays_alone_saves_and_is_no_engine() {
    let export = saving_game("desktop");
    assert_eq!(names(&export.file("")), "NOTICES.txt game.gaggle script-a-b");
    let package = export.package();
    assert!(package.contains("server/HIDDEN.luau"));
    assert!(["tests/", ".env", ".notes", "saves/"].iter().all(|name| !package.contains(name)));

    let (picture, log) = export.picture(&["play"]);
    assert!(count_pixels(&picture, RED) == 64 && log.contains("visit 1"), "{log}");
    let (_, log) = export.picture(&["play"]);
    assert!(log.contains("visit 2"), "{log}");
    let (start_screen, log) = export.picture(&[]);
    assert!(count_pixels(&start_screen, [255, 179, 71]) > 100 && !log.contains("visit"), "{log}");

    for wrong in ["new game", "check", "join", "play --record it", "--headless"] {
        assert_eq!(export.run(&Vec::from_iter(wrong.split(' '))).status, 2, "{wrong}");
    }
}

#[test]
fn an_export_is_known_by_its_games_id() {
    let machine = Machine::new();
    edit(machine.path("game/game.toml"), |it| it.replace("title = ", "id = 'lasting'\ntitle = "));
    for options in [&[][..], &["--server", "https://localhost/"]] {
        let package =
            gaggle::host::Package::open(&Export::of(&machine, "desktop", options).file("game.gaggle"));
        assert_eq!(package.unwrap().identity, "lasting");
    }
}

#[test]
fn the_desktop_export_logs_one_off_happenings_only_when_asked() {
    let export = saving_game("desktop");
    // A backend that is missing is such a happening.
    let absent = if cfg!(target_os = "macos") { "dx12" } else { "metal" };
    for options in [&[][..], &["--debug-log"]] {
        let mut play = export.command(&["play", "--headless", "--frames", "1"]);
        let log = finish(play.args(options).env("WGPU_BACKEND", absent)).stderr;
        assert_eq!(log.contains("DEBUG"), !options.is_empty(), "{log}");
    }
}

#[test]
fn the_desktop_export_hosts_and_joins() {
    let export = saving_game("desktop");
    let mut host =
        Server::start(export.command(&["host", "--headless", "--bind", "127.0.0.1:0", "--name", "Ann"]));
    let (picture, _) = export.picture(&["join", &host.link, "--name", "Bo"]);
    assert_eq!(count_pixels(&picture, RED), 64);
    host.process.wait_for("welcome Ann");
    host.process.wait_for("welcome Bo");
}

#[test]
fn the_server_export_serves_saves_and_keeps_its_secrets() {
    let (export, guest) = (saving_game("server"), Machine::new());
    assert_eq!(
        names(&export.file("")),
        "NOTICES.txt game.gaggle script-a-b-server script-a-b-server.service"
    );
    for visit in ["visit 1", "visit 2"] {
        let mut server = Server::start(export.command(&["--bind", "127.0.0.1:0"]));
        server.process.signal("HUP");
        guest.join(&server.link, &[]).wait_for("1 players");
        server.process.wait_for(visit);
        server.process.signal("TERM");
        assert_eq!(server.process.exit_status(), Some(0));
    }
    let downloads = downloads(&guest);
    assert!(downloads.contains("rule('walk'") && !downloads.contains("HIDDEN"), "{downloads}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_server_export_links_no_device_and_has_a_sound_unit() {
    let export = saving_game("server");
    let libraries = finish(Command::new("ldd").arg(&export.program)).stdout;
    let allowed = ["linux-vdso", "ld-linux", "libc.", "libm.", "libgcc_s.", "libstdc++."];
    assert!(libraries.contains("libc."));
    assert!(libraries.lines().all(|line| allowed.iter().any(|name| line.contains(name))), "{libraries}");

    let unit = export.file("script-a-b-server.service");
    edit(unit.clone(), |it| it.replace("/opt/script-a-b-server/", export.file("").to_str().unwrap()));
    assert!(fs::read_to_string(&unit).unwrap().contains(&format!("ExecStart={} ", export.program.display())));
    // Not every Linux has systemd.
    if let Ok(verdict) = Command::new("systemd-analyze").arg("verify").arg(unit).output() {
        let complaints = String::from_utf8_lossy(&verdict.stderr);
        assert!(verdict.status.success() && !complaints.contains("script-a-b"), "{complaints}");
    }
}

#[test]
fn with_a_server_it_only_joins_and_holds_none_of_the_game() {
    let machine = Machine::new();
    let mut server = machine.serve(&[]);
    // Over an export that had it all, and a file of the author's.
    assert_eq!(export(&machine, "server", &[]).status, 0);
    fs::write(machine.path("out/README"), "mine").unwrap();
    let export = Export::of(&machine, "desktop", &["--server", &server.link]);
    assert_eq!(names(&export.file("")), "NOTICES.txt README game.gaggle script-a-b");
    assert!(!export.package().contains("HIDDEN") && !export.package().contains(".luau"));

    Process::start(export.command(&["join", "--headless", "--name", "Bo"])).wait_for("1 players");
    server.process.wait_for("welcome Bo");
    for wrong in [&["play"][..], &["host", "--bind", "127.0.0.1:0"], &["join", &server.link]] {
        assert_eq!(export.run(wrong).status, 2, "{wrong:?}");
    }
    assert!(!export.run(&["--help"]).stdout.contains("--bind"));
}

#[test]
fn a_damaged_package_or_another_versions_says_so() {
    let export = saving_game("desktop");
    let (file, version) = (export.file("game.gaggle"), env!("CARGO_PKG_VERSION"));
    let whole = fs::read(&file).unwrap();
    let older = export.package().replacen(version, "0.0.1", 1).into_bytes();
    let changed = [&whole[..whole.len() - 1], b"?"].concat();
    for (bytes, words) in [(changed, "damaged"), (Vec::new(), "damaged"), (older, "by Gaggle 0.0.1")] {
        fs::write(&file, bytes).unwrap();
        let outcome = export.run(&["--headless", "--frames", "1"]);
        assert!(outcome.status == 1 && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
}

#[test]
fn it_refuses_another_folder_a_link_to_a_private_file_and_a_mistake() {
    let machine = Machine::new();
    let refuses = |words: &str| {
        for target in ["desktop", "server"] {
            let outcome = export(&machine, target, &[]);
            assert!(outcome.status == 1 && outcome.stderr.contains(words), "{}", outcome.stderr);
            assert_eq!(names(&machine.path("out")), "game.gaggle");
        }
    };
    fs::create_dir(machine.path("out")).unwrap();
    fs::write(machine.path("out/game.gaggle"), "mine").unwrap();
    refuses("neither empty nor an earlier export");
    symlink("../tests/HIDDEN.luau", machine.path("game/server/linked.luau")).unwrap();
    refuses("is a link to");
    edit(machine.path("game/client/report.luau"), |_| {
        "each_tick('it', function() world.nothing() end)".into()
    });
    refuses("client/report.luau");
    assert_eq!(export(&machine, "server", &["--server", "https://localhost/"]).status, 2);
}

#[test]
fn another_systems_release_of_this_version_can_be_the_runtime() {
    let machine = Machine::new();
    fs::create_dir(machine.path("release")).unwrap();
    for (name, text) in [("gaggle.exe", "player"), ("gaggle-server.exe", "server"), ("VERSION", "0.0.1")] {
        fs::write(machine.path("release").join(name), text).unwrap();
    }
    let refusal = export(&machine, "server", &["--runtime", "release"]);
    assert!(refusal.status == 1 && refusal.stderr.contains("not an unpacked release"), "{}", refusal.stderr);
    fs::write(machine.path("release/VERSION"), env!("CARGO_PKG_VERSION")).unwrap();
    assert_eq!(export(&machine, "server", &["--runtime", "release"]).status, 0);
    assert_eq!(names(&machine.path("out")), "NOTICES.txt game.gaggle script-a-b-server.exe");
    assert_eq!(fs::read_to_string(machine.path("out/script-a-b-server.exe")).unwrap(), "server");
}

#[test]
fn the_licence_notices_are_current() {
    let verdict = finish(Command::new(repository().join("scripts/notices")).arg("--check"));
    assert_eq!(verdict.status, 0, "{}", verdict.stderr);
    let notices = fs::read_to_string(repository().join("NOTICES.txt")).unwrap();
    for words in
        ["The Gaggle authors", "Roblox", "Bitstream", "symphonia-core", "Mozilla Public License Version 2.0"]
    {
        assert!(notices.contains(words), "{words}");
    }
}
