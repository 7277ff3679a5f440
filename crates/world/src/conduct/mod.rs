//! Carries out actions. Each function here changes one animal and only reads the rest of the world; whatever
//! two animals could both want becomes a [`Bid`].

mod air;
mod ground;
mod tasks;

use ecotone_contract::{Action, ActionKind, Decision, Flags, Status, Vector};

use crate::{
    animal::{Animal, Gait, Phase, Task},
    clock::{Clock, NEVER},
    herd::Agent,
    limits::is_moderate,
    route::Corners,
    species::Species,
    terrain::Tile,
    world::Stage,
};

const LONGEST_SLEEP_SECONDS: f32 = 60.0;

/// Where an animal is stored, until the next compaction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub species: usize,
    pub index: usize,
}

/// A claim on something that others may claim in the same tick.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bid {
    Plant(Tile),
    Burrow(Tile),
    Pounce { prey: Place, odds: f32 },
    Mate(Place),
}

/// How a task stands.
enum Progress {
    /// It needs nothing until this tick.
    Until(u32),
    Ended(Status),
    Bids(Bid),
}

/// One animal, acting.
struct Actor<'a> {
    stage: &'a Stage,
    species: &'a Species,
    animal: &'a mut Animal,
    clock: Clock,
    here: Vector,
}

impl<'a> Actor<'a> {
    #[inline]
    fn new(stage: &'a Stage, species: &'a Species, animal: &'a mut Animal) -> Self {
        let clock = stage.clock;
        if animal.gait == Gait::Gliding && clock.tick >= animal.leg.arrives {
            animal.set_gait(Gait::Walking);
        }
        Self { stage, species, clock, here: animal.leg.at(clock.tick), animal }
    }

    #[inline]
    fn is_airborne(&self) -> bool {
        self.animal.is(Flags::AIRBORNE)
    }

    /// Stops going anywhere in particular, and returns the tick of the next review.
    fn halt(&mut self) -> u32 {
        if self.is_airborne() { self.flock(None) } else { self.stand(NEVER) }
    }
}

/// Takes a mind's answer to its percept. Returns whether the animal changed.
pub(crate) fn adopt(
    stage: &Stage,
    species: &Species,
    agent: &mut Agent,
    decision: &Decision,
    too_late: bool,
) -> bool {
    let Agent { animal, attention, .. } = agent;
    let asked = decision.wake_after_seconds;
    attention.awaiting = false;
    attention.wake_by(stage.clock.after(if asked > 0.0 { asked.min(LONGEST_SLEEP_SECONDS) } else { 1.0 }));
    let Some(action) = decision.action else { return false };
    let begun = if too_late { Err(Status::TooLate) } else { begin(stage, species, animal, action) };
    match begun {
        Ok(replaced) => {
            if let Some(kind) = replaced {
                attention.report(attention.action_id, kind, Status::Replaced);
            }
            attention.action_id = action.id;
        }
        Err(status) => attention.report(action.id, action.kind, status),
    }
    begun.is_ok()
}

/// Starts `action` and returns the kind that it replaced, or refuses it and leaves the animal as it was.
fn begin(
    stage: &Stage,
    species: &Species,
    animal: &mut Animal,
    action: Action,
) -> Result<Option<ActionKind>, Status> {
    let mut task = admit(stage, species, animal, action)?;
    let replaced = animal.doing();
    if species.is_boid() {
        animal.task = Some(task);
        return Ok(replaced);
    }
    if animal.is(Flags::HIDDEN)
        && task.kind == ActionKind::Hide
        && Tile::under(task.point) == Tile::under(animal.leg.end)
    {
        return Ok(replaced);
    }
    let mut trial = *animal;
    trial.flags.set(Flags::HIDDEN, false);
    let mut actor = Actor::new(stage, species, &mut trial);
    trial.review = match actor.proceed(&mut task) {
        Progress::Until(tick) => tick,
        // It is already there. Actions end, and bids are made, only in the step.
        Progress::Ended(Status::Done) | Progress::Bids(_) => {
            actor.halt();
            stage.clock.tick + 1
        }
        Progress::Ended(status) => return Err(status),
    };
    trial.task = Some(task);
    *animal = trial;
    Ok(replaced)
}

/// What the point of such an action is reckoned from: the terrain's `origin` if it is a place, and not a direction.
#[inline]
pub(crate) fn origin_of(kind: ActionKind, origin: Vector) -> Vector {
    use ActionKind::*;
    if matches!(kind, GoTo | Graze | Drink | Flee | Hide | Fly) { origin } else { Vector::ZERO }
}

/// The checks that are made only once, before an action starts.
fn admit(stage: &Stage, species: &Species, animal: &Animal, action: Action) -> Result<Task, Status> {
    let Action { kind, point, target, .. } = action;
    if kind == ActionKind::Unknown || !point.is_finite() {
        return Err(Status::Invalid);
    }
    if !species.actions.contains(&kind) {
        return Err(Status::Illegal);
    }
    if animal.task.is_some_and(|task| task.kind == ActionKind::Hunt && task.phase != Phase::Approaching) {
        return Err(Status::Busy);
    }
    // Adding zero turns -0 into 0, as the wire does, so that a remote action is stored as a local one is.
    let point = point - origin_of(kind, stage.terrain.origin) + Vector::ZERO;
    let (tile, mut hint) = (Tile::under(point), 0);
    let point = match kind {
        ActionKind::Walk => point.flat().direction().ok_or(Status::Invalid)?,
        ActionKind::Fly | ActionKind::Steer if !is_moderate(point) => return Err(Status::Invalid),
        ActionKind::Drink if !stage.terrain.is_drinking_spot(tile) => return Err(Status::NoWater),
        ActionKind::Hide if !stage.terrain.burrows.contains(tile) => return Err(Status::Gone),
        ActionKind::Hunt => {
            tasks::may_hunt(stage, species, animal, target, &mut hint)?;
            point
        }
        _ => point,
    };
    Ok(Task { kind, point, target, phase: Phase::Approaching, corners: Corners::default(), hint })
}

/// Moves a task on when its review falls due.
pub(crate) fn review(stage: &Stage, species: &Species, agent: &mut Agent) -> Option<Bid> {
    let mut actor = Actor::new(stage, species, &mut agent.animal);
    let Some(mut task) = actor.animal.task else {
        actor.animal.review = actor.rest();
        return None;
    };
    let progress = actor.proceed(&mut task);
    actor.animal.task = Some(task);
    match progress {
        Progress::Until(tick) => actor.animal.review = tick,
        Progress::Ended(status) => end(stage, species, agent, status),
        Progress::Bids(bid) => {
            actor.animal.review = actor.halt();
            return Some(bid);
        }
    }
    None
}

/// Ends the action under way, if there is one.
pub(crate) fn end(
    stage: &Stage,
    species: &Species,
    Agent { animal, attention, .. }: &mut Agent,
    status: Status,
) {
    if let Some(task) = animal.task.take() {
        attention.report(attention.action_id, task.kind, status);
        animal.review = Actor::new(stage, species, animal).halt();
    }
}
