//! A game as a program: a copy of one of Gaggle's own, with the game packed beside it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gaggle_host::GameLink;
use gaggle_host::package::{self, PackageHeader, VERSION};
use gaggle_runtime::Game;

use crate::error::ExportError;
use crate::files::{NOTICES, NOTICES_FILE, game_files, is_empty_folder};

const UNIT: &str = include_str!("server.service");
const MAX_NAME_CHARS: usize = 40;

#[derive(Clone, Copy)]
pub enum NativeExport<'a> {
    /// Plays alone, hosts and joins.
    Desktop,
    /// Joins this server, and has none of the game's files.
    Joining(&'a GameLink),
    Server,
}

/// Where the programs that an export copies are.
pub struct Runtime {
    player: PathBuf,
    server: PathBuf,
    /// The suffix of executables on its system.
    suffix: &'static str,
}

impl Runtime {
    /// The running `gaggle`, and the `gaggle-server` that is installed beside it.
    pub fn own() -> Result<Self, ExportError> {
        let player = package::this_program().map_err(|cause| ExportError::NoRuntime(cause.to_string()))?;
        let suffix = std::env::consts::EXE_SUFFIX;
        Ok(Self { server: player.with_file_name(format!("gaggle-server{suffix}")), player, suffix })
    }

    /// A release that `scripts/package` made, for any system.
    pub fn released(folder: &Path) -> Result<Self, ExportError> {
        if !fs::read_to_string(folder.join("VERSION")).is_ok_and(|version| version.trim() == VERSION) {
            let why = format!("{} is not an unpacked release of Gaggle {VERSION}", folder.display());
            return Err(ExportError::NoRuntime(why));
        }
        let suffix = if folder.join("gaggle.exe").exists() { ".exe" } else { "" };
        let [player, server] = ["gaggle", "gaggle-server"].map(|name| folder.join(format!("{name}{suffix}")));
        Ok(Self { player, server, suffix })
    }
}

/// Returns the program's path. Its name is made from `title`.
pub fn export_native(
    game: &Game,
    title: &str,
    kind: NativeExport,
    runtime: &Runtime,
    out: &Path,
) -> Result<PathBuf, ExportError> {
    let (source, name) = match kind {
        // systemd's names are ASCII.
        NativeExport::Server => {
            (&runtime.server, file_name(&title.replace(|letter: char| !letter.is_ascii(), "")) + "-server")
        }
        _ => (&runtime.player, file_name(title)),
    };
    if !source.is_file() {
        let why =
            format!("{} is missing; a release has it, and `cargo install` installs it", source.display());
        return Err(ExportError::NoRuntime(why));
    }
    let program = format!("{name}{}", runtime.suffix);
    let mut texts = vec![(NOTICES_FILE.into(), NOTICES.into())];
    if matches!(kind, NativeExport::Server) && runtime.suffix.is_empty() {
        texts.push((format!("{name}.service"), UNIT.replace("{name}", &name)));
    }
    let (server, files) = match kind {
        NativeExport::Joining(link) => (Some(link.with_room()), Vec::new()),
        _ => (None, game_files(game)?),
    };
    let header = PackageHeader {
        id: game.project.settings.id.clone(),
        title: title.into(),
        window_size: game.project.settings.window_size,
        server,
        relay: game.project.settings.relay.clone(),
        start_screen: game.project.settings.start_screen,
        beside: texts.iter().map(|(name, _)| name).chain([&program]).cloned().collect(),
        ..PackageHeader::default()
    };

    let failed = |cause| ExportError::File { path: out.into(), cause };
    if !clear(out).map_err(failed)? {
        return Err(ExportError::Occupied(out.into()));
    }
    let program = out.join(program);
    let write = || {
        // This goes first, so that an interrupted export is still recognised as an export.
        package::write(&out.join(package::FILE), header, &files)?;
        for (name, text) in &texts {
            fs::write(out.join(name), text)?;
        }
        fs::copy(source, &program)?;
        // Not every archive, or every tool that unpacks one, keeps the executable bit.
        #[cfg(unix)]
        fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        Ok(())
    };
    write().map_err(failed)?;
    Ok(program)
}

/// Makes a name that is valid on every file system, and needs no quotes in a shell.
fn file_name(title: &str) -> String {
    let plain = String::from_iter(
        title.to_lowercase().chars().filter(|letter| !"'’".contains(*letter)).take(MAX_NAME_CHARS),
    );
    let words =
        Vec::from_iter(plain.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
    match words.join("-") {
        name if name.is_empty() => "game".into(),
        name if is_a_device_on_windows(&name) => name + "-game",
        name => name,
    }
}

fn is_a_device_on_windows(name: &str) -> bool {
    matches!(name.trim_end_matches(char::is_numeric), "con" | "prn" | "aux" | "nul" | "com" | "lpt")
}

/// Creates the folder, or deletes an earlier export's files from it. Returns whether it may be written to.
fn clear(out: &Path) -> io::Result<bool> {
    fs::create_dir_all(out)?;
    let Some(earlier) = PackageHeader::of(&out.join(package::FILE)) else { return is_empty_folder(out) };
    for entry in fs::read_dir(out)? {
        let entry = entry?;
        if earlier.beside.iter().any(|name| entry.file_name() == **name) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_a_harmless_name() {
        let titles = ["Ann's Goose Chase!", "../Gänse & \"co\"", "--", "NUL", "Com1"];
        assert_eq!(titles.map(file_name), ["anns-goose-chase", "gänse-co", "game", "nul-game", "com1-game"]);
    }
}
