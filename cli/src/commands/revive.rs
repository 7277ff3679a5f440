//! `ecotone resume` and `ecotone fork`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use ecotone_contract::WorldInfo;
use ecotone_lab::{Conditions, Revival, Revived};
use ecotone_recording::{Deadline, Manifest, Origin, OutsideMind, Recording, Timeouts, internal::disposable};
use ecotone_world::World;
use ecotone_world_server::LiveWorld;

use super::{asl, run, serve::Ports};
use crate::{
    arguments::{Fork, Onward, Resume},
    failure::BadInput,
    interrupt::Interrupt,
    output::{Output, grouped},
    setup,
};

pub fn resume(Resume { onward, keep_mb }: &Resume, output: Output) -> Result<()> {
    setup::threads(onward.from.threads)?;
    let (telemetry, recording) = (setup::telemetry(), Recording::claim(&onward.from.run)?);
    let revival = Revival::of(&recording)?;
    let info = revival.info();
    let named = scenario_minds(onward, &info)?;
    let host = setup::minds(&onward.scrutiny.reasons).host(&info)?;
    let stage = Stage::set(onward, &info)?;
    let timeouts = onward.serving.timing.timeouts().or(revival.conditions.timeouts);
    let outside_minds = revival.conditions.outside_minds.clone();
    let losses = revival.losses.clone();
    let (Revived { world, memories, clients, .. }, recorder) =
        revival.resume(|world, manifest| -> Result<()> {
            manifest.plan.last_tick = last_tick(onward, world, manifest.plan.last_tick);
            // Under the budget that the run had, going on would delete what it recorded.
            manifest.plan.keep_bytes = keep_mb.map(|megabytes| megabytes * 1_000_000);
            manifest.plan.timeouts = timeouts;
            manifest.outside_minds =
                minds_to_await(onward, world, outside_minds, &named, manifest.plan.last_tick)?;
            Ok(())
        })?;
    let Manifest { plan, outside_minds, .. } = recorder.manifest().clone();

    tracing::info!("resuming {} at tick {}", onward.from.run.display(), grouped(world.tick()));
    if plan.last_tick == Some(world.tick()) && onward.ticks.is_none() && onward.seconds.is_none() {
        tracing::warn!("the run has reached its end; give --ticks N for N more");
    }
    let world = LiveWorld::new(world, host).recorded_by(recorder, &clients).having_lost(losses);
    let world = world.awaiting(outside_minds).reclaiming(memories);
    stage.play(setup::traced(world, telemetry.tracer(), &onward.scrutiny), timeouts, plan.last_tick, output)
}

pub fn fork(arguments: &Fork, output: Output) -> Result<()> {
    let Fork { tick, ref onward, .. } = *arguments;
    setup::threads(onward.from.threads)?;
    let (telemetry, recording) = (setup::telemetry(), Recording::open(&onward.from.run)?);
    let mut changes = changes(arguments)?;
    let named: Vec<_> = changes.iter().filter_map(|change| species_whose_mind(change)).collect();
    // To name a mind's file in the recording is to keep that mind. It is not to be found from the current folder.
    let scenario = recording.scenario()?;
    for (id, species) in (0..).zip(&recording.manifest().species) {
        if let Some(mind) = scenario.mind_of(id).filter(|mind| asl::is_source(mind)) {
            changes.retain(|change| *change != format!("species.{}.mind={mind}", species.name));
        }
    }
    let Revived { world, memories, recorded, .. } =
        Revived::fork(&recording, tick, &changes, arguments.backend)?;
    let info = world.info();
    let host = setup::minds(&onward.scrutiny.reasons).host(&info)?;
    let stage = Stage::set(onward, &info)?;

    let manifest = recording.manifest();
    // The end of the log may be damaged or missing, which is one reason to fork a run.
    let end_of_run = manifest.ticks.or_else(|| recording.last_tick().ok()).or(manifest.plan.last_tick);
    let mut plan = manifest.plan;
    plan.keep_bytes = None;
    plan.last_tick = last_tick(onward, &world, end_of_run.filter(|&end| end > tick));
    let conditions = Conditions::for_fork(&recording, recorded, tick, plan.last_tick);
    plan.timeouts = onward.serving.timing.timeouts().or(conditions.timeouts);
    let outside_minds = minds_to_await(onward, &world, conditions.outside_minds, &named, plan.last_tick)?;

    let origin = Origin {
        run: onward.from.run.to_string_lossy().into(),
        run_id: manifest.run_id.clone(),
        tick,
        changes,
    };
    let folder = arguments.out.clone().map_or_else(|| fork_folder(&onward.from.run), Ok)?;
    let world = LiveWorld::new(world, host).awaiting(outside_minds).reclaiming(memories);
    let world = world.record(&folder, plan, Some(origin)).inspect_err(|_| {
        if arguments.out.is_none() {
            _ = fs::remove_dir(&folder);
        }
    })?;
    // Whoever forks a run will want to compare the two. One that is read-only cannot be deleted either.
    _ = disposable::keep(&onward.from.run);
    tracing::info!("forked at tick {} into {}", grouped(tick), folder.display());
    stage.play(
        setup::traced(world, telemetry.tracer(), &onward.scrutiny),
        plan.timeouts,
        plan.last_tick,
        output,
    )
}

fn fork_folder(run: &Path) -> Result<PathBuf> {
    // `.` has no name to add to.
    let run: PathBuf =
        if run.file_name().is_some() { run.components().collect() } else { run.canonicalize()? };
    let mut stem = run.into_os_string();
    stem.push("-fork");
    setup::numbered_folder(stem.as_ref())
}

