//! Finds mistakes between scripts: cycles of `require`, and tasks that no script declares.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use gaggle_project::{Diagnostic, Severity};
use gaggle_world::did_you_mean;
use luau_syntax::location::Location;

use super::source::ScriptSource;
use gaggle_world::Folder;

/// How one script relates to the others.
#[derive(Default)]
pub struct ScriptLinks<'a> {
    /// The scripts that it requires while it loads.
    pub requires: Vec<(&'a str, Location)>,
    pub declared_tasks: Vec<String>,
    pub may_declare_any_task: bool,
    pub used_tasks: Vec<(String, Location)>,
    pub summaries: Vec<FunctionSummary<'a>>,
}

/// What one of a script's functions always does, whatever the state of the world.
#[derive(Default)]
pub struct FunctionSummary<'a> {
    /// The key or the local that holds it. It is empty for the function that a script returns.
    pub name: Option<String>,
    /// Its name as a task, if it is one.
    pub task: Option<String>,
    pub starts_scenes: bool,
    /// The saved classes that it spawns.
    pub spawns: Vec<(String, Location)>,
    pub calls: Vec<Callee<'a>>,
    /// Whether it may despawn or change anything, and so may be clearing what the last start made.
    pub clears: bool,
}

pub enum Callee<'a> {
    /// By its index among the script's functions.
    Own(usize),
    /// By the script's path and the function's name.
    Required(&'a str, String),
    Task(String),
}

type ByPath<'a, T> = BTreeMap<&'a str, T>;

/// A script that could not be checked has a path, but no links.
pub fn check(
    paths: &BTreeSet<&str>,
    links: &ByPath<ScriptLinks>,
    sources: &ByPath<ScriptSource>,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut reported = BTreeSet::new();
    for (&start, own) in links {
        let Some(cycle) = (!reported.contains(start)).then(|| cycle(links, start)).flatten() else {
            continue;
        };
        let message = format!("scripts require each other: {}", cycle.join(" -> "));
        let link = own.requires.iter().find(|(path, _)| *path == cycle[1]);
        found.extend(link.map(|&(_, at)| sources[start].diagnostic(Severity::Error, at, &message)));
        reported.extend(cycle);
    }
    for folder in [Folder::SERVER, Folder::CLIENT, Folder::HUB] {
        let own = paths.iter().filter(|path| Folder::of(path) == Some(folder));
        let own =
            own.map(|&path| Some((path, links.get(path).filter(|script| !script.may_declare_any_task)?)));
        let Some(own) = own.collect::<Option<Vec<_>>>() else { continue };
        let tasks = BTreeSet::from_iter(
            own.iter().flat_map(|(_, script)| &script.declared_tasks).map(String::as_str),
        );
        for (path, links) in own {
            for (name, at) in links.used_tasks.iter().filter(|(name, _)| !tasks.contains(name.as_str())) {
                let advice = did_you_mean(name, tasks.iter().copied());
                let message = format!("{}/ has no task `{name}`{advice}", folder.name());
                found.push(sources[path].diagnostic(Severity::Error, *at, &message));
            }
        }
    }
    found
}

/// The shortest chain of `require` from a script back to itself.
fn cycle<'a>(links: &ByPath<'a, ScriptLinks<'a>>, start: &'a str) -> Option<Vec<&'a str>> {
    let mut came_from = BTreeMap::new();
    let mut waiting = VecDeque::from([start]);
    while let Some(path) = waiting.pop_front() {
        for &(next, _) in links.get(path).into_iter().flat_map(|script| &script.requires) {
            if next == start {
                let back = std::iter::successors(Some(path), |path| came_from.get(path).copied());
                return Some(Vec::from_iter(back).into_iter().rev().chain([start]).collect());
            }
            came_from.entry(next).or_insert_with(|| {
                waiting.push_back(next);
                path
            });
        }
    }
    None
}
