//! `ecotone resume` and `ecotone fork`.

use std::path::PathBuf;

use anyhow::Result;
use ecotone_contract::WorldInfo;
use ecotone_lab::{Revival, Revived};
use ecotone_recording::{Cast, Origin, Recording};
use ecotone_world::World;
use ecotone_world_server::LiveWorld;

use super::{run, serve::Ports};
use crate::{
    arguments::{Fork, Onward},
    failure::BadInput,
    interrupt::Interrupt,
    output::{Output, grouped},
    setup,
};

pub fn resume(onward: &Onward, output: Output) -> Result<()> {
    setup::threads(onward.from.threads)?;
    let (telemetry, recording) = (setup::telemetry(), Recording::claim(&onward.from.run)?);
    let revival = Revival::of(&recording)?;
    let (info, manifest) = (revival.info(), recording.manifest());
    let (host, stage) = (setup::minds(&onward.scrutiny.reasons).host(&info)?, Stage::set(onward, &info)?);
    let (Revived { world, memories, cast, .. }, recorder) =
        revival.resume(|world| last_tick(onward, world, manifest.plan.last_tick))?;
    let (tick, last_tick) = (world.tick(), recorder.manifest().plan.last_tick);

    tracing::info!("resuming {} at tick {}", onward.from.run.display(), grouped(tick));
    if let Some(ticks) = manifest.ticks.filter(|&ticks| ticks > tick) {
        tracing::warn!("the run had ended at tick {ticks}, but its log has lost all after tick {tick}");
    }
    if last_tick == Some(tick) && onward.ticks.is_none() && onward.seconds.is_none() {
        tracing::warn!("the run has reached its end; give --ticks N for N more");
    }
    let world = LiveWorld::new(world, host).recorded_by(recorder, &cast).reclaiming(memories);
    stage.play(setup::traced(world, telemetry.tracer(), &onward.scrutiny), &cast, last_tick, output)
}

pub fn fork(arguments: &Fork, output: Output) -> Result<()> {
    let Fork { tick, ref onward, .. } = *arguments;
    setup::threads(onward.from.threads)?;
    let (telemetry, recording) = (setup::telemetry(), Recording::open(&onward.from.run)?);
    let changes = changes(arguments)?;
    let Revived { world, memories, cast, .. } = Revived::fork(&recording, tick, &changes, arguments.backend)?;
    let info = world.info();
    let (host, stage) = (setup::minds(&onward.scrutiny.reasons).host(&info)?, Stage::set(onward, &info)?);

    let (mut plan, run_id) = (recording.manifest().plan, recording.manifest().run_id.clone());
    // The end of the run may be damaged, which is one reason to fork it.
    let end_of_run = recording.last_tick().ok().or(plan.last_tick).filter(|&end| end > tick);
    (plan.keep_bytes, plan.last_tick) = (None, last_tick(onward, &world, end_of_run));
    let origin = Origin { run: onward.from.run.to_string_lossy().into(), run_id, tick, changes };
    let folder = match &arguments.out {
        Some(folder) => folder.clone(),
        None => {
            // `.` has no name to add to.
            let has_name = onward.from.run.file_name().is_some();
            let run: PathBuf = if has_name {
                onward.from.run.components().collect()
            } else {
                onward.from.run.canonicalize()?
            };
            let mut stem = run.into_os_string();
            stem.push("-fork");
            setup::numbered_folder(stem.as_ref())?
        }
    };
    let world = LiveWorld::new(world, host).reclaiming(memories).record(&folder, plan, Some(origin))?;
    tracing::info!("forked at tick {} into {}", grouped(tick), folder.display());
    stage.play(setup::traced(world, telemetry.tracer(), &onward.scrutiny), &cast, plan.last_tick, output)
}

/// Each as `KEY=VALUE`.
fn changes(Fork { changes, mind, .. }: &Fork) -> Result<Vec<String>, BadInput> {
    let minds = mind.iter().map(|given| match given.split_once('=') {
        Some((species, mind)) => Ok(format!("species.{}.mind={mind}", species.trim())),
        None => Err(BadInput(format!("--mind {given}: say whose it is to be, as in --mind fox={given}"))),
    });
    minds
        .chain(changes.set.iter().cloned().chain(changes.seed.map(|seed| format!("seed={seed}"))).map(Ok))
        .collect()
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

    fn play(self, world: LiveWorld, cast: &Cast, last_tick: Option<u64>, output: Output) -> Result<()> {
        let interrupt = match self {
            Self::Served(ports) => return ports.recalling(&world)?.serve(world, last_tick, None, output),
            Self::Headless(interrupt) => interrupt,
        };
        let (names, last_tick): (Vec<_>, _) = (
            cast.processes.values().map(|process| &process.name).take(5).collect(),
            last_tick.unwrap_or(world.tick()),
        );
        if !names.is_empty() && last_tick > world.tick() {
            tracing::warn!(
                "the scenario's own minds take over from the agent processes {names:?}; to let processes join, give \
                 --listen and --wait-for"
            );
        }
        run::headless(world, last_tick, &interrupt, output)
    }
}
