//! `gaggle check`.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{fs, io, thread};

use gaggle::assets::Folder;
use gaggle::check::{self, NewField, editor};
use gaggle::project::{Diagnostic, Diagnostics, Project, Severity};
use serde_json::json;

use super::Failure;
use super::process::say;

const SCHEMA_FILE: &str = "schema.toml";
/// Luau's checker gives up on a script by itself, but does not look at the clock everywhere.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct Arguments {
    /// The game's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Declare in schema.toml the fields that scripts use and it lacks
    #[arg(long)]
    fix: bool,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Leave the editor's files alone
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
    let found = match project {
        Ok(project) => {
            if !read_only {
                write_editor_files(dir, &project);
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

pub fn findings(project: &Project) -> Result<Diagnostics, Failure> {
    with_checker(project, check::check)
}

/// For a game that is being played, less what its load has warned of. Another process does the work, so that no
/// failure of Luau's checker can end the game.
pub fn findings_apart(dir: &Path, project: &Project) -> Diagnostics {
    let report = std::env::current_exe().and_then(|gaggle| {
        let arguments = ["check", "--json", "--read-only", "--"];
        let output = Command::new(gaggle).args(arguments).arg(dir).stderr(Stdio::null()).output()?;
        Ok(serde_json::from_slice::<serde_json::Value>(&output.stdout)?)
    });
    let report =
        report.inspect_err(|cause| tracing::warn!("`gaggle check` has failed: {cause}")).unwrap_or_default();
    let finding = |it: &serde_json::Value| {
        let (path, message) = (it["path"].as_str()?, it["message"].as_str()?);
        let [line, column] = ["line", "column"].map(|key| it[key].as_u64().map(|number| number as usize));
        let text = project.originals.get(path).map(|bytes| String::from_utf8_lossy(bytes));
        let mut finding = match text.zip(line) {
            Some((text, line)) => Diagnostic::at_line(path, &text, line, column, message),
            None => Diagnostic::in_file(Severity::Error, path, message),
        };
        finding.severity = if it["severity"] == "error" { Severity::Error } else { Severity::Warning };
        project
            .warnings
            .iter()
            .all(|known| (&*known.path, &*known.message) != (path, message))
            .then_some(finding)
    };
    report["findings"].as_array().into_iter().flatten().filter_map(finding).collect()
}

/// The inner error is the game's.
pub fn load(dir: &Path) -> Result<Result<Project, Diagnostics>, Failure> {
    Ok(Project::load(Arc::new(Folder::open(dir).map_err(Failure::fault)?)))
}

fn with_checker<T: Send + 'static>(
    project: &Project,
    work: impl FnOnce(&Project) -> T + Send + 'static,
) -> Result<T, Failure> {
    let (project, (sender, outcome)) = (project.clone(), mpsc::channel());
    let thread = thread::Builder::new().name("check".into()).stack_size(check::STACK_BYTES);
    thread.spawn(move || sender.send(work(&project)).ok()).map_err(Failure::fault)?;
    outcome.recv_timeout(PATIENCE).map_err(|_| {
        Failure::fault(
            "Luau's checker does not finish with this game; start its most intricate script with --!nocheck",
        )
    })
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

/// They are a convenience, so one that cannot be written fails nothing.
pub fn write_editor_files(dir: &Path, project: &Project) {
    for (name, rewrite) in editor::FILES {
        let path = dir.join(name);
        let write = || {
            // A downloaded game must not get to choose what is overwritten.
            if path.ancestors().take(2).any(Path::is_symlink) {
                return Err(io::Error::other("it is behind a link"));
            }
            let old = read_if_there(&path)?;
            let new = rewrite(project, &old).map_err(io::Error::other)?;
            if new != old {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::write(&path, new)?;
            }
            Ok(())
        };
        if let Err(why) = write() {
            writeln!(io::stderr(), "note: {name} is left as it is, so completion may be missing: {why}").ok();
        }
    }
}

fn read_if_there(path: &Path) -> io::Result<String> {
    fs::read_to_string(path)
        .or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(String::new()) } else { Err(it) })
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
