//! A game as a folder for any static web host.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use gaggle_assets::{ASSET_FOLDER, ASSET_INDEX_FILE};
use gaggle_host::GameLink;
use gaggle_host::web_player::{PAGE, Page, WebPlayer};
use gaggle_project::{Bundle, Diagnostics};
use gaggle_runtime::Game;

use crate::error::ExportError;
use crate::files::{NOTICES, NOTICES_FILE, game_files, is_empty_folder};

/// The player's page contains this, so it identifies a folder as an export.
const SIGNATURE: &str = r#"<meta name="generator" content="Gaggle">"#;
const HASH_DIGITS: usize = 16;
/// Assets stream in bundles of at least this size. They grow where needed, because game portals limit the number of files.
const MIN_BUNDLE_BYTES: usize = 256 << 10;
const MAX_BUNDLES: usize = 500;

/// With a `server`, the page fetches the game from there, and the folder holds only its title.
/// With none, the folder holds the whole game, and each visitor plays alone, or hosts and joins at the game's relay.
pub fn export_for_web(game: &Game, server: Option<&GameLink>, out: &Path) -> Result<(), ExportError> {
    if server.is_some_and(|link| !link.base().starts_with("https:")) {
        return Err(ExportError::InsecureLink);
    }
    let player = WebPlayer::built_in().ok_or(ExportError::NoPlayer)?;
    let mut pack = if server.is_none() { pack(game)? } else { Vec::new() };
    let pack_name = pack.last().map(|(name, _)| name.clone()).unwrap_or_default();
    let relay = game.project.settings.relay.as_deref().filter(|_| server.is_none());
    let bundle = relay.map(|_| guests_bundle(game)).transpose()?.map(|file| pack.push_mut(file).0.clone());
    let page = player.page(&Page {
        title: &game.project.settings.title,
        pack: &pack_name,
        server: &server.map(GameLink::to_string).unwrap_or_default(),
        relay: relay.unwrap_or_default(),
        bundle: &bundle.unwrap_or_default(),
    });

    let failed = |cause| ExportError::File { path: out.into(), cause };
    if !clear(out).map_err(failed)? {
        return Err(ExportError::Occupied(out.into()));
    }
    let write = || {
        // This goes first, so that an interrupted export is still recognised as an export.
        fs::write(out.join(PAGE), page)?;
        fs::write(out.join(NOTICES_FILE), NOTICES)?;
        let folder = out.join(player.folder());
        fs::create_dir(&folder)?;
        for (name, bytes) in player.files() {
            fs::write(folder.join(name), bytes)?;
        }
        for (name, bytes) in &pack {
            fs::write(out.join(name), bytes)?;
        }
        Ok(())
    };
    write().map_err(failed)
}

/// Returns named files: the bundles of assets, and last, one file with the rest of the game.
fn pack(game: &Game) -> Result<Vec<(String, Vec<u8>)>, Diagnostics> {
    let (assets, mut rest): (Vec<_>, Vec<_>) =
        game_files(game)?.into_iter().partition(|(path, _)| path.starts_with(ASSET_FOLDER));
    let size = MIN_BUNDLE_BYTES.max(assets.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() / MAX_BUNDLES);
    let mut files = Vec::new();
    let mut index = Vec::new();
    let mut assets = assets.into_iter().peekable();
    while assets.peek().is_some() {
        let mut bundle = Vec::new();
        let mut ranges = Vec::new();
        while let Some((path, bytes)) = assets.next_if(|_| bundle.len() < size) {
            ranges.push((path, bundle.len(), bytes.len()));
            bundle.extend(bytes);
        }
        // Most art is compressed already.
        let (name, _) = files.push_mut(deflate(&bundle, Compression::fast()));
        index.extend(ranges.into_iter().map(|(path, offset, len)| (path, (name.clone(), offset, len))));
    }
    rest.push((ASSET_INDEX_FILE.into(), serde_json::to_vec(&index).expect("an index is plain data")));
    files.push(deflate(&gaggle_assets::pack(&rest), Compression::best()));
    Ok(files)
}

/// What a page that hosts gives its guests, apart from the assets: a line with the manifest, and then each file in its order.
fn guests_bundle(game: &Game) -> Result<(String, Vec<u8>), Diagnostics> {
    let Bundle { manifest, files, .. } = game.project.bundle()?;
    let mut bytes = manifest.to_json();
    bytes.push(b'\n');
    for (entry, file) in manifest.entries().iter().zip(files) {
        if entry.is_needed_first() {
            bytes.extend(file);
        }
    }
    Ok(deflate(&bytes, Compression::best()))
}

fn deflate(bytes: &[u8], level: Compression) -> (String, Vec<u8>) {
    let mut encoder = ZlibEncoder::new(Vec::new(), level);
    let bytes = encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory can be written");
    (format!("game-{}.zlib", &blake3::hash(&bytes).to_hex()[..HASH_DIGITS]), bytes)
}

/// Creates the folder, or deletes an earlier export's files from it. Returns whether it may be written to.
fn clear(out: &Path) -> io::Result<bool> {
    fs::create_dir_all(out)?;
    if !fs::read_to_string(out.join(PAGE)).is_ok_and(|page| page.contains(SIGNATURE)) {
        return is_empty_folder(out);
    }
    let names: Vec<_> = fs::read_dir(out)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
    for name in names.iter().filter_map(|name| name.to_str()) {
        if is_hashed(name, "player-", "") {
            fs::remove_dir_all(out.join(name))?;
        } else if is_hashed(name, "game-", ".zlib") {
            fs::remove_file(out.join(name))?;
        }
    }
    Ok(true)
}

fn is_hashed(name: &str, prefix: &str, suffix: &str) -> bool {
    let hash = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
    hash.is_some_and(|hash| hash.len() == HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
}
