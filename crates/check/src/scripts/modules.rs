//! Where `require` leads, by the engine's own rules.

use std::collections::BTreeSet;

use gaggle_world::did_you_mean;

use crate::folder::Folder;

/// The path of the script that `from` gets for `wanted`, or why there is none.
pub fn resolve<'a>(paths: &BTreeSet<&'a str>, from: &str, wanted: &str) -> Result<&'a str, String> {
    let refuse = |why: &str| format!("cannot require \"{wanted}\": {why}");
    if !wanted.starts_with("./") && !wanted.starts_with("../") {
        return Err(refuse("a path starts with ./ or ../"));
    }
    let mut parts = Vec::from_iter(from.split('/'));
    parts.pop();
    for part in wanted.strip_suffix(".luau").unwrap_or(wanted).split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(|| refuse("it is outside the game's folder"))?),
            _ => parts.push(part),
        }
    }
    let (stem, own) = (parts.join("/"), Folder::of(from));
    let may_reach = |path: &str| {
        Folder::of(path)
            .is_some_and(|it| Some(it) == own || it == Folder::SHARED || own == Some(Folder::Tests))
    };
    if !may_reach(&format!("{stem}/")) {
        return Err(refuse(match Folder::of(&format!("{stem}/")) {
            Some(Folder::SERVER) => "server/ never reaches a player, so only server/ can use its modules",
            _ => "a script reaches only its own folder and shared/",
        }));
    }
    let path = format!("{stem}.luau");
    paths.get(&*path).or_else(|| paths.get(&*format!("{stem}/init.luau"))).copied().ok_or_else(|| {
        let advice = did_you_mean(&path, paths.iter().copied().filter(|path| may_reach(path)));
        refuse(&format!("there is no {path}{advice}"))
    })
}
