//! The script folders, and how `require` resolves paths in them.

use crate::{ComponentId, Fault, FieldId, Schema, Side, did_you_mean};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folder {
    Rules(Side),
    /// A test reaches the server's world and the clients', and so sees every field.
    Tests,
}

impl Folder {
    pub const SHARED: Self = Self::Rules(Side::Shared);
    pub const SERVER: Self = Self::Rules(Side::Server);
    pub const CLIENT: Self = Self::Rules(Side::Client);
    pub const HUB: Self = Self::Rules(Side::Hub);
    pub const ALL: [Self; 5] = [Self::SHARED, Self::SERVER, Self::CLIENT, Self::HUB, Self::Tests];

    pub fn of(path: &str) -> Option<Self> {
        let (name, _) = path.split_once('/')?;
        Self::ALL.into_iter().find(|folder| folder.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rules(side) => side.folder(),
            Self::Tests => "tests",
        }
    }

    /// Whether its rules are undone, predicted and replayed.
    pub fn is_simulation(self) -> bool {
        matches!(self, Self::SHARED | Self::SERVER | Self::HUB)
    }

    pub fn check_component(self, schema: &Schema, id: ComponentId) -> Result<(), Fault> {
        match self {
            Self::Rules(side) => side.check_component(schema, id),
            Self::Tests => Ok(()),
        }
    }

    pub fn check_field(self, schema: &Schema, id: FieldId) -> Result<(), Fault> {
        match self {
            Self::Rules(side) => side.check_field(schema, id),
            Self::Tests => Ok(()),
        }
    }
}

/// Resolves `require(wanted)` in the script `from` to a path, or explains why it cannot.
pub fn resolve_require<'a>(
    paths: impl Iterator<Item = &'a str> + Clone,
    from: &str,
    wanted: &str,
) -> Result<&'a str, String> {
    let refuse = |why: &str| format!("cannot require \"{wanted}\": {why}");
    if !wanted.starts_with("./") && !wanted.starts_with("../") {
        return Err(refuse("a path starts with ./ or ../"));
    }
    let mut parts = Vec::from_iter(from.split('/'));
    parts.pop();
    for part in wanted.strip_suffix(".luau").unwrap_or(wanted).split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop().ok_or_else(|| refuse("it is outside the game's folder"))?;
            }
            _ => parts.push(part),
        }
    }
    let stem = parts.join("/");
    let own = Folder::of(from);
    let may_reach = |path: &str| {
        Folder::of(path).is_some_and(|folder| {
            Some(folder) == own || folder == Folder::SHARED || own == Some(Folder::Tests)
        })
    };
    if !may_reach(&format!("{stem}/")) {
        return Err(refuse(match Folder::of(&format!("{stem}/")) {
            Some(Folder::SERVER) if own != Some(Folder::HUB) => {
                "server/ never reaches a player, so only server/ can use its modules"
            }
            _ => "a script reaches only its own folder and shared/",
        }));
    }
    let path = format!("{stem}.luau");
    let find = |wanted: &str| paths.clone().find(|path| *path == wanted);
    find(&path).or_else(|| find(&format!("{stem}/init.luau"))).ok_or_else(|| {
        let advice = did_you_mean(&path, paths.clone().filter(|path| may_reach(path)));
        refuse(&format!("there is no {path}{advice}"))
    })
}
