//! Worlds and recordings for tests to work on.

use std::{
    fs,
    path::{Path, PathBuf},
};

use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_recording::{Plan, Recording};
use ecotone_world::{Scenario, World};
use ecotone_world_server::LiveWorld;
use tempfile::TempDir;

pub fn live(scenario: &Scenario) -> LiveWorld {
    let world = World::new(scenario, Backend::Cpu).unwrap();
    let host = Minds::built_in().host(&world.info()).unwrap();
    LiveWorld::new(world, host)
}

/// A finished run with a checkpoint every ten seconds.
pub fn recorded(scenario: &Scenario, ticks: u64) -> (TempDir, Recording) {
    let folder = TempDir::new().unwrap();
    let mut plan = Plan::default();
    plan.checkpoint_seconds = 10.0;
    let mut world = live(scenario).record(folder.path(), plan, None).unwrap();
    for _ in 0..ticks {
        world.advance().unwrap();
    }
    world.finish().unwrap();
    let recording = Recording::open(folder.path()).unwrap();
    (folder, recording)
}

pub fn sample(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/samples/format-{format}"))
}

pub fn copy_of(folder: &Path) -> TempDir {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let from = entry.path();
            let to = to.join(entry.file_name());
            if from.is_dir() {
                copy(&from, &to);
            } else {
                fs::copy(from, to).unwrap();
            }
        }
    }
    let copied = TempDir::new().unwrap();
    copy(folder, copied.path());
    copied
}

/// Makes a recording look as if other rules had made it.
pub fn age(folder: &Path) {
    let path = folder.join("run.json");
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, text.replace("\"rules_version\": ", "\"rules_version\": 99")).unwrap();
}
