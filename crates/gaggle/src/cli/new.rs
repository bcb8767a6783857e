//! `gaggle new`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use gaggle::host::{Home, new_game_id};
use include_dir::{Dir, DirEntry, include_dir};

use super::completion_files;
use super::failure::Failure;
use super::game_files::{load_project, set_in_game_table};
use super::process::print_line;

static TEMPLATES: [(&str, Dir); 7] = [
    ("arena", include_dir!("$CARGO_MANIFEST_DIR/../../examples/arena")),
    ("geese", include_dir!("$CARGO_MANIFEST_DIR/../../examples/geese")),
    ("party", include_dir!("$CARGO_MANIFEST_DIR/../../examples/party")),
    ("platformer", include_dir!("$CARGO_MANIFEST_DIR/../../examples/platformer")),
    ("sandbox", include_dir!("$CARGO_MANIFEST_DIR/../../examples/sandbox")),
    ("soccer", include_dir!("$CARGO_MANIFEST_DIR/../../examples/soccer")),
    ("village", include_dir!("$CARGO_MANIFEST_DIR/../../examples/village")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make, or an empty one
    dir: PathBuf,
    /// The example to start from
    #[arg(long, value_name = "NAME", default_value = "geese", value_parser = template_names())]
    template: String,
}

fn template_names() -> Vec<&'static str> {
    TEMPLATES.iter().map(|(name, _)| *name).collect()
}

pub fn run(Arguments { dir, template }: &Arguments) -> Result<(), Failure> {
    let (_, template) =
        TEMPLATES.iter().find(|(name, _)| name == template).expect("the argument is one of the templates");
    create(dir, template)
        .map_err(|error| Failure::fault(format_args!("cannot make a game in {}: {error}", dir.display())))?;
    completion_files::write_files(dir, &load_project(dir)??);
    print_line(format_args!("Made a game in {0}. Play it with: gaggle run {0}", dir.display()));
    Ok(())
}

fn create(dir: &Path, template: &Dir) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    // A fresh repository, with only `.git` in it, counts as empty.
    if fs::read_dir(dir)?.flatten().any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        return Err(io::Error::other("the folder is not empty"));
    }
    copy(template, dir)?;

    let name =
        dir.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
    set_in_game_table(dir, "title", name)?;
    set_in_game_table(dir, "id", new_game_id(Home::of_user().ok().as_ref(), dir))
}

fn copy(from: &Dir, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in from.entries() {
        let name = entry.path().file_name().unwrap_or_default();
        // Checking an example leaves an editor's hidden files in it.
        if name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        match entry {
            DirEntry::Dir(dir) => copy(dir, &to.join(name))?,
            DirEntry::File(file) => fs::write(to.join(name), file.contents())?,
        }
    }
    Ok(())
}
