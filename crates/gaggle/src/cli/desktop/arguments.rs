//! The command line of an exported game.

use clap::{CommandFactory, FromArgMatches, Parser};
use gaggle::host::{Package, PackageContents};

use crate::cli::game::WorldArguments;
use crate::cli::hosting::HostingArguments;
use crate::cli::join::JoiningArguments;
use crate::cli::relay_argument::RelayArgument;
use crate::cli::screen::ScreenArguments;
use crate::cli::storage::SavesArgument;

#[derive(Parser)]
#[command(name = "Gaggle", version)]
pub struct Arguments {
    /// How to play; without it, a start screen asks
    pub mode: Option<PlayMode>,
    /// The link or the code to join
    // Parsed later, since the parser's errors would repeat it, secret and all.
    pub link: Option<String>,
    /// Your name among other players; on a server, the same name comes back as the same player
    #[arg(long)]
    pub name: Option<String>,
    #[command(flatten)]
    pub relay: RelayArgument,
    #[command(flatten)]
    pub screen: ScreenArguments,
    /// Log debug messages too
    #[arg(long)]
    pub debug_log: bool,
    #[command(flatten, next_help_heading = "Joining")]
    pub joining: JoiningArguments,
    #[command(flatten, next_help_heading = OWN_WORLD)]
    pub saves: SavesArgument,
    #[command(flatten)]
    pub world: WorldArguments,
    #[command(flatten, next_help_heading = HOSTING)]
    pub hosting: HostingArguments,
}

const OWN_WORLD: &str = "Playing alone or hosting";
const HOSTING: &str = "Hosting";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum PlayMode {
    /// Play alone, opening no socket
    #[value(alias = "run")]
    Play,
    /// Play, let others in, and print their link
    Host,
    /// Play on someone else's server
    Join,
}

/// Parses the arguments. The help lists only what this export can do.
pub fn parse(package: Option<&Package>) -> Arguments {
    let mut command =
        Arguments::command().about(package.map(|package| package.title.clone()).unwrap_or_default());
    if package.is_some_and(|package| matches!(package.contents, PackageContents::Link(_))) {
        command = command.mut_args(|argument| match argument.get_id().as_str() {
            "mode" => argument.value_name("join").hide_possible_values(true),
            "link" | "relay" => argument.hide(true),
            _ if matches!(argument.get_help_heading(), Some(OWN_WORLD | HOSTING)) => argument.hide(true),
            _ => argument,
        });
    }
    Arguments::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}
