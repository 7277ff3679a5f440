//! The steps that commands, sweeps and benchmarks share in starting a world.

use std::{
    fs, io,
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use ecotone_agent_runtime::Minds;
use ecotone_flock::Backend;
use ecotone_world::{Scenario, World};
use ecotone_world_server::{Access, LiveWorld, Server};

use crate::LabError;

/// How long a run that is not served goes on, unless it is given a length.
pub const DEFAULT_RUN_SECONDS: f64 = 1000.0;

/// Loads a scenario with `changes`, each as `KEY=VALUE`, and logs its warnings.
pub fn load_scenario(
    name_or_path: &str,
    changes: &[String],
    seed: Option<u64>,
) -> Result<Scenario, LabError> {
    let scenario = Scenario::load(name_or_path, changes)?;
    for warning in scenario.warnings() {
        tracing::warn!("{warning}");
    }
    Ok(match seed {
        Some(seed) => scenario.with_seed(seed),
        None => scenario,
    })
}

/// Builds a world, its minds and its models, since some mistakes show only then.
pub fn build_world(scenario: &Scenario, backend: Backend, minds: &Minds) -> Result<LiveWorld, LabError> {
    let world = World::new(scenario, backend)?;
    let host = minds.host(&world.info())?;
    Ok(LiveWorld::new(world, host).load_models()?)
}

/// Runs `work` on a thread of the rayon pool, where starting a parallel pass wakes one thread fewer.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

/// A server on a free loopback port, which asks for no token.
pub fn local_server() -> Result<Server, LabError> {
    Ok(Server::bind((Ipv4Addr::LOCALHOST, 0).into(), Access::default())?)
}

/// Makes the folder `STEM-N`, with N above that of any that exists. So a number is not used again when its run is
/// deleted.
pub fn create_numbered_folder(stem: &Path) -> Result<PathBuf, LabError> {
    let parent = stem.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let prefix = format!("{}-", stem.file_name().unwrap_or_default().display());
    let number_of =
        |entry: fs::DirEntry| entry.file_name().to_str()?.strip_prefix(&prefix)?.parse::<u32>().ok();
    let highest = fs::read_dir(parent).into_iter().flatten().flatten().filter_map(number_of).max();
    let mut number = u64::from(highest.unwrap_or(0));
    loop {
        number += 1;
        let mut folder = stem.as_os_str().to_owned();
        folder.push(format!("-{number}"));
        let failure = |error| LabError::Failed(format!("cannot make {}: {error}", folder.display()));
        fs::create_dir_all(parent).map_err(failure)?;
        match fs::create_dir(&folder) {
            Ok(()) => return Ok(folder.into()),
            // Another process has just taken this number.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(failure(error)),
        }
    }
}
