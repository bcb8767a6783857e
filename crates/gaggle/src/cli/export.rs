//! `gaggle export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use gaggle::assets::ASSET_FOLDER;
use gaggle::host::{ExportError, export_for_web};
use gaggle::project::{Diagnostics, Project};
use gaggle::transport::JoinLink;

use super::process::say;
use super::{Failure, check, game};

#[derive(clap::Args)]
pub struct Arguments {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// What it is to run on
    #[arg(long, value_enum)]
    target: Target,
    /// The folder to make, an empty one, or an earlier export
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    /// Join the server of this https link, instead of playing alone
    // Parsed later, since the parser's errors would repeat it, secret and all.
    #[arg(long, value_name = "LINK")]
    server: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// A folder for any static web host
    Web,
}

pub fn run(Arguments { dir, target: Target::Web, out, server }: &Arguments) -> Result<(), Failure> {
    let server = server.as_deref().map(str::parse::<JoinLink>).transpose();
    let server = server.map_err(|error| Failure::Usage(error.to_string()))?;
    let game = game::load(dir)?;
    if resolve(out).zip(resolve(&dir.join(ASSET_FOLDER))).is_some_and(|(out, assets)| out.starts_with(assets))
    {
        return Err(Failure::Usage(format!(
            "{} is among the game's assets, which every player is sent; export to another folder",
            out.display()
        )));
    }
    refuse_errors(&game.project)?;
    export_for_web(&game, server.as_ref(), out).map_err(|error| match error {
        ExportError::InsecureLink => Failure::Usage(error.to_string()),
        ExportError::Game(diagnostics) => diagnostics.into(),
        error => Failure::fault(error),
    })?;
    let out = out.display();
    match server {
        Some(link) => say(format_args!(
            "Exported to {out}. It joins {}, and holds none of the game's files. Anyone who opens it has the link.",
            link.base()
        )),
        None => say(format_args!(
            "Exported to {out}. It plays alone, so it includes the server/ scripts and every hidden value, \
             for any visitor to read. To keep them private, use --server."
        )),
    }
    Ok(())
}

fn refuse_errors(project: &Project) -> Result<(), Failure> {
    // Loading has shown the project's own warnings.
    let found = check::findings(project)?.into_iter().filter(|it| !project.warnings.contains(it));
    let found = Diagnostics::from_iter(found);
    if found.has_errors() {
        return Err(found.into());
    }
    if !found.is_empty() {
        writeln!(std::io::stderr(), "{found}").ok();
    }
    Ok(())
}

/// Where a path leads, though its end may not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)))
}
