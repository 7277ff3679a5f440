//! Finds the minds that clients brought to a run in place of the scenario's.

use std::collections::{BTreeMap, BTreeSet};

use ecotone_contract::{SpeciesId, WorldInfo};
use ecotone_recording::{
    OutsideMind, Recording,
    internal::{Entry, Page, Process},
};

/// One client's time with one species.
struct DrivingPeriod {
    species: SpeciesId,
    name: String,
    joined: u64,
    /// `None` if the client was there to the end of what has been read.
    left: Option<u64>,
    /// Whether the run has been resumed since.
    is_of_earlier_epoch: bool,
}

/// Which clients drove which species, in the pages of a log that have been read.
pub(crate) struct OutsideMinds {
    world: WorldInfo,
    /// Each with the tick at which it joined, or else at which reading began.
    processes: BTreeMap<u32, (u64, Process)>,
    /// The indices in `periods` of the clients that are there.
    open: BTreeMap<(u32, SpeciesId), usize>,
    periods: Vec<DrivingPeriod>,
    /// Whether the last client to join was waited for without a deadline.
    pub had_no_deadline: bool,
}

impl OutsideMinds {
    /// `world` has the minds of the recording's scenario.
    pub fn new(world: WorldInfo) -> Self {
        Self {
            world,
            processes: BTreeMap::new(),
            open: BTreeMap::new(),
            periods: Vec::new(),
            had_no_deadline: false,
        }
    }

    /// Reads from the checkpoint by `from` up to `to`, or up to any damage.
    pub fn read(recording: &Recording, world: WorldInfo, from: u64, to: u64) -> Self {
        let mut minds = Self::new(world);
        let Ok(mut log) = recording.log(from) else { return minds };
        while log.tick() <= to
            && let Ok(Some(page)) = log.next_page()
        {
            minds.read_page(&page);
        }
        minds
    }

    pub fn read_page(&mut self, page: &Page) {
        for entry in &page.entries {
            match entry {
                Entry::Head { clients, .. } => {
                    for (&client, process) in &clients.processes {
                        self.join(client, process, page.tick);
                    }
                }
                Entry::Joined(client, process) => self.join(*client, process, page.tick),
                Entry::Left { client, .. } => self.leave(*client, page.tick),
                Entry::Resumed => {
                    let clients: Vec<_> = self.processes.keys().copied().collect();
                    for client in clients {
                        self.leave(client, page.tick);
                    }
                    for period in &mut self.periods {
                        period.is_of_earlier_epoch = true;
                    }
                }
                Entry::Percepts(batches) => {
                    for batch in batches {
                        if self.may_start_period(batch.species()) {
                            let clients: BTreeSet<_> =
                                batch.summaries(page.tick).map(|summary| summary.client).collect();
                            for client in clients {
                                self.start_period_if_new(client, batch.species());
                            }
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// The minds that have driven since the run began or was last resumed, with the `awaited` ones of that time.
    pub fn at_end(&self, awaited: &[OutsideMind]) -> Vec<OutsideMind> {
        let mut minds = self.gather(|period| !period.is_of_earlier_epoch, |period| period.left.is_none());
        for mind in awaited {
            if minds.iter().all(|other| other.species != mind.species) {
                minds.push(mind.clone());
            }
        }
        minds
    }

    /// The minds that drove at `tick` or later.
    pub fn since(&self, tick: u64) -> Vec<OutsideMind> {
        self.gather(|period| period.left.is_none_or(|left| left > tick), |period| period.joined <= tick)
    }

    /// One mind for each species that has a period that `counts`. The mind has a process for each such period that
    /// `is_present`, and at least one.
    fn gather(
        &self,
        counts: impl Fn(&DrivingPeriod) -> bool,
        is_present: impl Fn(&DrivingPeriod) -> bool,
    ) -> Vec<OutsideMind> {
        let mut minds = Vec::new();
        for species in &self.world.species {
            let periods: Vec<_> =
                self.periods.iter().filter(|period| period.species == species.id && counts(period)).collect();
            let Some(last) = periods.last() else { continue };
            let processes = periods.iter().filter(|period| is_present(period)).count().max(1);
            minds.push(OutsideMind { species: species.name.clone(), name: last.name.clone(), processes });
        }
        minds
    }

    fn join(&mut self, client: u32, process: &Process, tick: u64) {
        self.had_no_deadline = process.deadline_ms.is_none();
        self.processes.entry(client).or_insert_with(|| (tick, process.clone()));
    }

    fn leave(&mut self, client: u32, tick: u64) {
        self.processes.remove(&client);
        for (_, index) in self.open.extract_if(.., |&(other, _), _| other == client) {
            self.periods[index].left = Some(tick);
        }
    }

    /// Whether a batch of percepts could start a period. Reading a batch is slow, so most are skipped.
    fn may_start_period(&self, species: SpeciesId) -> bool {
        self.processes.keys().any(|&client| self.process_if_new(client, species).is_some())
    }

    fn process_if_new(&self, client: u32, species: SpeciesId) -> Option<&(u64, Process)> {
        let info = self.world.species.get(usize::from(species))?;
        let joining = self.processes.get(&client)?;
        if self.open.contains_key(&(client, species)) || joining.1.has_scenario_mind(info) {
            return None;
        }
        Some(joining)
    }

    fn start_period_if_new(&mut self, client: u32, species: SpeciesId) {
        let Some((joined, process)) = self.process_if_new(client, species) else { return };
        let known = process.minds.iter().find(|mind| mind.species == species);
        let name = known.map_or(&process.name, |mind| &mind.name).clone();
        let period = DrivingPeriod { species, name, joined: *joined, left: None, is_of_earlier_epoch: false };
        self.open.insert((client, species), self.periods.len());
        self.periods.push(period);
    }
}
