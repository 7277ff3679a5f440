//! Where two recorded runs first differ, and how they end.

use ecotone_recording::{OutsideMind, Playback, Recording};
use ecotone_world::{
    World,
    internal::{Difference, difference},
};

use crate::{LabError, audit::check_log_end, explain::choice_at, outside_minds::OutsideMinds};

/// Two runs, side by side.
#[non_exhaustive]
pub struct Comparison {
    /// The first tick that both hold.
    pub first_tick: u64,
    /// Where each ends.
    pub last_ticks: [u64; 2],
    /// For each, the minds that clients brought in place of its scenario's, in the ticks that both hold.
    pub outside_minds: [Vec<OutsideMind>; 2],
    /// Each at the last tick that both hold.
    pub outcomes: [World; 2],
    /// `None` if their worlds are the same at every tick that both hold.
    pub divergence: Option<Divergence>,
}

/// The first tick at which two worlds are not the same.
#[non_exhaustive]
pub struct Divergence {
    /// That tick.
    pub tick: u64,
    /// The first thing that differs.
    pub difference: Difference,
    /// If that is an agent's, its last decision before then in each run, in plain words.
    pub decisions: [Option<String>; 2],
}

/// Compares two runs over the ticks that both hold.
pub fn diff(runs: [&Recording; 2]) -> Result<Comparison, LabError> {
    let [one, other] = runs;
    let first_tick = one.first_tick().max(other.first_tick());
    let last_ticks = [one.last_tick()?, other.last_tick()?];
    for (run, last_tick) in runs.into_iter().zip(last_ticks) {
        check_log_end(run, last_tick, None)?;
    }
    let last_tick = last_ticks[0].min(last_ticks[1]);
    if first_tick > last_tick {
        return Err(LabError::NotFound(format!(
            "the runs have no tick in common: one ends at {last_tick}, and the other starts at {first_tick}"
        )));
    }
    let play_to = |tick| {
        let [one, other] = runs.map(|run| {
            let mut playback = Playback::open(run, tick)?;
            playback.play_to(tick, &mut ()).map(|()| playback)
        });
        Ok::<_, LabError>([one?, other?])
    };
    // Where their checkpoints have the same hash there is nothing to look for.
    let mut from = first_tick;
    for &tick in
        one.checkpoints().iter().filter(|&&tick| tick >= first_tick && other.checkpoint_by(tick) == tick)
    {
        if one.head(tick)?.0 != other.head(tick)?.0 {
            break;
        }
        from = tick;
    }
    let mut playbacks = play_to(from)?;
    let mut divergence = None;
    for tick in from..=last_tick {
        playbacks.iter_mut().try_for_each(|playback| playback.play_to(tick, &mut ()))?;
        let worlds = playbacks.each_ref().map(Playback::world);
        if worlds[0].state_hash()? != worlds[1].state_hash()?
            && let Some(difference) = difference(worlds[0], worlds[1])?
        {
            let subject = difference.agent.filter(|_| tick > first_tick);
            let decision = |run| subject.map_or(Ok(None), |(agent, _)| choice_at(run, agent, tick - 1));
            divergence = Some(Divergence { tick, decisions: [decision(one)?, decision(other)?], difference });
            break;
        }
    }
    drop(playbacks);
    let outcomes = play_to(last_tick)?.map(Playback::into_world);
    let outside_minds = [0, 1].map(|side| {
        OutsideMinds::read(runs[side], outcomes[side].info(), first_tick, last_tick).since(first_tick)
    });
    Ok(Comparison { first_tick, last_ticks, outside_minds, outcomes, divergence })
}
