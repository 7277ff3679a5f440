//! From flags to a world that is ready to run.

use std::{
    fs, io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use ecotone_agent_runtime::Minds;
use ecotone_contract::AgentId;
use ecotone_flock::Backend;
use ecotone_recording::{Plan, internal::disposable};
use ecotone_telemetry::{Telemetry, Tracer};
use ecotone_world::{Scenario, World};
use ecotone_world_server::LiveWorld;

use crate::arguments::{Changes, Keeping, Reasons, Scrutiny, Simulation, Timing};

const MAX_FOLDER_NAME: usize = 40;

pub fn scenario(name_or_path: &str, changes: &Changes) -> Result<Scenario> {
    let scenario = Scenario::load(name_or_path, &changes.set)?;
    scenario.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(match changes.seed {
        Some(seed) => scenario.with_seed(seed),
        None => scenario,
    })
}

/// Sizes the pool that all passes run on, and returns its size.
pub fn threads(threads: Option<NonZeroUsize>) -> Result<usize> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, Into::into)).build_global()?;
    Ok(rayon::current_num_threads())
}

/// Runs `work` on a thread of the pool, where starting a parallel pass wakes one thread fewer.
pub fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

pub fn minds(reasons: &Reasons) -> Minds {
    Minds::built_in().explaining(reasons.why.iter().copied().map(AgentId))
}

/// It must outlive the world that it traces.
pub fn telemetry() -> Telemetry {
    Telemetry::from_env("ecotone-world")
}

pub fn traced(world: LiveWorld, tracer: Tracer, scrutiny: &Scrutiny) -> LiveWorld {
    if !scrutiny.trace_agents.is_empty() && !tracer.is_on() {
        tracing::warn!("--trace-agents does nothing, since OTEL_EXPORTER_OTLP_ENDPOINT names no collector");
    }
    world.traced(tracer, scrutiny.trace_agents.iter().copied().map(AgentId))
}

/// The world that the flags describe, with its own minds.
pub fn world(simulation: &Simulation, telemetry: &Telemetry) -> Result<LiveWorld> {
    let (scenario, backend) =
        (scenario(&simulation.scenario, &simulation.changes)?, simulation.machine.backend);
    threads(simulation.machine.threads)?;
    let world = live(&scenario, backend, &minds(&simulation.scrutiny.reasons))?;
    Ok(traced(world, telemetry.tracer(), &simulation.scrutiny))
}

/// Builds a world, its minds and its models, since some mistakes show only then.
pub fn live(scenario: &Scenario, backend: Backend, minds: &Minds) -> Result<LiveWorld> {
    let world = World::new(scenario, backend)?;
    let host = minds.host(&world.info())?;
    Ok(LiveWorld::new(world, host).load_models()?)
}

pub fn last_tick(simulation: &Simulation, world: &World) -> Option<u64> {
    simulation.ticks.or(simulation.seconds.map(|seconds| world.info().ticks_in(seconds)))
}

/// The last thing that can refuse a run. Starts its recording, and says what computes its flock.
pub fn begin(
    world: LiveWorld,
    simulation: &Simulation,
    serving: Option<(&Keeping, &Timing)>,
    last_tick: Option<u64>,
) -> Result<LiveWorld> {
    let world = recorded(world, simulation, serving, last_tick)?;
    if let Some(reason) = world.fallback_reason() {
        tracing::info!("the flock runs on the CPU: {reason}");
    } else if let Some(adapter) = world.adapter().filter(|adapter| adapter != "cpu") {
        tracing::info!("the flock runs on the GPU adapter {adapter}");
    }
    Ok(world)
}

/// Builds the worlds that an operator asks a server for. Each is recorded as the first was, and beside it.
pub fn renewal(
    simulation: &Simulation,
    (keeping, timing): (&Keeping, &Timing),
    telemetry: &Telemetry,
) -> impl Fn(&Scenario) -> Result<LiveWorld, String> + Send + Sync + use<> {
    let (first, tracer) = (simulation.clone(), telemetry.tracer());
    let (keeping, timing) = (keeping.clone(), timing.clone());
    let build = move |scenario: &Scenario| {
        let world = live(scenario, first.machine.backend, &minds(&first.scrutiny.reasons))?;
        let world = traced(world, tracer.clone(), &first.scrutiny);
        let out = first.out.as_ref().map(|out| numbered_folder(&out.canonicalize()?)).transpose()?;
        let last_tick = last_tick(&first, &world);
        begin(world, &Simulation { out, ..first.clone() }, Some((&keeping, &timing)), last_tick)
    };
    move |scenario| build(scenario).map_err(|error| error.to_string())
}

/// Records into `--out`. Without that a server records into a disposable folder of its own choice.
fn recorded(
    world: LiveWorld,
    simulation: &Simulation,
    serving: Option<(&Keeping, &Timing)>,
    last_tick: Option<u64>,
) -> Result<LiveWorld> {
    let mut plan = Plan::default();
    (plan.sample_seconds, plan.checkpoint_seconds) =
        (simulation.sample_seconds, simulation.checkpoint_seconds);
    plan.last_tick = last_tick;
    plan.timeouts = serving.map(|(_, timing)| timing.timeouts()).unwrap_or_default();
    if let Some(folder) = &simulation.out {
        return Ok(world.record(folder, plan, None)?);
    }
    let Some((Keeping { runs, keep_mb, no_record: false }, _)) = serving else {
        return Ok(world);
    };
    let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '-' };
    let name: String = world.scenario().name().chars().map(plain).take(MAX_FOLDER_NAME).collect();
    let name = if name.is_empty() { "run" } else { &name };
    for folder in disposable::prune(runs) {
        tracing::info!("deleted the disposable run {}", folder.display());
    }
    let folder = match numbered_folder(&runs.join(name)) {
        Ok(folder) => folder,
        Err(error) => {
            tracing::warn!("{error}, so the run is not recorded; --runs names another place");
            return Ok(world);
        }
    };
    let keep_bytes = keep_mb * 1_000_000;
    plan.keep_bytes = Some(keep_bytes);
    let world = world.record(&folder, plan, None).inspect_err(|_| _ = fs::remove_dir(&folder))?;
    disposable::mark(&folder, keep_bytes)?;
    tracing::info!(
        "recording into {}, which keeps the last {keep_mb} MB of its log. It is disposable, and will be deleted once \
         newer runs take as much; to keep it, rename it, or record with --out",
        folder.display()
    );
    Ok(world)
}

/// Makes `STEM-N`, with N above that of any that exists. So a number is not used again when its run is deleted.
pub fn numbered_folder(stem: &Path) -> Result<PathBuf> {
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
        match fs::create_dir_all(parent).map(|()| fs::create_dir(&folder)) {
            Ok(Ok(())) => return Ok(folder.into()),
            Ok(Err(error)) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Ok(Err(error)) | Err(error) => return Err(anyhow!("cannot make {}: {error}", folder.display())),
        }
    }
}

/// Where a world is recorded, for a person or a script.
pub fn run_folder(world: &LiveWorld) -> Option<String> {
    world.recorder().map(|recorder| recorder.folder().to_string_lossy().into())
}
