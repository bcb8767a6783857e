//! `gaggle completions`.

use clap_complete::Shell;

use super::Failure;
use super::process::say;

#[derive(clap::Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut commands: clap::Command) -> Result<(), Failure> {
    // Not straight to the output, where a reader that has gone away would be a panic.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut commands, "gaggle", &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Ok(())
}
