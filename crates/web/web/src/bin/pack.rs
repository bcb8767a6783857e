//! Turns the compiled modules and `page/` into `dist/`: `index.html`, and a folder named by the hash of the rest.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use lzma_rust2::{LzmaOptions, LzmaWriter};
use wasm_bindgen_cli_support::Bindgen;

const PAGE: &str = "index.html";

type Files = BTreeMap<String, Vec<u8>>;

fn main() -> Result<(), Box<dyn Error>> {
    let modules = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: pack FOLDER_OF_MODULES")?);
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut files = read_folder(&root.join("page"))?;
    for (name, bytes) in &mut files {
        if name != PAGE {
            *bytes = without_comments(str::from_utf8(bytes)?);
        }
    }
    let bindings = root.join("bindings");
    let (engine_js, engine) = bind(&modules.join("gaggle_web.wasm"), "engine", &bindings)?;
    let (unpacker_js, unpacker) = bind(&modules.join("gaggle_unpacker.wasm"), "unpacker", &bindings)?;
    let (mixer_js, mixer) = bind(&modules.join("gaggle_web_mixer.wasm"), "mixer", &bindings)?;
    let (peer_js, peer) = bind(&modules.join("gaggle_web_peer.wasm"), "peer", &bindings)?;
    files.extend([
        ("peer.js".into(), peer_js),
        ("peer.wasm.deflate".into(), deflate(&peer)?),
        ("mixer.js".into(), mixer_js),
        ("mixer.wasm.deflate".into(), deflate(&mixer)?),
        ("engine.js".into(), loader_script(str::from_utf8(&engine_js)?).into()),
        ("engine.js.deflate".into(), deflate(&engine_js)?),
        ("engine.lzma".into(), compress(&engine)?),
        ("unpacker.js".into(), unpacker_js),
        ("unpacker.wasm.deflate".into(), deflate(&unpacker)?),
    ]);

    let page = String::from_utf8(files.remove(PAGE).ok_or("there is no page")?)?;
    let mut hasher = blake3::Hasher::new();
    for (name, bytes) in &files {
        hasher.update(name.as_bytes()).update(bytes);
    }
    let folder = format!("player-{}", &hasher.finalize().to_hex()[..16]);
    let page =
        page.replace("{player}", &folder).replace("{engine-bytes}", &files["engine.lzma"].len().to_string());
    Ok(write(&root.join("dist"), &page, &folder, &files)?)
}

fn read_folder(folder: &Path) -> std::io::Result<Files> {
    let read =
        |entry: fs::DirEntry| Ok((entry.file_name().to_string_lossy().into(), fs::read(entry.path())?));
    fs::read_dir(folder)?.map(|entry| read(entry?)).collect()
}

/// Returns the JavaScript bindings and the module. They stay in the folder too, for the type checker.
fn bind(module: &Path, name: &str, folder: &Path) -> Result<(Vec<u8>, Vec<u8>), Box<dyn Error>> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.generate(folder)?;
    let script = fs::read_to_string(folder.join(format!("{name}.js")))?;
    Ok((without_comments(&script), sorted_by_name(&fs::read(folder.join(format!("{name}_bg.wasm")))?)?))
}

/// Functions with similar names have similar code, which compresses better side by side. The names themselves are left out.
fn sorted_by_name(module: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut config = walrus::ModuleConfig::new();
    config.generate_name_section(false).generate_producers_section(false);
    config.function_order(|module, functions| {
        functions.sort_by_cached_key(|function| {
            let name = module.funcs.get(function.id()).name.as_deref().unwrap_or_default();
            let path = name.rsplit_once("::h").map_or(name, |(path, _hash)| path);
            // A trait's method is more like that of another type than like the type's other methods.
            let is_trait_method = path.starts_with('<') && path.contains(" as ");
            let method = path.rsplit("::").next().filter(|_| is_trait_method);
            (method, path, function.size())
        });
    });
    Ok(config.parse(module)?.emit_wasm())
}

/// Leaves out indentation, and the comments that have lines to themselves. No string in the page depends on either.
fn without_comments(script: &str) -> Vec<u8> {
    let mut kept = String::new();
    let mut is_in_comment = false;
    for line in script.lines().map(str::trim) {
        is_in_comment |= line.starts_with("/*");
        let mut code = line;
        if is_in_comment {
            let Some((_, rest)) = line.split_once("*/") else { continue };
            code = rest;
            is_in_comment = false;
        }
        if !code.is_empty() && !code.starts_with("//") {
            kept.extend([code, "\n"]);
        }
    }
    kept.into()
}

/// The engine's script is large, and a static host may not compress it. So the page imports this small script, which
/// downloads the real one and has the same exports once the engine has started.
fn loader_script(script: &str) -> String {
    let declarations =
        script.lines().filter_map(|line| line.strip_prefix("export ")).filter(|rest| !rest.starts_with('{'));
    let names = Vec::from_iter(declarations.filter_map(|declaration| declaration.split([' ', '(']).nth(1)))
        .join(", ");
    format!(
        r#"import {{ download, inflate }} from "./download.js";

export let {names};

const script = download(new URL("engine.js.deflate", import.meta.url))
  .then(inflate)
  .then((text) => import(URL.createObjectURL(new Blob([text], {{ type: "text/javascript" }}))));
// A failure is for whoever starts the engine.
script.catch(() => {{}});

export default async function startEngine(options) {{
  ({{ {names} }} = await script);
  return (await script).default(options);
}}
"#
    )
}

fn deflate(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// The page decompresses the module, so its size does not depend on what the host can compress.
fn compress(module: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let bytes =
        gaggle_unpacker::split(module).ok_or("the module has code that the unpacker does not know")?;
    let options =
        LzmaOptions { dict_size: 16 << 20, lc: 8, pb: 0, nice_len: 273, ..LzmaOptions::with_preset(6) };
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(bytes.len() as u64))?;
    writer.write_all(&bytes)?;
    Ok(writer.finish()?)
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
    for (name, bytes) in files {
        fs::write(dist.join(folder).join(name), bytes)?;
    }
    fs::write(dist.join(PAGE), page)
}
