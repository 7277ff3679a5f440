//! The crate's folders depend one way.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

/// A module may use those of earlier layers, and none of its own layer.
const LAYERS: [&[&str]; 9] = [
    &["area", "limits"],
    &["error"],
    &["scenario"],
    &["kernel"],
    &["land"],
    &["avatars", "ecology", "models", "sky"],
    &["world"],
    &["inspect", "snapshot"],
    &["lib"],
];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// The first name of each path that starts at the crate's root, in a file that is `depth` modules below it.
fn modules_used(source: &str, depth: usize) -> BTreeSet<String> {
    let code: Vec<_> = source.lines().map(|line| line.split("//").next().unwrap()).collect();
    // Unit tests are one module deeper, and use only their own file.
    let code = code.join(" ").replace("use super::*", "");
    let mut used = BTreeSet::new();
    for root in ["crate::".into(), "super::".repeat(depth)] {
        for rest in code.split(&root).skip(1) {
            used.extend(first_names(rest));
        }
    }
    used
}

/// Of `a::b`, or of each item of `{a::b, c::{d, e}}`.
fn first_names(paths: &str) -> Vec<String> {
    let name_at =
        |text: &str| text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    if !paths.starts_with('{') {
        return vec![name_at(paths)];
    }
    let mut names: Vec<String> = Vec::new();
    let mut depth = 0;
    for (at, letter) in paths.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        if depth == 0 {
            break;
        }
        if depth == 1 && "{,".contains(letter) {
            names.push(name_at(&paths[at + 1..]));
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_are_found_however_they_are_written() {
    let source = "use crate::{a::{x, y}, b,\n};\nuse super::super::c::z; // crate::no\nlet v = crate::d::f();\nuse super::no;";
    assert_eq!(Vec::from_iter(modules_used(source, 2)), ["a", "b", "c", "d"]);
}

#[test]
fn each_module_uses_only_earlier_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut uses_checked = 0;
    for file in sources(&root) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let module = path.iter().next().unwrap().to_str().unwrap();
        let layer = layer_of(module).unwrap_or_else(|| panic!("give `{module}` its layer"));
        let depth = path.iter().filter(|&name| name != "mod").count();
        for used in modules_used(&fs::read_to_string(&file).unwrap(), depth) {
            // The root's own names would hide where they come from. `seeded` sets up property tests.
            let is_allowed =
                used == module || used == "seeded" || layer_of(&used).is_some_and(|other| other < layer);
            assert!(is_allowed, "{} must not use crate::{used}", file.display());
            uses_checked += 1;
        }
    }
    assert!(uses_checked > 100, "{uses_checked}");
}
