//! A real window on a virtual X server, with real key presses.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[test]
fn a_held_key_walks_the_hero_onto_a_coin() {
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]);
    let mut xvfb =
        Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
    let display =
        format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let xdotool = |arguments: &[&str]| {
        let mut xdotool = Command::new("timeout");
        assert!(
            xdotool
                .args(["120", "xdotool"])
                .args(arguments)
                .env("DISPLAY", &display)
                .status()
                .unwrap()
                .success()
        );
    };

    let (_parent, game) = new_game();
    edit(game.join("client/report.luau"), |_| {
        "on.CoinTaken(function() print(`has {world.me().Purse.coins}`) end)".into()
    });
    // The frames only bound the test.
    let mut run = command(&game, &["run", "--frames", "10000"]);
    let mut run = Running(run.env("DISPLAY", &display).stderr(Stdio::piped()).spawn().unwrap());
    xdotool(&["search", "--sync", "--onlyvisible", "--name", "nse &", "windowfocus", "--sync"]);
    xdotool(&["keydown", "d"]);
    let mut log = BufReader::new(run.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.ends_with("has 1")));
}
