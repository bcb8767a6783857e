//! `gaggle export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use gaggle::assets::ASSET_FOLDER;
use gaggle::export::{ExportError, NativeExport, Runtime, export_for_web, export_native};
use gaggle::host::GameLink;
use gaggle::project::{Diagnostic, Diagnostics, Project, Settings};
use gaggle::world::Folder;

use super::failure::Failure;
use super::process::print_line;
use super::relay_argument::{RelayArgument, is_local_url};
use super::{checker, game};

#[derive(clap::Args)]
pub struct Arguments {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The platform to export for
    #[arg(long, value_enum)]
    target: Target,
    /// The folder to make, an empty one, or an earlier export
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    /// Export a client that only joins this link and holds none of the game; for the web, the link must be https
    // Parsed later, since the parser's errors would repeat it, secret and all.
    #[arg(long, value_name = "LINK")]
    server: Option<String>,
    #[command(flatten)]
    relay: RelayArgument,
    /// An unpacked release of this version of Gaggle for another system, to export for that system
    #[arg(long, value_name = "FOLDER")]
    runtime: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// A folder for any static web host
    Web,
    /// A program that plays alone, hosts and joins
    Desktop,
    /// A dedicated server, with a systemd unit
    Server,
}

pub fn run(Arguments { dir, target, out, server, relay, runtime }: &Arguments) -> Result<(), Failure> {
    match (target, server, runtime) {
        (Target::Server, Some(_), _) => return Err(Failure::Usage("--server is for web and desktop".into())),
        (Target::Web, _, Some(_)) => {
            return Err(Failure::Usage("--runtime is for desktop and server".into()));
        }
        _ => {}
    }
    let server = server.as_deref().map(str::parse::<GameLink>).transpose();
    let server = server.map_err(|error| Failure::Usage(error.to_string()))?;
    let mut game = game::load(dir)?;
    game.project.settings.relay = relay.or(game.project.settings.relay.as_deref());
    if resolve(out).zip(resolve(&dir.join(ASSET_FOLDER))).is_some_and(|(out, assets)| out.starts_with(assets))
    {
        return Err(Failure::Usage(format!(
            "{} is among the game's assets, which every player is sent; export to another folder",
            out.display()
        )));
    }
    refuse_errors(&game.project)?;
    let native = |kind| {
        let runtime = runtime.as_deref().map_or_else(Runtime::own, Runtime::released)?;
        export_native(&game, &name_of(&game.project, dir), kind, &runtime, out)
    };
    let exported = match (target, &server) {
        (Target::Web, server) => export_for_web(&game, server.as_ref(), out).map(|()| out.clone()),
        (Target::Desktop, None) => native(NativeExport::Desktop),
        (Target::Desktop, Some(link)) => native(NativeExport::Joining(link)),
        (Target::Server, _) => native(NativeExport::Server),
    };
    let exported = exported.map_err(|error| match error {
        ExportError::InsecureLink => Failure::Usage(error.to_string()),
        ExportError::Game(diagnostics) => diagnostics.into(),
        error => Failure::fault(error),
    })?;
    let relay = game.project.settings.relay.as_deref().filter(|_| server.is_none());
    if server.as_ref().is_some_and(|link| is_local_url(link.base())) {
        tracing::warn!("that link works on this machine only; use the one that the deployed server prints");
    } else if relay.is_some_and(is_local_url) {
        tracing::warn!("that relay works on this machine only; export again with the URL of a deployed one");
    } else if let (Target::Web, Some(true)) = (target, relay.map(|url| url.starts_with("http:"))) {
        tracing::warn!(
            "a page on an https site, such as itch.io, cannot use an http relay; give the relay https"
        );
    }
    print_line(format_args!(
        "Exported to {}. {}",
        exported.display(),
        what_it_reveals(*target, server.as_ref(), relay.is_some())
    ));
    Ok(())
}

fn what_it_reveals(target: Target, server: Option<&GameLink>, has_relay: bool) -> String {
    let whole = |does, reader| {
        format!(
            "It {does}, so it includes the server/ scripts and every hidden value, for any {reader} to read. \
             To keep them private, use --server."
        )
    };
    match (target, server) {
        (_, Some(link)) => format!(
            "It joins {}, and holds none of the game's files. Anyone who opens it has the link.",
            link.base()
        ),
        (Target::Web, None) if has_relay => whole("plays alone and hosts", "visitor"),
        (Target::Web, None) => whole("plays alone", "visitor"),
        (Target::Desktop, None) => whole("plays alone and hosts", "player"),
        (Target::Server, None) => {
            "Its folder holds the whole game, so give players only the link that it prints.".into()
        }
    }
}

/// The game's title, or its folder's name if it has no title.
fn name_of(project: &Project, dir: &Path) -> String {
    let folder = resolve(dir).and_then(|dir| Some(dir.file_name()?.to_string_lossy().into_owned()));
    let title = &project.settings.title;
    folder.filter(|_| title == Settings::UNTITLED).unwrap_or_else(|| title.clone())
}

fn refuse_errors(project: &Project) -> Result<(), Failure> {
    // Loading has shown the project's own warnings, and tests are not shipped.
    let is_relevant = |finding: &Diagnostic| {
        !project.warnings.contains(finding) && Folder::of(&finding.path) != Some(Folder::Tests)
    };
    let found = checker::findings(project)?.into_iter().filter(is_relevant);
    let found = Diagnostics::from_iter(found);
    if found.has_errors() {
        return Err(found.into());
    }
    if !found.is_empty() {
        writeln!(std::io::stderr(), "{found}").ok();
    }
    Ok(())
}

/// Canonicalizes a path whose last parts may not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)))
}
