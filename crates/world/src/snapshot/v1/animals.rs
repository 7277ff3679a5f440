//! Animals. One record holds all of an animal, however its live columns are split.

use ecotone_contract::Flags;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::basics::{ActionKind, AgentId, Control, Outcome, Tile, Vector};
use crate::{
    ecology::{self, AnimalRef, Animals, Body, LifeHistory, Motion},
    kernel::{self, AgentStore, DecisionSchedule, NEVER},
    land::route,
    snapshot::{Record, records},
};

/// The agents of one species.
pub(crate) enum Agents<'a> {
    /// Records are made one at a time while they are written, since a copy of all would nearly double a world's memory.
    Live(&'a Animals, &'a AgentStore),
    Stored(Vec<Agent>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Agent {
    /// The state hash takes in this, and none of the rest.
    animal: Animal,
    control: Control,
    is_awaiting_answer: bool,
    has_mail: bool,
    action_id: u32,
    unseen_from: u32,
    wake_at: u32,
    outcomes: [Outcome; 2],
    outcome_count: u8,
    burned: u64,
    given_to_young: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Animal {
    id: AgentId,
    alive: bool,
    flags: u16,
    genome: Genome,
    leg: Leg,
    heading: [f32; 2],
    gait: Gait,
    task: Option<Task>,
    review: u32,
    reserve: u32,
    thirst: f32,
    urge: f32,
    strain: f32,
    fatigue: f32,
    last_drink: Option<Tile>,
    age: f32,
    matures_at: f32,
    dies_at: f32,
    pauses_until: f32,
    pregnancy: Option<Pregnancy>,
    den: Option<Tile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Task {
    kind: ActionKind,
    point: Vector,
    target: AgentId,
    phase: Phase,
    corners: Corners,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Gait {
    Walking,
    Darting,
    Gliding,
    Flocking { course: Option<Tile> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Genome([u16; 6]);

records! {
    pub(crate) struct Leg for kernel::Leg { end: Vector, velocity: Vector, arrives: u32 }

    pub(crate) struct Corners for route::Corners { tiles: [Tile; 4], left: u8 }

    pub(crate) struct Pregnancy for ecology::Pregnancy {
        father: AgentId,
        his_genome: Genome,
        litter: u8,
        womb: u32,
        due_at: f32,
    }
}

records! {
    pub(crate) enum Phase for ecology::Phase { Approaching, Carrying, Working }
}

impl Agents<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Live(animals, _) => animals.len(),
            Self::Stored(agents) => agents.len(),
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Agent> {
        (0..self.len()).map(move |index| match self {
            Self::Live(animals, store) => Agent::store(animals.get(index), store.schedule(index)),
            Self::Stored(agents) => agents[index].clone(),
        })
    }
}

impl Serialize for Agents<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Agents<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::Stored)
    }
}

impl Agent {
    #[inline]
    fn store(animal: AnimalRef, schedule: &DecisionSchedule) -> Self {
        Self {
            animal: Animal::store(animal),
            control: Record::store(&schedule.control),
            is_awaiting_answer: schedule.is_awaiting_answer,
            has_mail: schedule.has_mail,
            action_id: schedule.action_id,
            unseen_from: schedule.unseen_from,
            wake_at: schedule.wake_at,
            outcomes: Record::store(&schedule.outcomes),
            outcome_count: schedule.outcome_count,
            burned: animal.life.burned,
            given_to_young: animal.life.given_to_young,
        }
    }

    pub fn load(self) -> (ecology::Animal, DecisionSchedule) {
        let mut animal = self.animal.load();
        animal.life.burned = self.burned;
        animal.life.given_to_young = self.given_to_young;
        let schedule = DecisionSchedule {
            control: self.control.load(),
            is_retired: !animal.body.alive,
            is_awaiting_answer: self.is_awaiting_answer,
            has_mail: self.has_mail,
            action_id: self.action_id,
            unseen_from: self.unseen_from,
            wake_at: self.wake_at,
            outcomes: self.outcomes.load(),
            outcome_count: self.outcome_count,
        };
        (animal, schedule)
    }
}

impl Animal {
    #[inline]
    pub fn store(AnimalRef { body, motion, task, review, life }: AnimalRef) -> Self {
        Self {
            id: Record::store(&body.id),
            alive: body.alive,
            flags: body.flags.bits() as u16,
            genome: Record::store(&body.genome),
            leg: Record::store(&motion.leg),
            heading: motion.heading,
            gait: Record::store(&motion.gait),
            task: Record::store(task),
            review: *review,
            reserve: body.reserve,
            thirst: body.thirst,
            urge: body.urge,
            strain: body.strain,
            fatigue: body.fatigue,
            last_drink: Record::store(&body.last_drink),
            age: body.age,
            matures_at: life.matures_at,
            dies_at: life.dies_at,
            pauses_until: life.pauses_until,
            pregnancy: Record::store(&life.pregnancy),
            den: Record::store(&life.den),
        }
    }

    fn load(self) -> ecology::Animal {
        ecology::Animal {
            body: Body {
                id: self.id.load(),
                alive: self.alive,
                flags: Flags::from_bits(self.flags.into()),
                genome: self.genome.load(),
                age: self.age,
                reserve: self.reserve,
                thirst: self.thirst,
                urge: self.urge,
                strain: self.strain,
                fatigue: self.fatigue,
                last_drink: self.last_drink.load(),
            },
            motion: Motion { leg: self.leg.load(), heading: self.heading, gait: self.gait.load() },
            task: self.task.load(),
            // A record may hold a review for the dead, which must never come.
            review: if self.alive { self.review } else { NEVER },
            life: LifeHistory {
                matures_at: self.matures_at,
                dies_at: self.dies_at,
                pauses_until: self.pauses_until,
                pregnancy: self.pregnancy.load(),
                den: self.den.load(),
                ..LifeHistory::default()
            },
        }
    }
}

impl Record for Task {
    type Live = ecology::Task;

    #[inline]
    fn store(live: &Self::Live) -> Self {
        Self {
            kind: Record::store(&live.kind),
            point: Record::store(&live.point),
            target: Record::store(&live.target),
            phase: Record::store(&live.phase),
            corners: Record::store(&live.corners),
        }
    }

    fn load(self) -> Self::Live {
        ecology::Task {
            kind: self.kind.load(),
            point: self.point.load(),
            target: self.target.load(),
            phase: self.phase.load(),
            corners: self.corners.load(),
            target_hint: 0,
        }
    }
}

impl Record for Gait {
    type Live = ecology::Gait;

    #[inline]
    fn store(live: &Self::Live) -> Self {
        match live {
            ecology::Gait::Walking => Self::Walking,
            ecology::Gait::Darting => Self::Darting,
            ecology::Gait::Gliding => Self::Gliding,
            ecology::Gait::Flocking { course } => Self::Flocking { course: Record::store(course) },
        }
    }

    fn load(self) -> Self::Live {
        match self {
            Self::Walking => ecology::Gait::Walking,
            Self::Darting => ecology::Gait::Darting,
            Self::Gliding => ecology::Gait::Gliding,
            Self::Flocking { course } => ecology::Gait::Flocking { course: course.load() },
        }
    }
}

impl Record for Genome {
    type Live = ecology::Genome;

    #[inline]
    fn store(live: &Self::Live) -> Self {
        Self(live.0)
    }

    fn load(self) -> Self::Live {
        ecology::Genome(self.0)
    }
}
