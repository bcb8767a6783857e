//! Turns the compiled module and `page/` into `dist/`: `index.html`, and a folder named by the hash of the rest.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use wasm_bindgen_cli_support::Bindgen;

const PAGE: &str = "index.html";

type Files = BTreeMap<String, Vec<u8>>;

fn main() -> Result<(), Box<dyn Error>> {
    let module = std::env::args_os().nth(1).ok_or("usage: pack MODULE.wasm")?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = read_folder(&root.join("page"))?;
    files.extend(bind(Path::new(&module), &root.join("bindings"))?);

    let page = String::from_utf8(files.remove(PAGE).ok_or("there is no page")?)?;
    let mut hasher = blake3::Hasher::new();
    for (name, bytes) in &files {
        hasher.update(name.as_bytes()).update(bytes);
    }
    let folder = format!("player-{}", &hasher.finalize().to_hex()[..16]);
    let page =
        page.replace("{player}", &folder).replace("{engine-bytes}", &files["engine.zlib"].len().to_string());
    Ok(write(&root.join("dist"), &page, &folder, &files)?)
}

fn read_folder(folder: &Path) -> std::io::Result<Files> {
    let read =
        |entry: fs::DirEntry| Ok((entry.file_name().to_string_lossy().into(), fs::read(entry.path())?));
    fs::read_dir(folder)?.map(|entry| read(entry?)).collect()
}

/// The bindings stay in their folder too, for the type checker.
fn bind(module: &Path, folder: &Path) -> Result<Files, Box<dyn Error>> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)?;

    // The page inflates it, so it is as small from any static host. Some would take gzip for their own to undo.
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::best());
    deflated.write_all(&fs::read(folder.join("engine_bg.wasm"))?)?;
    Ok([
        ("engine.js".into(), fs::read(folder.join("engine.js"))?),
        ("engine.zlib".into(), deflated.finish()?),
    ]
    .into())
}

/// Touches nothing if nothing has changed, so that `gaggle` is not built again.
fn write(dist: &Path, page: &str, folder: &str, files: &Files) -> std::io::Result<()> {
    if fs::read_to_string(dist.join(PAGE)).is_ok_and(|old| old == page) {
        return Ok(());
    }
    for entry in fs::read_dir(dist)? {
        let path = entry?.path();
        if path.is_dir() {
            fs::remove_dir_all(path)?;
        }
    }
    fs::create_dir(dist.join(folder))?;
    files.iter().try_for_each(|(name, bytes)| fs::write(dist.join(folder).join(name), bytes))?;
    fs::write(dist.join(PAGE), page)
}
