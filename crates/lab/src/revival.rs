//! Brings a recorded world back, with what its minds remembered, to go on as it was or otherwise.

use ecotone_agent_runtime::Minds;
use ecotone_contract::WorldInfo;
use ecotone_flock::Backend;
use ecotone_recording::{
    Deadline, Manifest, OutsideMind, Playback, Recording, RecordingError, Timeouts, Verified,
    internal::{ClientTable, Losses, Memory, Recorder},
};
use ecotone_world::World;

use crate::{
    LabError,
    audit::{Audit, check_log_end},
    outside_minds::OutsideMinds,
    understudies::Understudies,
};

/// A world that is ready to go on.
#[non_exhaustive]
#[doc(hidden)]
pub struct Revived {
    /// Its agents still belong to the clients of the recording.
    pub world: World,
    /// What was remembered of them, wherever the mind was one that Ecotone knows.
    pub memories: Vec<Memory>,
    /// Who was taking part.
    pub clients: ClientTable,
    /// The world as it was recorded, whatever a fork has changed.
    pub recorded: WorldInfo,
}

/// What a run's history rests on besides its scenario, and what a run that goes on from it therefore needs too.
#[non_exhaustive]
#[doc(hidden)]
pub struct Conditions {
    /// The minds that clients brought in place of the scenario's.
    pub outside_minds: Vec<OutsideMind>,
    /// Those that were stated.
    pub timeouts: Timeouts,
}

impl Conditions {
    /// For a fork at `tick` that is to go on to `last_tick`.
    pub fn for_fork(recording: &Recording, world: WorldInfo, tick: u64, last_tick: Option<u64>) -> Self {
        if recording.last_tick().is_ok_and(|end| end == tick) {
            return Self::at_end(recording, &OutsideMinds::read(recording, world, 0, tick));
        }
        let minds = OutsideMinds::read(recording, world, tick, last_tick.unwrap_or(u64::MAX));
        Self { outside_minds: minds.since(tick), timeouts: timeouts(recording, &minds) }
    }

    fn at_end(recording: &Recording, minds: &OutsideMinds) -> Self {
        Self {
            outside_minds: minds.at_end(&recording.manifest().outside_minds),
            timeouts: timeouts(recording, minds),
        }
    }
}

/// Ecotone 0.1 noted `--deadline none` only in its log.
fn timeouts(recording: &Recording, minds: &OutsideMinds) -> Timeouts {
    let mut timeouts = recording.manifest().plan.timeouts;
    if minds.had_no_deadline {
        timeouts.deadline.get_or_insert(Deadline::None);
    }
    timeouts
}

/// A run that has been checked, and can be resumed. Nothing has been written yet.
#[doc(hidden)]
pub struct Revival<'a> {
    playback: Playback<'a>,
    understudies: Understudies,
    /// As the run ended.
    pub conditions: Conditions,
    /// For each species, so far.
    pub losses: Vec<Losses>,
}

fn silent_minds() -> Minds {
    Minds::built_in().overheard(|_, _| ())
}

impl<'a> Revival<'a> {
    /// Checks every file of a recording that was [claimed](Recording::claim).
    pub fn of(recording: &'a Recording) -> Result<Self, LabError> {
        // Damage to the last segment is best told by the check of all, which comes next.
        let started = Understudies::start(recording, u64::MAX, silent_minds(), None);
        let info = started.as_ref().map(|(playback, _)| playback.world().info()).unwrap_or_default();
        let mut minds = OutsideMinds::new(info.clone());
        let Verified { last_tick, torn_tail, .. } = recording.verify_showing(|page| minds.note(page))?;
        check_log_end(recording, last_tick, torn_tail.as_ref())?;
        let (playback, understudies) = started?;
        playback.check_able()?;
        let audit = Audit::of(recording)?;
        audit.check_no_segment_is_missing(last_tick)?;
        audit.check_measures(&info)?;
        let losses = audit.losses(last_tick)?;
        torn_tail.inspect(|tail| tracing::warn!("{tail}, which is dropped"));
        Ok(Self { playback, understudies, conditions: Conditions::at_end(recording, &minds), losses })
    }

    /// The facts that hold for the whole run.
    pub fn info(&self) -> WorldInfo {
        self.playback.world().info()
    }

    /// Plays it to its end, and goes on recording it. `prepare` is as for [`Recorder::resume`].
    pub fn resume<E: From<RecordingError>>(
        mut self,
        prepare: impl FnOnce(&World, &mut Manifest) -> Result<(), E>,
    ) -> Result<(Revived, Recorder), E> {
        let (recorder, world, clients) = Recorder::resume(self.playback, &mut self.understudies, prepare)?;
        Ok((
            Revived { recorded: world.info(), world, memories: self.understudies.memories(), clients },
            recorder,
        ))
    }
}

impl Revived {
    /// The world of a recording at `tick`, under `changes` from there on. It keeps its backend unless given one.
    pub fn fork(
        recording: &Recording,
        tick: u64,
        changes: &[String],
        backend: Option<Backend>,
    ) -> Result<Self, LabError> {
        let (mut playback, mut understudies) = Understudies::start(recording, tick, silent_minds(), None)?;
        playback.play_to(tick, &mut understudies)?;
        if playback.world().tick() != tick {
            LabError::check_tick(recording, tick)?;
        }
        let world = ecotone_world::internal::branch(
            playback.world(),
            changes,
            backend.unwrap_or(playback.world().backend()),
        )?;
        Ok(Self {
            world,
            memories: understudies.memories(),
            clients: playback.clients().clone(),
            recorded: playback.world().info(),
        })
    }
}
