//! `gaggle test`.

use gaggle::harness::{TestOutcome, run_tests};

use super::Failure;
use super::game::{FIXED_SEED, GameArguments};
use super::process::say;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// Run just the tests that have this in their name or their path
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (mut passed, mut failed) = (0, 0);
    run_tests(
        &arguments.game.load(Some(FIXED_SEED))?,
        arguments.only.as_deref().unwrap_or_default(),
        |TestOutcome { file, name, failures }| {
            let (verdict, count) =
                if failures.is_empty() { ("ok  ", &mut passed) } else { ("FAIL", &mut failed) };
            *count += 1;
            say(format_args!("{verdict} {file}: {name}"));
            failures
                .iter()
                .flat_map(|failure| failure.lines())
                .for_each(|line| say(format_args!("       {line}")));
        },
    )?;
    say(format_args!("{passed} passed, {failed} failed"));
    if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}
