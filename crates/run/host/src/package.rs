//! The file that turns a copy of `gaggle` or `gaggle-server` into one game: a line of JSON, and then a pack.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gaggle_runtime::Game;
use serde::{Deserialize, Serialize};

use crate::error::StartError;

pub const FILE: &str = "game.gaggle";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// The line of JSON at the start of a package.
#[derive(Default, Serialize, Deserialize)]
pub struct PackageHeader {
    /// The version of Gaggle that wrote the package. No other version can read it.
    pub gaggle: String,
    /// The names of the export's other files.
    pub beside: Vec<String>,
    pub id: Option<String>,
    pub title: String,
    pub window_size: [u32; 2],
    pub server: Option<String>,
    pub relay: Option<String>,
    #[serde(default)]
    pub start_screen: bool,
    /// The hash of the pack.
    pub hash: String,
}

impl PackageHeader {
    /// Returns `None` unless the file is a package.
    pub fn of(file: &Path) -> Option<Self> {
        let mut line = String::new();
        BufReader::new(File::open(file).ok()?.take(MAX_HEADER_BYTES)).read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }
}

pub struct Package {
    /// The game's id, or its title if it has no id.
    pub identity: String,
    pub title: String,
    pub window_size: [u32; 2],
    /// The relay that the export was made for.
    pub relay: Option<String>,
    pub start_screen: bool,
    pub contents: PackageContents,
}

pub enum PackageContents {
    Game(Box<Game>),
    /// The link to the server that has the game.
    Link(String),
}

impl Package {
    /// The file to open, if this program is an export.
    pub fn beside_this_program() -> Option<PathBuf> {
        Some(this_program().ok()?.with_file_name(FILE)).filter(|file| file.exists())
    }

    pub fn open(file: &Path) -> Result<Self, StartError> {
        let failed = |cause| StartError::File { path: file.into(), cause };
        let damaged = || failed(io::Error::other("it is damaged; get a new copy of the game"));
        let bytes = fs::read(file).map_err(failed)?;
        let header_len = bytes.iter().position(|&byte| byte == b'\n').ok_or_else(damaged)? + 1;
        let (line, pack) = bytes.split_at(header_len);
        let PackageHeader { gaggle, id, title, window_size, server, relay, start_screen, hash, .. } =
            serde_json::from_slice(line).map_err(|_| damaged())?;
        if gaggle != VERSION {
            let why = format!("it was exported by Gaggle {gaggle}, and this program is Gaggle {VERSION}");
            return Err(failed(io::Error::other(why)));
        }
        if blake3::hash(pack).to_string() != hash {
            return Err(damaged());
        }
        let contents = match server {
            Some(link) => PackageContents::Link(link),
            None => {
                let files = gaggle_assets::unpack(pack).ok_or_else(damaged)?;
                PackageContents::Game(Game::load_compiled(Arc::new(files))?.into())
            }
        };
        Ok(Self {
            identity: id.unwrap_or_else(|| title.clone()),
            title,
            window_size,
            relay,
            start_screen,
            contents,
        })
    }
}

/// Writes a package, filling in the header's version and hash.
pub fn write(file: &Path, header: PackageHeader, files: &[(String, Vec<u8>)]) -> io::Result<()> {
    let pack = gaggle_assets::pack(files);
    let header = PackageHeader { gaggle: VERSION.into(), hash: blake3::hash(&pack).to_string(), ..header };
    let mut file = File::create(file)?;
    file.write_all((serde_json::to_string(&header)? + "\n").as_bytes())?;
    file.write_all(&pack)
}

/// The path of the running executable, with symbolic links resolved.
pub fn this_program() -> io::Result<PathBuf> {
    std::env::current_exe()?.canonicalize()
}
