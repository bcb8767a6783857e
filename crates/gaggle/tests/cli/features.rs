//! `examples/features`: each passes its own tests, and one with a `picture.png` still looks like it.
//!
//! `FEATURE=name` picks those whose names contain that, and `UPDATE_PICTURES=1` writes the pictures anew.

use super::*;

/// Drivers round and filter a little differently.
const TOLERANCE: u8 = 6;
const STRAY_PIXELS_PER_THOUSAND: usize = 2;

fn features() -> Vec<PathBuf> {
    let wanted = std::env::var("FEATURE").unwrap_or_default();
    let all =
        fs::read_dir(repository().join("examples/features")).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| path.is_dir() && path.file_name().unwrap().to_string_lossy().contains(&wanted))
        .collect()
}

#[test]
fn each_feature_passes_its_tests_and_matches_its_picture() {
    let scratch = TempDir::new().unwrap();
    for feature in features() {
        let (game, expected) = (feature.to_str().unwrap(), feature.join("picture.png"));
        assert!(feature.join("tests").exists() || expected.exists(), "nothing checks {game}");
        if feature.join("tests").exists() {
            let tested = gaggle(scratch.path(), &["test", game]);
            assert_eq!(tested.status, 0, "{game}: {}{}", tested.stdout, tested.stderr);
        }
        if expected.exists() {
            let run =
                ["run", game, "--headless", "--seed", "1", "--frames", "60", "--screenshot", "shot.png"];
            let ran = gaggle(scratch.path(), &run);
            let is_quiet = !ran.stderr.contains("ERROR") && !ran.stderr.to_lowercase().contains("warn");
            assert!(ran.status == 0 && is_quiet, "{game}: {}", ran.stderr);
            if std::env::var_os("UPDATE_PICTURES").is_some() {
                fs::copy(scratch.path().join("shot.png"), &expected).unwrap();
            }
            compare(&scratch.path().join("shot.png"), &expected);
        }
    }
}

fn compare(actual: &Path, expected: &Path) {
    let [shown, wanted] = [actual, expected].map(|path| image::open(path).unwrap().into_rgba8());
    assert_eq!(shown.dimensions(), wanted.dimensions(), "{expected:?}");
    let pairs = shown.pixels().zip(wanted.pixels());
    let strays = pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > TOLERANCE)).count();
    assert!(
        strays * 1000 <= shown.pixels().len() * STRAY_PIXELS_PER_THOUSAND,
        "{strays} pixels differ from {expected:?}"
    );
}
