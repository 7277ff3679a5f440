//! What each kind of action does at each review.

use std::ops::ControlFlow::{self, Break, Continue};

use ecotone_contract::{ActionKind, AgentId, Flags, Status, Vector};

use super::{
    Actor, Bid, Place,
    Progress::{self, Bids, Ended, Until},
    air::GLIDE_RANGE,
};
use crate::{
    animal::{Animal, Phase, Task},
    clock::NEVER,
    route::{Corners, is_clear},
    species::Species,
    terrain::Tile,
    world::Stage,
};

/// A hunter aims again this often.
const AIM_SECONDS: f32 = 0.2;
/// A pair this close can mate.
const MATING_DISTANCE: f32 = 1.5;
/// A flock this close to its point circles freely.
const WHEELING_RADIUS: f32 = 20.0;

/// Whether a hunt for `target` can start.
pub(super) fn may_hunt(
    stage: &Stage,
    species: &Species,
    animal: &Animal,
    target: AgentId,
    hint: &mut u32,
) -> Result<(), Status> {
    if animal.strain > 0.0 && animal.doing() != Some(ActionKind::Hunt) {
        return Err(Status::Exhausted);
    }
    let here = animal.leg.at(stage.clock.tick);
    let mut within =
        |other: usize, reach| stage.crowds[other].find(target, hint, here, reach, stage.clock.tick).is_some();
    // The margin is for prey that has moved while a distant mind made up its mind.
    if species.quarry.iter().any(|link| within(link.species, species.detection(animal) + 1.0)) {
        return Ok(());
    }
    let animals = stage.species.iter().filter(|other| !other.is_boid()).map(|other| other.id);
    let mut inedible = animals.filter(|&other| species.quarry.iter().all(|link| link.species != other));
    Err(if inedible.any(|other| within(other, species.vision(animal))) {
        Status::Illegal
    } else {
        Status::Gone
    })
}

