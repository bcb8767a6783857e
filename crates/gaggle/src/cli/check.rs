//! `gaggle check`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use gaggle::assets::Folder;
use gaggle::check::{self, NewField};
use gaggle::project::{Diagnostic, Diagnostics, GAME_FILE, Project, SCHEMA_FILE, Settings, Severity};
use gaggle::saves::Plan;
use serde_json::json;

use super::Failure;
use super::checker::{findings, with_checker};
use super::completion_files::{read_if_there, write_files};
use super::new::set_in_game_table;
use super::process::say;

#[derive(clap::Args)]
pub struct Arguments {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Declare in schema.toml the fields that scripts use and it lacks, and give a game that saves an id
    #[arg(long)]
    fix: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Write no files for completion
    #[arg(long, hide = true)]
    read_only: bool,
}

pub fn run(Arguments { dir, fix, json, read_only }: &Arguments) -> Result<(), Failure> {
    let mut declared = Vec::new();
    let mut project = match load(dir) {
        Err(Failure::Fault(text)) if *json => {
            let (path, why) = (dir.to_string_lossy(), text.trim_start_matches("error: "));
            Err(Diagnostics::from_iter([Diagnostic::in_file(Severity::Error, &path, why)]))
        }
        loaded => loaded?,
    };
    // A field's type can follow from one that has just been declared.
    while let Some(loaded) = project.as_ref().ok().filter(|_| *fix) {
        let fields = declare_fields(dir, loaded)?;
        if fields.is_empty() {
            break;
        }
        declared.extend(fields);
        project = load(dir)?;
    }
    if *fix
        && let Ok(loaded) = &project
        && pin_id(dir, loaded)?
    {
        project = load(dir)?;
    }
    let found = match project {
        Ok(project) => {
            if !read_only {
                write_files(dir, &project);
            }
            findings(&project)?
        }
        Err(found) => found,
    };
    if *json {
        print_json(&found, &declared)
    } else {
        print(&found, &declared)
    }
    if found.has_errors() { Err(Failure::Reported) } else { Ok(()) }
}

/// The inner error is the game's.
pub fn load(dir: &Path) -> Result<Result<Project, Diagnostics>, Failure> {
    Ok(Project::load(Arc::new(Folder::open(dir).map_err(Failure::fault)?)))
}

/// Makes the title that a game's saves go by its id, so that nothing moves now or when the title changes. Says whether it has.
fn pin_id(dir: &Path, project: &Project) -> Result<bool, Failure> {
    let (settings, plan) = (&project.settings, Plan::of(&project.schema));
    let has_title = settings.title != Settings::UNTITLED && !settings.title.trim().is_empty();
    if settings.id.is_some() || plan.settings.name.is_some() || !has_title || !plan.saves_anything() {
        return Ok(false);
    }
    set_in_game_table(dir, "id", settings.title.clone()).map_err(|error| {
        Failure::fault(format_args!("cannot change {}: {error}", dir.join(GAME_FILE).display()))
    })?;
    let title = &settings.title;
    writeln!(
        io::stderr(),
        "note: {GAME_FILE} now has `id = {title:?}`, under which its saves outlast a new title"
    )
    .ok();
    Ok(true)
}

fn declare_fields(dir: &Path, project: &Project) -> Result<Vec<NewField>, Failure> {
    let path = dir.join(SCHEMA_FILE);
    let refuse = |error| Failure::fault(format_args!("cannot change {}: {error}", path.display()));
    let schema = read_if_there(&path).map_err(refuse)?;
    let fix = with_checker(project, move |project| check::fix(project, &schema))?;
    if fix.fields.is_empty() {
        // This is the last round, so what is left stays so.
        fix.left.iter().for_each(|why| _ = writeln!(io::stderr(), "note: {why}"));
    } else {
        fs::write(&path, fix.schema).map_err(refuse)?;
    }
    Ok(fix.fields)
}

fn count(found: &Diagnostics, severity: Severity) -> usize {
    found.iter().filter(|it| it.severity == severity).count()
}

fn print(found: &Diagnostics, declared: &[NewField]) {
    declared
        .iter()
        .for_each(|NewField { name, ty }| say(format_args!("Declared {name} as \"{ty}\" in {SCHEMA_FILE}")));
    found.iter().for_each(|diagnostic| say(format_args!("{diagnostic}\n")));
    let [errors, warnings] =
        [(Severity::Error, "error"), (Severity::Warning, "warning")].map(|(severity, noun)| {
            let count = count(found, severity);
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        });
    say(format_args!("{errors}, {warnings}"));
}

fn print_json(found: &Diagnostics, declared: &[NewField]) {
    let findings = found.iter().map(|it| {
        json!({
            "severity": if it.severity == Severity::Error { "error" } else { "warning" },
            "path": it.path,
            "line": it.line,
            "column": it.column,
            "message": it.message,
            "source": it.source_line(),
        })
    });
    say(json!({
        "errors": count(found, Severity::Error),
        "warnings": count(found, Severity::Warning),
        "findings": Vec::from_iter(findings),
        "declared": Vec::from_iter(declared.iter().map(|it| json!({ "field": it.name, "type": it.ty }))),
    }));
}
