//! `gaggle render`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gaggle::Still;
use gaggle::assets::{AssetFiles, Folder, Loader, Loading, Workers};
use gaggle::catalog::{LoadState, Progress};
use gaggle::player::{capture_still, save_png};

use super::Failure;

#[derive(clap::Args)]
pub struct Arguments {
    /// A Tiled or LDtk map, or a PNG, JPEG or Aseprite image
    file: PathBuf,
    /// The PNG file to write
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
}

pub fn run(Arguments { file, out }: &Arguments) -> Result<(), Failure> {
    if file.canonicalize().is_ok_and(|file| out.canonicalize().is_ok_and(|out| out == file)) {
        return Err(Failure::Usage(
            "the picture would replace the file that it is of; choose another -o".into(),
        ));
    }
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let files = AssetFiles::loose(Arc::new(Folder::around(folder).map_err(Failure::fault)?));
    let name = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy();
    let mut still = Still::open(&files, &name).map_err(Failure::fault)?;

    let loader = Loader::new(still.catalog.clone());
    let _workers = Workers::start(&loader, files, 0).map_err(Failure::fault)?;
    let _commit = loader.commit(&still.wanted, Loading::Synchronous);
    let pixels = capture_still(still.size, Arc::new(loader.clone()), |corner, size| still.draw(corner, size));
    let pixels = pixels.map_err(Failure::fault)?;

    let mut progress = Progress::default();
    loader.read_progress(&mut 0, &mut progress);
    if progress.states[still.asset as usize] == LoadState::Failed {
        return Err(Failure::Reported);
    }
    save_png(out, &pixels).map_err(Failure::fault)
}