impl Actor<'_> {
    pub(super) fn proceed(&mut self, task: &mut Task) -> Progress {
        let progress = match task.kind {
            ActionKind::Rest => Continue(Until(self.rest())),
            ActionKind::Walk if self.is_airborne() => Continue(Until(self.land())),
            ActionKind::Walk => Continue(self.stride(task.point).map_or(Ended(Status::Blocked), Until)),
            ActionKind::GoTo => {
                self.reach(task.point, &mut task.corners).map_continue(|()| Ended(Status::Done))
            }
            ActionKind::Graze => self.graze(task),
            ActionKind::Drink => self.drink(task),
            ActionKind::Hide => {
                let burrow = Tile::under(task.point);
                self.reach(burrow.centre(), &mut task.corners).map_continue(|()| Bids(Bid::Burrow(burrow)))
            }
            ActionKind::Hunt => Continue(self.hunt(task)),
            ActionKind::Flee => Continue(self.flee(task.point)),
            ActionKind::Court => Continue(self.court(task)),
            ActionKind::Fly | ActionKind::Flock | ActionKind::Steer => Continue(self.fly(task)),
            _ => Continue(Ended(Status::Invalid)),
        };
        let (Break(progress) | Continue(progress)) = progress;
        progress
    }

    pub(super) fn rest(&mut self) -> u32 {
        if self.is_airborne() { self.land() } else { self.stand(NEVER) }
    }

    /// Continues only once the animal stands at `goal`.
    #[inline]
    fn reach(&mut self, goal: Vector, corners: &mut Corners) -> ControlFlow<Progress> {
        let there = !self.is_airborne() && self.here.ground_distance(goal) < 0.01;
        if there { Continue(()) } else { Break(self.travel(goal, NEVER, corners)) }
    }

    /// Sets out on foot or on the wing. A straight walk is cut to `ticks`.
    fn travel(&mut self, goal: Vector, ticks: u32, corners: &mut Corners) -> Progress {
        let open = &self.stage.terrain.open;
        if let Some(flight) = &self.species.flight {
            let distance = self.here.ground_distance(goal);
            if !open.contains(Tile::under(goal)) {
                return Ended(Status::Unreachable);
            } else if self.is_airborne() && distance <= GLIDE_RANGE {
                return Until(self.glide_to(goal));
            }
            let stroll =
                !self.is_airborne() && distance <= flight.walks_up_to && is_clear(open, self.here, goal);
            if self.can_fly() && !stroll {
                *corners = Corners::default();
                return Until(self.fly_towards(goal));
            } else if self.is_airborne() {
                return Ended(Status::Exhausted);
            }
        }
        self.walk_towards(goal, self.walking_pace(), ticks, corners).map_or(Ended(Status::Unreachable), Until)
    }

    fn graze(&mut self, task: &mut Task) -> ControlFlow<Progress, Progress> {
        let tile = Tile::under(task.point);
        let edible = self.species.pasture.as_ref().is_some_and(|pasture| pasture.contains(tile));
        if !edible || !self.stage.plants.tiles.contains(tile) {
            return Break(Ended(Status::Gone));
        }
        self.reach(tile.centre(), &mut task.corners)?;
        Continue(match std::mem::replace(&mut task.phase, Phase::Working) {
            Phase::Working => Bids(Bid::Plant(tile)),
            _ => Until(self.stand(self.clock.after(self.species.body.grazing_seconds))),
        })
    }

    fn drink(&mut self, task: &mut Task) -> ControlFlow<Progress, Progress> {
        let tile = Tile::under(task.point);
        self.reach(tile.centre(), &mut task.corners)?;
        let sip = self.clock.ticks_in(self.species.body.drinking_seconds.min(1.0));
        if std::mem::replace(&mut task.phase, Phase::Working) == Phase::Working {
            let relief = sip as f32 * self.clock.seconds / self.species.body.drinking_seconds;
            self.animal.thirst = (self.animal.thirst - relief).max(0.0);
            self.animal.last_drink = self.species.senses.remembers_water.then_some(tile);
            if self.animal.thirst == 0.0 {
                return Break(Ended(Status::Done));
            }
        }
        Continue(Until(self.stand(self.clock.tick.saturating_add(sip))))
    }

    fn hunt(&mut self, task: &mut Task) -> Progress {
        match task.phase {
            Phase::Approaching => self.chase(task),
            Phase::Carrying if self.is_airborne() => Until(self.land()),
            Phase::Carrying => {
                task.phase = Phase::Working;
                Until(self.stand(self.clock.after(self.species.hunting.handling_seconds)))
            }
            Phase::Working => Ended(Status::Done),
        }
    }

    fn chase(&mut self, task: &mut Task) -> Progress {
        let (species, tick, hunting) = (self.species, self.clock.tick, &self.species.hunting);
        let range = species.vision(self.animal).max(species.detection(self.animal) + 1.0);
        let found = species.quarry.iter().find_map(|link| {
            let (index, prey) =
                self.stage.crowds[link.species].find(task.target, &mut task.hint, self.here, range, tick)?;
            link.reaches(prey.flags).then_some((link, index, prey))
        });
        let Some((link, index, prey)) = found else { return Ended(Status::Gone) };
        let at = prey.leg.at(tick);
        let gap = if species.flies() { (at - self.here).length() } else { at.ground_distance(self.here) };
        if gap <= hunting.reach {
            return Bids(Bid::Pounce {
                prey: Place { species: link.species, index },
                odds: link.odds_on(prey.flags),
            });
        }
        if self.animal.strain >= 1.0 || (species.flies() && !self.can_fly()) {
            return Ended(Status::Exhausted);
        }
        let ticks = self.clock.ticks_in(AIM_SECONDS);
        let until = if species.flies() {
            Some(self.stoop(at, self.flying_pace() * hunting.sprint, ticks))
        } else {
            self.walk_towards(at, self.walking_pace() * hunting.sprint, ticks, &mut task.corners)
        };
        let Some(until) = until else { return Ended(Status::Unreachable) };
        if hunting.pause > 0.0 {
            let effort = (until - tick) as f32 * self.clock.seconds / hunting.stamina;
            self.animal.strain = (self.animal.strain + effort).min(1.0);
        }
        Until(until)
    }

    fn flee(&mut self, from: Vector) -> Progress {
        let away = (self.here - from).flat().direction().unwrap_or(self.animal.facing());
        if self.can_fly() {
            Until(self.fly_towards(self.here + away * WHEELING_RADIUS))
        } else if self.is_airborne() {
            Until(self.land())
        } else {
            Until(self.bolt(away))
        }
    }

    fn court(&mut self, task: &mut Task) -> Progress {
        let (species, tick) = (self.species, self.clock.tick);
        let range = species.senses.scent.max(species.vision(self.animal)) + MATING_DISTANCE;
        let found = self.stage.crowds[species.id].find(task.target, &mut task.hint, self.here, range, tick);
        let Some((index, mate)) = found else { return Ended(Status::Gone) };
        let (at, flags) = (mate.leg.at(tick), mate.flags);
        let distance = self.here.ground_distance(at);
        if flags.has(Flags::FEMALE) == self.animal.is(Flags::FEMALE) {
            Ended(Status::Illegal)
        } else if !flags.has(Flags::READY) || !self.animal.is(Flags::READY) {
            Ended(Status::NotReady)
        } else if flags.has(Flags::AIRBORNE) {
            Ended(Status::Gone)
        } else if distance <= MATING_DISTANCE && !self.is_airborne() {
            Bids(Bid::Mate(Place { species: species.id, index }))
        } else {
            // The further off he is, the less his moving matters.
            let seconds = (distance / species.body.speed / 3.0).clamp(0.5, 3.0);
            self.travel(at, self.clock.ticks_in(seconds), &mut task.corners)
        }
    }

    fn fly(&mut self, task: &mut Task) -> Progress {
        let rested = self.species.flight.as_ref().is_some_and(|flight| self.animal.fatigue <= flight.rested);
        if !self.can_fly() || !(rested || self.is_airborne()) {
            return Ended(Status::Exhausted);
        }
        let (goal, is_free) = match task.kind {
            ActionKind::Fly => (task.point, self.here.ground_distance(task.point) < WHEELING_RADIUS),
            ActionKind::Steer => (self.here + task.point, true),
            _ => (self.here + self.animal.facing() * WHEELING_RADIUS, true),
        };
        Until(if self.is_airborne() && is_free { self.flock(None) } else { self.fly_towards(goal) })
    }
}
