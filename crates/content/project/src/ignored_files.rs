//! Warns of files that look meant for the game, but that it would not read.

use gaggle_assets::{ASSET_FOLDER, Source};
use gaggle_world::nearest_name;

use crate::paths::{MIGRATIONS_FILE, SCHEMA_FILE, SCRIPT_FOLDERS, TOML_FOLDERS};
use crate::report::Report;

const WHERE_SCRIPTS_GO: &str = "scripts are read from `shared/`, `server/`, `client/`, `hub/` and `tests/`";
/// Where other engines keep their scripts.
const FOREIGN_SCRIPT_FOLDERS: [&str; 3] = ["rules", "scripts", "src"];

/// The name among these that was probably meant to be `file`.
pub fn misnamed<'a>(file: &str, names: &'a [String]) -> Option<&'a String> {
    let stem = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    names.iter().find(|name| looks_like_toml(name) && is_typo(&stem(name), &stem(file)))
}

pub fn check_top_level(source: &dyn Source, names: &[String], report: &Report) {
    for file in
        [SCHEMA_FILE, MIGRATIONS_FILE].into_iter().filter(|file| !names.iter().any(|name| name == file))
    {
        if let Some(name) = misnamed(file, names) {
            warn_ignored(name, &format!("did you mean `{file}`?"), report);
        }
    }
    let folders = [&TOML_FOLDERS[..], &SCRIPT_FOLDERS, &[ASSET_FOLDER]].concat();
    for name in names.iter().filter(|name| !folders.contains(&name.as_str())) {
        // A folder that cannot be listed is not part of the game, so the failure is not reported.
        let holds = |wanted: fn(&str) -> bool| source.list(name).iter().flatten().any(|path| wanted(path));
        let meant = folders.iter().find(|folder| is_typo(name, folder) && holds(files_of(folder)));
        let is_for_scripts = FOREIGN_SCRIPT_FOLDERS.contains(&name.to_lowercase().as_str());
        if let Some(folder) = meant {
            warn_ignored(&format!("{name}/"), &format!("did you mean `{folder}/`?"), report);
        } else if is_for_scripts && holds(looks_like_script) {
            warn_ignored(&format!("{name}/"), WHERE_SCRIPTS_GO, report);
        } else if looks_like_script(name) {
            warn_ignored(name, WHERE_SCRIPTS_GO, report);
        }
    }
}

/// For a file below a folder of TOML that is not `FOLDER/NAME.toml`.
pub fn check_among_toml(folder: &str, path: &str, report: &Report) {
    if looks_like_script(path) {
        warn_ignored(path, WHERE_SCRIPTS_GO, report);
    } else if looks_like_toml(path) || has_extension(path, &["json", "yaml", "yml"]) {
        warn_ignored(path, &format!("only `{folder}/NAME.toml` is read, in no subfolder"), report);
    } else if has_extension(path, &["wav", "ogg", "mp3", "flac"]) {
        warn_ignored(path, &format!("sounds are read from `{ASSET_FOLDER}/`"), report);
    }
}

/// For a file below a folder of scripts that does not end in `.luau`.
pub fn check_among_scripts(path: &str, report: &Report) {
    if looks_like_script(path) {
        warn_ignored(path, "a script's name ends in `.luau`", report);
    }
}

fn warn_ignored(path: &str, advice: &str, report: &Report) {
    report.warn(path, format_args!("`{path}` is ignored; {advice}"));
}

/// Stricter than the nearest name: `assets_src` is not a typo for `assets`.
fn is_typo(name: &str, meant: &str) -> bool {
    name.len().abs_diff(meant.len()) <= 2 && nearest_name(name, [meant]).is_some()
}

/// A test for whether a file belongs in this folder of the game.
fn files_of(folder: &str) -> fn(&str) -> bool {
    match folder {
        ASSET_FOLDER => |_| true,
        _ if SCRIPT_FOLDERS.contains(&folder) => looks_like_script,
        _ => looks_like_toml,
    }
}

fn looks_like_toml(path: &str) -> bool {
    has_extension(path, &["toml", "tml"])
}

/// Type definitions are for an editor, not for the game.
fn looks_like_script(path: &str) -> bool {
    has_extension(path, &["luau", "lua"]) && !path.ends_with(".d.luau")
}

/// In any letter case, and even under the `.txt` that Notepad adds.
fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let path = path.to_lowercase();
    let extension = path.trim_end().trim_end_matches(".txt").rsplit_once('.');
    extension.is_some_and(|(_, extension)| extensions.contains(&extension))
}
