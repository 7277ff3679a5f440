//! The animals of one species, stored region by region, and the means to work on them in parallel.

use ecotone_contract::Decision;
use rayon::prelude::*;

use crate::{
    animal::Animal,
    attention::Attention,
    clock::NEVER,
    crowd::{Crowd, Presence},
    regions::NOWHERE,
};

/// Herds are worked on in runs of this many. Results do not depend on it.
const RUN: usize = 2048;
/// With fewer animals than this, waking other threads costs more than it saves.
const FEWEST_IN_PARALLEL: usize = 8192;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Agent {
    pub animal: Animal,
    pub attention: Attention,
}

/// A decision that came from outside a pass, and waits for the next step.
#[derive(Debug)]
pub(crate) struct Reply {
    pub offset: usize,
    pub decision: Decision,
    pub too_late: bool,
}

/// What one run has waiting between passes.
#[derive(Debug, Default)]
struct Tray {
    replies: Vec<Reply>,
    /// Changes that others do not see yet.
    unpublished: Vec<(u32, Presence)>,
}

#[derive(Debug, Default)]
pub(crate) struct Herd {
    /// The dead keep their places until the next [`Herd::regroup`].
    pub agents: Vec<Agent>,
    /// Copies of [`Attention::due`] and [`Animal::review`], which are all that a tick reads of most animals.
    due: Vec<u32>,
    review: Vec<u32>,
    trays: Vec<Tray>,
}

/// A stretch of a herd that one thread has to itself.
pub(crate) struct Run<'a> {
    pub species: usize,
    /// The index in the herd of `agents[0]`.
    pub first: usize,
    pub agents: &'a mut [Agent],
    due: &'a mut [u32],
    review: &'a mut [u32],
    tray: &'a mut Tray,
}

impl Run<'_> {
    /// The offsets of the agents that are due for a percept.
    pub fn due_by(&self, tick: u32) -> Vec<u16> {
        expired(self.due, tick)
    }

    /// The offsets of the agents whose tasks need looking at.
    pub fn reviews_by(&self, tick: u32) -> Vec<u16> {
        expired(self.review, tick)
    }

    pub fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.tray.replies)
    }

    /// Must follow any change to an agent's attention.
    #[inline]
    pub fn reschedule(&mut self, offset: usize) {
        (self.due[offset], self.review[offset]) = self.agents[offset].timers();
    }

    /// Must follow any change to an animal. Others see it after the next [`publish`].
    #[inline]
    pub fn changed(&mut self, offset: usize) {
        self.reschedule(offset);
        self.tray.unpublished.push((offset as u32, Presence::of(&self.agents[offset].animal)));
    }
}

/// Branch-free, since about one timer in ten has expired and no predictor can tell which.
fn expired(timers: &[u32], tick: u32) -> Vec<u16> {
    let (mut offsets, mut count) = ([0; RUN], 0);
    for (offset, &timer) in timers.iter().enumerate() {
        offsets[count % RUN] = offset as u16;
        count += usize::from(timer <= tick);
    }
    offsets[..count].to_vec()
}

impl Agent {
    #[inline]
    fn timers(&self) -> (u32, u32) {
        if self.animal.alive { (self.attention.due(), self.animal.review) } else { (NEVER, NEVER) }
    }
}

impl Herd {
    /// Must follow any change to an agent outside a pass.
    #[inline]
    pub fn reschedule(&mut self, index: usize) {
        (self.due[index], self.review[index]) = self.agents[index].timers();
    }

    pub fn post(&mut self, index: usize, decision: Decision, too_late: bool) {
        self.trays[index / RUN].replies.push(Reply { offset: index % RUN, decision, too_late });
    }

    pub fn has_replies(&self) -> bool {
        self.trays.iter().any(|tray| !tray.replies.is_empty())
    }

    pub fn living(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().filter(|agent| agent.animal.alive)
    }

    /// Drops the dead, takes in any that were pushed onto `agents`, and sorts all by region. Nothing may be
    /// waiting in a tray. `spare` is working memory.
    pub fn regroup(&mut self, crowd: &mut Crowd, size: [usize; 2], tick: u32, spare: &mut Vec<Agent>) {
        let agents = &self.agents;
        crowd.regions.resize(size, agents.len());
        let key = |Agent { animal, .. }: &Agent| {
            if animal.alive { crowd.regions.key(animal.leg.at(tick)) } else { NOWHERE }
        };
        let keys: Vec<_> = agents.par_iter().with_min_len(FEWEST_IN_PARALLEL).map(key).collect();
        let order = crowd.regions.sort(&keys);
        order
            .par_iter()
            .with_min_len(FEWEST_IN_PARALLEL)
            .map(|&index| agents[index as usize])
            .collect_into_vec(spare);
        std::mem::swap(&mut self.agents, spare);

        let agents = || self.agents.par_iter().with_min_len(FEWEST_IN_PARALLEL);
        agents().map(|agent| Presence::of(&agent.animal)).collect_into_vec(&mut crowd.members);
        agents().map(Agent::timers).unzip_into_vecs(&mut self.due, &mut self.review);
        self.trays.resize_with(self.agents.len().div_ceil(RUN), Tray::default);
        crowd.fastest = crowd.members.iter().map(Presence::pace_squared).fold(0.0, f32::max).sqrt();
        crowd.sorted_at = tick;
    }
}

/// Maps `items` in order, on several threads if a world of so many `animals` is worth it.
pub(crate) fn spread<I: Send, T: Send>(
    animals: usize,
    items: impl Iterator<Item = I>,
    work: impl Fn(I) -> T + Sync + Send,
) -> Vec<T> {
    if animals < FEWEST_IN_PARALLEL || rayon::current_num_threads() == 1 {
        return items.map(work).collect();
    }
    items.collect::<Vec<_>>().into_par_iter().with_max_len(1).map(work).collect()
}

pub(crate) fn headcount(herds: &[Herd]) -> usize {
    herds.iter().map(|herd| herd.agents.len()).sum()
}

/// Hands `work` every run of every herd, and returns its results in the order of the animals.
pub(crate) fn each_run<T: Send>(herds: &mut [Herd], work: impl Fn(Run) -> T + Sync + Send) -> Vec<T> {
    let animals = headcount(herds);
    let runs = herds.iter_mut().enumerate().flat_map(|(species, herd)| {
        let timers = herd.due.chunks_mut(RUN).zip(herd.review.chunks_mut(RUN));
        let parts = herd.agents.chunks_mut(RUN).zip(timers).zip(&mut herd.trays).enumerate();
        parts.map(move |(run, ((agents, (due, review)), tray))| Run {
            species,
            first: run * RUN,
            agents,
            due,
            review,
            tray,
        })
    });
    spread(animals, runs, work)
}

/// Lets everybody see the changes of the last pass.
pub(crate) fn publish(herds: &mut [Herd], crowds: &mut [Crowd]) {
    let animals = headcount(herds);
    let runs = herds.iter_mut().zip(crowds.iter_mut()).enumerate().flat_map(|(species, (herd, crowd))| {
        herd.trays
            .iter_mut()
            .zip(crowd.members.chunks_mut(RUN))
            .map(move |(tray, members)| (species, tray, members))
    });
    let paces = spread(animals, runs, |(species, tray, members)| {
        let mut fastest = 0.0_f32;
        for (offset, presence) in tray.unpublished.drain(..) {
            members[offset as usize] = presence;
            fastest = fastest.max(presence.pace_squared());
        }
        (species, fastest.sqrt())
    });
    for (species, pace) in paces {
        crowds[species].fastest = crowds[species].fastest.max(pace);
    }
}
