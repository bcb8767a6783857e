//! Holds the crates to the floors and the last column of the table in ARCHITECTURE.md.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

const DEVICES: &str = "wgpu winit gilrs cpal kira gaggle-audio gaggle-render gaggle-player";
const SOCKETS: &str = "tokio quinn gaggle-transport gaggle-store";
const VM: &str = "mlua-sys gaggle-script";

/// What each crate may not depend on, however indirectly.
const NEVER: [(&str, &[&str]); 41] = [
    ("catalog", &[DEVICES, SOCKETS, VM, "gaggle-world gaggle-assets gaggle-present"]),
    ("world", &[DEVICES, SOCKETS, VM, "gaggle-assets gaggle-present gaggle-protocol"]),
    ("present", &[DEVICES, SOCKETS, VM, "gaggle-world gaggle-assets"]),
    ("behaviour", &[DEVICES, SOCKETS, VM, "gaggle-assets gaggle-present"]),
    ("physics", &[DEVICES, SOCKETS, VM, "gaggle-assets gaggle-present"]),
    ("text", &[DEVICES, SOCKETS, VM, "gaggle-world gaggle-assets"]),
    ("ui", &[DEVICES, SOCKETS, VM, "gaggle-assets"]),
    ("assets", &[DEVICES, SOCKETS, VM, "gaggle-world"]),
    ("saves", &[DEVICES, SOCKETS, VM, "gaggle-assets gaggle-store"]),
    ("store", &[DEVICES, VM, "gaggle-world"]),
    ("project", &[DEVICES, SOCKETS, VM]),
    ("check", &[DEVICES, SOCKETS, VM]),
    ("shaders", &[DEVICES, SOCKETS, VM, "gaggle-world"]),
    ("protocol", &[DEVICES, SOCKETS, VM, "gaggle-assets"]),
    ("script", &[DEVICES, SOCKETS, "gaggle-assets gaggle-protocol"]),
    ("server", &[DEVICES, SOCKETS, VM, "gaggle-assets gaggle-client"]),
    ("client", &[DEVICES, SOCKETS, VM, "gaggle-assets gaggle-server"]),
    ("render", &[SOCKETS, VM, "gaggle-world winit"]),
    ("audio", &[SOCKETS, VM, "gaggle-world wgpu winit"]),
    ("web-mixer", &[SOCKETS, VM, "gaggle-world wgpu"]),
    ("player", &[SOCKETS, VM, "gaggle-world"]),
    ("runtime", &[DEVICES, SOCKETS]),
    ("session", &[DEVICES, SOCKETS]),
    ("web", &[SOCKETS, "gaggle-check"]),
    ("unpacker", &[DEVICES, SOCKETS, VM]),
    ("harness", &[DEVICES, SOCKETS]),
    ("transport", &[DEVICES, VM, "gaggle-world gaggle-assets gaggle-protocol"]),
    ("splice", &[DEVICES, SOCKETS, VM, "gaggle-project"]),
    ("editor", &["gaggle-check"]),
    ("host", &[DEVICES, "gaggle-check gaggle-session"]),
    ("store-api", &[DEVICES, SOCKETS, VM, "gaggle-world"]),
    ("rooms", &[DEVICES, SOCKETS]),
    ("native", &[DEVICES]),
    ("devtools", &[DEVICES, "gaggle-check"]),
    ("export", &[DEVICES, "gaggle-check"]),
    ("peer", &[DEVICES, SOCKETS, VM, "gaggle-assets"]),
    ("web-peer", &[DEVICES, SOCKETS, VM, "gaggle-assets"]),
    ("relay", &[DEVICES, VM, "gaggle-assets gaggle-server gaggle-store"]),
    ("relay-client", &[DEVICES, VM, "gaggle-assets gaggle-server"]),
    ("port-forward", &[DEVICES, VM, "gaggle-world"]),
    ("http-client", &[DEVICES, SOCKETS, VM, "gaggle-assets gaggle-project"]),
];

/// The folders of `crates/`, from the bottom up.
const FLOORS: [&str; 9] = ["base", "sim", "content", "net", "media", "run", "tools", "web", "gaggle"];

fn packages() -> Vec<serde_json::Value> {
    let mut cargo = Command::new(env!("CARGO"));
    let metadata = finish(
        cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline"]).current_dir(repository()),
    );
    let parsed: serde_json::Value = serde_json::from_str(&metadata.stdout).expect(&metadata.stderr);
    parsed["packages"].as_array().unwrap().clone()
}

fn floor_of(path: &serde_json::Value) -> Option<usize> {
    let path = Path::new(path.as_str()?).canonicalize().unwrap();
    let folder =
        path.strip_prefix(repository().join("crates").canonicalize().unwrap()).ok()?.iter().next()?;
    Some(FLOORS.iter().position(|floor| folder == *floor).expect("every folder of crates/ is a floor"))
}

#[test]
fn a_crate_uses_only_its_own_floor_and_those_below_even_in_its_tests() {
    let mut checked = 0;
    for package in packages() {
        let floor = floor_of(&package["manifest_path"]).unwrap();
        for dependency in package["dependencies"].as_array().unwrap() {
            if let Some(used) = floor_of(&dependency["path"]) {
                assert!(
                    used <= floor,
                    "{} uses {}, which is on a higher floor",
                    package["name"],
                    dependency["name"]
                );
                checked += 1;
            }
        }
    }
    assert!(checked > NEVER.len());
}

#[test]
fn no_crate_reaches_what_it_must_do_without() {
    let packages = packages();
    let direct: BTreeMap<&str, Vec<&str>> = packages
        .iter()
        .map(|package| {
            let normal = package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"].is_null());
            (package["name"].as_str().unwrap(), normal.map(|it| it["name"].as_str().unwrap()).collect())
        })
        .collect();
    assert_eq!(direct.len(), NEVER.len() + 1, "every crate but `gaggle` has a row");

    for (name, never) in NEVER {
        let (mut reached, mut waiting) = (BTreeSet::new(), direct[&*format!("gaggle-{name}")].clone());
        while let Some(next) = waiting.pop() {
            if reached.insert(next) {
                waiting.extend(direct.get(next).into_iter().flatten());
            }
        }
        let stands_alone = ["catalog", "present", "unpacker"].contains(&name);
        assert!(!stands_alone || !reached.iter().any(|it| it.starts_with("gaggle")), "{name}: {reached:?}");
        for banned in never.iter().flat_map(|names| names.split(' ')) {
            assert!(!reached.contains(banned), "{name} depends on {banned}");
        }
    }
}
