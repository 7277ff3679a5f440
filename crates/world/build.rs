//! Looks for test data that is not in the repository, so that a test without its data shows as ignored.
//!
//! For each data set, an environment variable may name the folder. Otherwise it is looked for in `shared/data`, beside
//! the repository. If the data arrives after a build, set the variable or touch this file.

use std::{env, path::Path};

fn main() {
    find_test_data("FIVE_MAPS", "five/maps", "has_five_maps");
    find_test_data("MOVING_AI", "movingai", "has_moving_ai");
}

/// Gives the tests the folder as `env!(variable)`, and sets `cfg` if they should run.
fn find_test_data(variable: &str, shared_folder: &str, cfg: &str) {
    println!("cargo::rustc-check-cfg=cfg({cfg})");
    println!("cargo::rerun-if-env-changed={variable}");
    let named = env::var(variable).ok();
    let usual = format!("../../../shared/data/{shared_folder}");
    println!("cargo::rustc-env={variable}={}", named.as_ref().unwrap_or(&usual));
    if named.is_some() {
        println!("cargo::rustc-cfg={cfg}");
    } else if Path::new(&usual).is_dir() {
        println!("cargo::rustc-cfg={cfg}");
        // Only a folder that exists is watched, since cargo would rebuild every time for a missing one.
        println!("cargo::rerun-if-changed={usual}");
    }
}
