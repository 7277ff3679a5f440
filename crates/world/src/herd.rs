//! The animals of one species, stored region by region, and the means to work on them in parallel.

use ecotone_contract::Decision;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    animal::Animal,
    attention::{Attention, Control},
    clock::NEVER,
    crowd::{Crowd, Presence},
    prefetch::prefetch,
    records::{Spending, Statement},
};

/// Herds are worked on in runs of this many. Results do not depend on it.
const RUN: usize = 2048;
/// With fewer animals than this, waking other threads costs more than it saves.
const FEWEST_IN_PARALLEL: usize = 8192;
/// The least that one thread takes of a pass that does little for each animal.
pub(crate) const SHARE: usize = 8192;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Agent {
    pub animal: Animal,
    pub attention: Attention,
    pub spending: Spending,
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
    /// The dead keep their places until the next [`Herd::compact`].
    pub agents: Vec<Agent>,
    /// Copies of [`Attention::due`] and [`Animal::review`], which are all that a tick reads of most animals.
    due: Vec<u32>,
    review: Vec<u32>,
    trays: Vec<Tray>,
}

/// A stretch of a herd that one thread has to itself.
pub(crate) struct Run<'a> {
    /// Its place among the runs of all herds.
    pub number: usize,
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

    /// For a pass over `offsets` that has come to `turn`, prefetches an agent that is some way ahead.
    #[inline]
    pub fn look_ahead(&self, offsets: &[u16], turn: usize) {
        if let Some(&offset) = offsets.get(turn + 4) {
            prefetch(&self.agents[usize::from(offset)]);
        }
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

fn expired(timers: &[u32], tick: u32) -> Vec<u16> {
    let mut offsets = Vec::with_capacity(timers.len() / 4);
    for (block, timers) in timers.chunks(64).enumerate() {
        // Comparing into bytes is vectorised, and one multiplication gathers eight of them into bits.
        let mut bytes = [0; 64];
        bytes.iter_mut().zip(timers).for_each(|(byte, &timer)| *byte = u8::from(timer <= tick));
        let eights = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
        let mut bits = eights.rev().fold(0, |bits, eight| bits << 8 | eight);
        while bits != 0 {
            offsets.push((block * 64) as u16 + bits.trailing_zeros() as u16);
            bits &= bits - 1;
        }
    }
    offsets
}

impl Agent {
    pub fn new(animal: Animal, control: Control) -> Self {
        Self { animal, attention: Attention::new(control), spending: Spending::default() }
    }

    pub fn statement(&self) -> Statement {
        let Spending { burned, given_to_young } = self.spending;
        Statement { stored: self.animal.stored_energy(), burned, given_to_young }
    }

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

    pub fn has_due(&self, tick: u32) -> bool {
        self.due.iter().min().is_some_and(|&due| due <= tick)
    }

    /// The indices of the agents that have changed since the last [`publish`].
    pub fn unpublished(&self) -> impl Iterator<Item = usize> {
        let trays = self.trays.iter().enumerate();
        trays.flat_map(|(run, tray)| {
            tray.unpublished.iter().map(move |&(offset, _)| run * RUN + offset as usize)
        })
    }

    pub fn living(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().filter(|agent| agent.animal.alive)
    }

    /// Takes in the agents that have been pushed onto `agents`.
    pub fn enrol(&mut self, crowd: &mut Crowd) {
        let room = self.agents.capacity() - self.due.len();
        self.due.reserve_exact(room);
        self.review.reserve_exact(room);
        crowd.members.reserve_exact(room);
        for agent in &self.agents[self.due.len()..] {
            let (due, review) = agent.timers();
            self.due.push(due);
            self.review.push(review);
            crowd.members.push(Presence::of(&agent.animal));
        }
        self.trays.resize_with(self.agents.len().div_ceil(RUN), Tray::default);
    }

    /// Keeps the agents that `order` lists, in that order. Nothing may be waiting in a tray.
    pub fn compact(&mut self, order: &[u32]) {
        (self.due, self.review) = (gathered(&self.due, order), gathered(&self.review, order));
        self.trays.truncate(order.len().div_ceil(RUN));

        // In place, cycle by cycle, since a second copy of the agents would nearly double a world's memory.
        let mut listed = vec![false; self.agents.len()];
        order.iter().for_each(|&index| listed[index as usize] = true);
        let dropped = (0..).zip(listed).filter_map(|(index, listed)| (!listed).then_some(index));
        let mut sources: Vec<u32> = order.iter().copied().chain(dropped).collect();
        for start in 0..sources.len() {
            if sources[start] as usize == start {
                continue;
            }
            let (held, mut place) = (self.agents[start], start);
            loop {
                let source = std::mem::replace(&mut sources[place], place as u32) as usize;
                if source == start {
                    break;
                }
                prefetch(&self.agents[sources[source] as usize]);
                self.agents.copy_within(source..source + 1, place);
                place = source;
            }
            self.agents[place] = held;
        }
        self.agents.truncate(order.len());
    }
}

/// The items of `list` at the indices in `order`.
pub(crate) fn gathered<T: Copy + Send + Sync>(list: &[T], order: &[u32]) -> Vec<T> {
    order.par_iter().with_min_len(SHARE).map(|&index| list[index as usize]).collect()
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
            number: 0,
            species,
            first: run * RUN,
            agents,
            due,
            review,
            tray,
        })
    });
    spread(animals, runs.enumerate().map(|(number, run)| Run { number, ..run }), work)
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
            fastest = fastest.max(presence.pace());
        }
        (species, fastest)
    });
    for (species, pace) in paces {
        crowds[species].fastest = crowds[species].fastest.max(pace);
    }
}
