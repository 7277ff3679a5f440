//! Brings a recorded world back, with what its minds remembered, to go on as it was or otherwise.

use ecotone_agent_runtime::Minds;
use ecotone_contract::WorldInfo;
use ecotone_flock::Backend;
use ecotone_recording::{Cast, Memory, Playback, Recorder, Recording, Verified};
use ecotone_world::World;

use crate::{LabError, replay::check_whole, understudies::Understudies};

/// A world that is ready to go on.
#[non_exhaustive]
#[doc(hidden)]
pub struct Revived {
    /// Its agents still belong to the clients of the recording.
    pub world: World,
    /// What was remembered of them, wherever the mind was one that Ecotone knows.
    pub memories: Vec<Memory>,
    /// Who was taking part.
    pub cast: Cast,
}

/// A run that has been checked, and can be resumed. Nothing has been written yet.
#[doc(hidden)]
pub struct Revival<'a> {
    playback: Playback<'a>,
    understudies: Understudies,
}

fn silent_minds() -> Minds {
    Minds::built_in().overheard(|_, _| ())
}

impl<'a> Revival<'a> {
    /// Checks every file of a recording that was [claimed](Recording::claim).
    pub fn of(recording: &'a Recording) -> Result<Self, LabError> {
        let Verified { last_tick, torn_tail, .. } = recording.verify()?;
        if torn_tail.is_none() {
            check_whole(recording, last_tick, None)?;
        }
        let (playback, understudies) = Understudies::start(recording, u64::MAX, silent_minds(), None)?;
        playback.check_able()?;
        torn_tail.inspect(|tail| tracing::warn!("{tail}, which is dropped"));
        Ok(Self { playback, understudies })
    }

    /// The facts that hold for the whole run.
    pub fn info(&self) -> WorldInfo {
        self.playback.world().info()
    }

    /// Plays it to its end, and goes on recording it. `last_tick` is shown the world there.
    pub fn resume(
        mut self,
        last_tick: impl FnOnce(&World) -> Option<u64>,
    ) -> Result<(Revived, Recorder), LabError> {
        let (recorder, world, cast) = Recorder::resume(self.playback, &mut self.understudies, last_tick)?;
        Ok((Revived { world, memories: self.understudies.memories(), cast }, recorder))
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
        let world = playback.world().branch(changes, backend.unwrap_or(playback.world().backend()))?;
        Ok(Self { world, memories: understudies.memories(), cast: playback.cast().clone() })
    }
}
