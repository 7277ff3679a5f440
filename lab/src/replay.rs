//! Checks a whole recording by simulating it again.

use std::path::Path;

use ecotone_recording::{Playback, Recording, RecordingError, TornTail, Verified};
use ecotone_world::StateHash;

use crate::LabError;

/// A recording that has given the same history again.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Replayed {
    /// Where it starts.
    pub first_tick: u64,
    /// Where it ends.
    pub last_tick: u64,
    /// That of the last state.
    pub state_hash: StateHash,
    /// How many recorded hashes were matched.
    pub hashes_checked: u64,
}

/// Simulates a run from its first checkpoint with no minds, and fails unless it does all that was recorded.
/// `progress` is given the ticks done and the ticks in all.
pub fn replay(folder: &Path, mut progress: impl FnMut(u64, u64)) -> Result<Replayed, LabError> {
    let recording = Recording::open(folder)?;
    let (manifest, first_tick) = (recording.manifest(), recording.first_tick());
    let mut playback = Playback::open(&recording, first_tick)?;
    playback.check_able()?;
    let Verified { last_tick, torn_tail, .. } = recording.verify()?;
    check_whole(&recording, last_tick, torn_tail.as_ref())?;
    torn_tail.inspect(|tail| tracing::warn!("{tail}, which is left out"));
    while playback.play_page(&mut ())?.is_some() {
        progress(playback.world().tick() - first_tick, last_tick - first_tick);
    }
    let (last_tick, state_hash) = (playback.world().tick(), playback.world().state_hash()?);
    if let Some(recorded) =
        manifest.state_hash.as_ref().filter(|&recorded| *recorded != state_hash.to_string())
    {
        let sign = format!("its state hash is {state_hash}, and run.json has {recorded}");
        return Err(RecordingError::Diverged { folder: folder.into(), tick: last_tick, sign }.into());
    }
    Ok(Replayed { first_tick, last_tick, state_hash, hashes_checked: playback.hashes_checked() })
}

/// Fails if a run that ended cleanly has lost the end of its log since. That leads to `last_tick`.
pub(crate) fn check_whole(
    recording: &Recording,
    last_tick: u64,
    torn_tail: Option<&TornTail>,
) -> Result<(), LabError> {
    let Some(ticks) = recording.manifest().ticks else { return Ok(()) };
    if ticks == last_tick && torn_tail.is_none() {
        return Ok(());
    }
    let tail = torn_tail.map(|tail| format!(", and {tail}")).unwrap_or_default();
    let problem =
        format!("the run ended cleanly at tick {ticks}, but its log leads to tick {last_tick}{tail}");
    Err(LabError::reading(recording.folder(), problem))
}