/// Each as `KEY=VALUE`.
fn changes(Fork { changes, onward, .. }: &Fork) -> Result<Vec<String>, BadInput> {
    let mut all = Vec::new();
    for given in &onward.mind {
        let (species, mind) = split_mind(given)?;
        all.push(format!("species.{species}.mind={mind}"));
    }
    all.extend(changes.set.iter().cloned());
    all.extend(changes.seed.map(|seed| format!("seed={seed}")));
    Ok(all)
}

fn split_mind(given: &str) -> Result<(&str, &str), BadInput> {
    match given.split_once('=') {
        Some((species, mind)) => Ok((species.trim(), mind)),
        None => Err(BadInput(format!("--mind {given}: say whose it is to be, as in --mind fox={given}"))),
    }
}

fn species_whose_mind(change: &str) -> Option<String> {
    let key = change.split('=').next()?.trim();
    Some(key.strip_prefix("species.")?.strip_suffix(".mind")?.into())
}

/// The species that `--mind` gives to the scenario's minds. A resume keeps its scenario, and so can take no others.
fn scenario_minds(onward: &Onward, world: &WorldInfo) -> Result<Vec<String>, BadInput> {
    let mut named = Vec::new();
    for given in &onward.mind {
        let (name, mind) = split_mind(given)?;
        let Some(species) = world.species.iter().find(|species| species.name == name) else {
            return Err(BadInput(format!("--mind {given}: the run has no species `{name}`")));
        };
        if species.mind != mind.trim() {
            return Err(BadInput(format!(
                "--mind {given}: a resumed run keeps its scenario, in which the mind of `{name}` is `{}`. `ecotone \
                 fork` can give it another",
                species.mind
            )));
        }
        named.push(name.into());
    }
    Ok(named)
}

/// Those of the run's outside `minds` that still have agents, and that have not been `named` a replacement. With no port
/// for them to come back to, the run cannot go on.
fn minds_to_await(
    onward: &Onward,
    world: &World,
    mut minds: Vec<OutsideMind>,
    named: &[String],
    last_tick: Option<u64>,
) -> Result<Vec<OutsideMind>, BadInput> {
    let (info, living) = (world.info(), world.census().animals);
    let species_of = |mind: &OutsideMind| info.species.iter().find(|species| species.name == mind.species);
    let is_alive =
        |mind: &OutsideMind| species_of(mind).is_some_and(|species| living[usize::from(species.id)] > 0);
    minds.retain(|mind| is_alive(mind) && !named.contains(&mind.species));
    if onward.serving.wait_for > 0 {
        minds.iter_mut().for_each(|mind| mind.processes = 1);
    }
    let drivers: Vec<_> =
        minds.iter().map(|mind| format!("`{}` was driven by {:?}", mind.species, mind.name)).collect();
    let replacement = |mind| Some(format!("--mind {}={}", species_of(mind)?.name, species_of(mind)?.mind));
    let replacements: Vec<_> = minds.iter().filter_map(replacement).collect();
    let (drivers, replacements) = (drivers.join(" and "), replacements.join(" "));
    if minds.is_empty() || last_tick == Some(world.tick()) {
        return Ok(minds);
    }
    if onward.listen.is_none() {
        return Err(BadInput(format!(
            "in this run {drivers}, from an agent process. To go on with that mind, give --listen ADDR and start it \
             again. To go on with the scenario's in its place, give {replacements}"
        )));
    }
    let processes = minds.iter().map(|mind| mind.processes).max().unwrap_or(1);
    tracing::warn!(
        "in this run {drivers}, so the first tick waits for agent processes ({processes}) with a mind of their own. To \
         go on without, give {replacements}"
    );
    Ok(minds)
}

/// `planned` counts if the flags say nothing. Only a world that is served can go on for ever.
fn last_tick(onward: &Onward, world: &World, planned: Option<u64>) -> Option<u64> {
    let after = |ticks| world.tick().saturating_add(ticks);
    let in_seconds = |seconds| after(world.info().ticks_in(seconds));
    let asked = onward.ticks.map(after).or(onward.seconds.map(in_seconds));
    let planned = planned.map(|planned| planned.max(world.tick()));
    asked.or(planned).or_else(|| onward.listen.is_none().then(|| in_seconds(run::DEFAULT_SECONDS)))
}

/// Where a world goes on.
enum Stage<'a> {
    Served(Box<Ports<'a>>),
    Headless(Interrupt),
}

impl<'a> Stage<'a> {
    fn set(onward: &'a Onward, world: &WorldInfo) -> Result<Self> {
        Ok(match onward.listen {
            Some(listen) => Self::Served(Ports::bind(listen, &onward.serving, world)?.into()),
            None => Self::Headless(Interrupt::catch()?),
        })
    }

    fn play(
        self,
        mut world: LiveWorld,
        timeouts: Timeouts,
        last_tick: Option<u64>,
        output: Output,
    ) -> Result<()> {
        match self {
            Self::Served(ports) => {
                if timeouts.deadline == Some(Deadline::None) {
                    tracing::info!("the run has no deadline");
                }
                if last_tick == Some(world.tick()) {
                    world = world.awaiting(Vec::new());
                }
                ports.recalling(&world)?.serve(world, timeouts, last_tick, None, output)
            }
            Self::Headless(interrupt) => {
                let last_tick = last_tick.unwrap_or(world.tick());
                run::headless(world, last_tick, &interrupt, output)
            }
        }
    }
}
