//! The `gaggle` command, as its user runs it.

mod architecture;
mod art;
mod check;
mod commands;
mod corpus;
#[cfg(unix)]
mod downloads;
#[cfg(unix)]
mod exports;
mod features;
#[cfg(unix)]
mod manual;
#[cfg(unix)]
mod migration;
mod online;
#[cfg(unix)]
mod plugins;
mod printing;
#[cfg(unix)]
mod processes;
mod reference;
#[cfg(unix)]
mod relays;
#[cfg(unix)]
mod reloads;
#[cfg(unix)]
mod replays;
#[cfg(unix)]
mod routes;
#[cfg(unix)]
mod saves;
mod session_scripts;
#[cfg(unix)]
mod shipping;
mod sound;
mod window;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, str};

use tempfile::TempDir;

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn command(dir: &Path, arguments: &[&str]) -> Command {
    program(Path::new(env!("CARGO_BIN_EXE_gaggle")), dir, arguments)
}

fn program(file: &Path, dir: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(file);
    command.current_dir(dir).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    // No test is to be heard.
    command.env("ALSA_CONFIG_PATH", dir.join("alsa.conf"));
    command.env("XDG_DATA_HOME", dir.join(".data"));
    command.env_remove("GAGGLE_SAVES");
    // Mesa complains on standard error without it.
    command.env("XDG_RUNTIME_DIR", dir);
    command
}

fn finish(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    Outcome { status: output.status.code().unwrap_or_else(|| panic!("killed: {stderr}")), stdout, stderr }
}

fn gaggle(dir: &Path, arguments: &[&str]) -> Outcome {
    finish(&mut command(dir, arguments))
}

/// A new game, in a folder with an awkward name.
fn new_game() -> (TempDir, PathBuf) {
    let parent = TempDir::new().unwrap();
    let made = gaggle(parent.path(), &["new", "Gänse & \"co\""]);
    assert_eq!(made.status, 0, "{}", made.stderr);
    let game = parent.path().join("Gänse & \"co\"");
    (parent, game)
}

fn edit(file: PathBuf, change: impl FnOnce(String) -> String) {
    fs::write(&file, change(fs::read_to_string(&file).unwrap_or_default())).unwrap();
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn count_pixels(picture: &image::RgbaImage, rgb: [u8; 3]) -> usize {
    picture.pixels().filter(|pixel| pixel.0[..3] == rgb).count()
}
