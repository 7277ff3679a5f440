//! Starting an action, or refusing it.

use ecotone_contract::{Action, ActionKind, AgentId, Flags, Status, Vector};

use super::{ActingAnimal, Progress, origin_of};
use crate::{
    ecology::{AnimalRef, Phase, SharedState, Species, Task, animal::AnimalMut},
    kernel::DecisionSchedule,
    land::{route::Corners, terrain::Tile},
    limits::is_moderate,
};

/// Returns whether the action started. If it did not, its refusal is reported and the animal is as it was.
#[inline]
pub(in crate::ecology) fn start(
    state: &SharedState,
    species: &Species,
    animal: &mut AnimalMut,
    schedule: &mut DecisionSchedule,
    action: Action,
    too_late: bool,
) -> bool {
    let replaced = animal.borrowed().doing();
    let started = if too_late { Err(Status::TooLate) } else { try_to_start(state, species, animal, action) };
    if let Err(status) = started {
        schedule.report(action.id, action.kind, status);
        return false;
    }
    if let Some(kind) = replaced {
        schedule.report_current(kind, Status::Replaced);
    }
    schedule.action_id = action.id;
    true
}

fn try_to_start(
    state: &SharedState,
    species: &Species,
    animal: &mut AnimalMut,
    action: Action,
) -> Result<(), Status> {
    let mut task = check(state, species, animal.borrowed(), action)?;
    if species.is_boid() {
        *animal.task = Some(task);
        return Ok(());
    }
    let is_in_that_burrow = animal.body.is(Flags::HIDDEN)
        && task.kind == ActionKind::Hide
        && Tile::under(task.point) == Tile::under(animal.motion.leg.end);
    if is_in_that_burrow {
        return Ok(());
    }
    // On copies, since the first step may still refuse it.
    let mut body = *animal.body;
    let mut motion = *animal.motion;
    body.flags.set(Flags::HIDDEN, false);
    let mut acting = ActingAnimal::new(state, species, &mut body, &mut motion);
    *animal.review = match acting.proceed(&mut task) {
        Progress::Until(tick) => tick,
        // It is already there. Actions end, and bids are made, only in the step.
        Progress::Ended(Status::Done) | Progress::Bids(_) => {
            acting.halt();
            state.clock.tick + 1
        }
        Progress::Ended(status) => return Err(status),
    };
    *animal.body = body;
    *animal.motion = motion;
    *animal.task = Some(task);
    Ok(())
}

/// The checks that are made only once, before an action starts.
#[inline]
fn check(state: &SharedState, species: &Species, animal: AnimalRef, action: Action) -> Result<Task, Status> {
    let Action { kind, point, target, .. } = action;
    if kind == ActionKind::Unknown || !point.is_finite() {
        return Err(Status::Invalid);
    }
    if !species.actions.contains(&kind) {
        return Err(Status::Illegal);
    }
    if animal
        .task
        .as_ref()
        .is_some_and(|task| task.kind == ActionKind::Hunt && task.phase != Phase::Approaching)
    {
        return Err(Status::Busy);
    }
    // Adding zero turns -0 into 0, as the wire does, so that a remote action is stored as a local one is.
    let mut point = point - origin_of(kind, state.terrain.origin) + Vector::ZERO;
    let mut target_hint = 0;
    match kind {
        ActionKind::Walk => point = point.flat().direction().ok_or(Status::Invalid)?,
        ActionKind::Fly | ActionKind::Steer if !is_moderate(point) => return Err(Status::Invalid),
        ActionKind::Drink if !state.terrain.is_drinking_spot(Tile::under(point)) => {
            return Err(Status::NoWater);
        }
        ActionKind::Hide if !state.terrain.burrows.contains(Tile::under(point)) => return Err(Status::Gone),
        ActionKind::Hunt => check_hunt(state, species, animal, target, &mut target_hint)?,
        _ => {}
    }
    Ok(Task { kind, point, target, phase: Phase::Approaching, corners: Corners::default(), target_hint })
}

fn check_hunt(
    state: &SharedState,
    species: &Species,
    animal: AnimalRef,
    target: AgentId,
    hint: &mut u32,
) -> Result<(), Status> {
    if animal.body.strain > 0.0 && animal.doing() != Some(ActionKind::Hunt) {
        return Err(Status::Exhausted);
    }
    let tick = state.clock.tick;
    let here = animal.motion.leg.at(tick);
    let mut is_within =
        |kind: usize, reach| state.neighbours[kind].find(target, hint, here, reach, tick).is_some();
    // The margin is for prey that has moved while a distant mind made its decision.
    if species.prey_links.iter().any(|link| is_within(link.species, species.detection(animal.body) + 1.0)) {
        return Ok(());
    }
    for other in state.species.iter().filter(|other| !other.is_boid()) {
        let is_prey = species.prey_links.iter().any(|link| link.species == other.id);
        if !is_prey && is_within(other.id, species.vision(animal.body)) {
            return Err(Status::Illegal);
        }
    }
    Err(Status::Gone)
}
