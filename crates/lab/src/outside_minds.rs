//! Finds the minds that clients brought to a run in place of the scenario's.

use std::collections::{BTreeMap, BTreeSet};

use ecotone_contract::{SpeciesId, WorldInfo};
use ecotone_recording::{
    OutsideMind, Recording,
    internal::{Entry, Page, Process},
};

/// One client's time with one species.
struct Span {
    species: SpeciesId,
    name: String,
    joined: u64,
    /// `None` if the client was there to the end of what has been read.
    left: Option<u64>,
    /// The run was resumed after it.
    is_of_earlier_epoch: bool,
}

/// Who drove what, in the pages that it is shown.
pub(crate) struct OutsideMinds {
    world: WorldInfo,
    /// Each with the tick at which it joined, or else at which reading began.
    processes: BTreeMap<u32, (u64, Process)>,
    /// The places in `spans` of the clients that are there.
    open: BTreeMap<(u32, SpeciesId), usize>,
    spans: Vec<Span>,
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
            spans: Vec::new(),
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
            minds.note(&page);
        }
        minds
    }

    pub fn note(&mut self, page: &Page) {
        for entry in &page.entries {
            match entry {
                Entry::Head { clients, .. } => {
                    clients
                        .processes
                        .iter()
                        .for_each(|(&client, process)| self.join(client, process, page.tick));
                }
                Entry::Joined(client, process) => self.join(*client, process, page.tick),
                Entry::Left { client, .. } => self.leave(*client, page.tick),
                Entry::Resumed => {
                    Vec::from_iter(self.processes.keys().copied())
                        .into_iter()
                        .for_each(|client| self.leave(client, page.tick));
                    self.spans.iter_mut().for_each(|span| span.is_of_earlier_epoch = true);
                }
                Entry::Percepts(sheets) => {
                    for sheet in sheets {
                        if self.may_have_news_of(sheet.species()) {
                            let clients: BTreeSet<_> =
                                sheet.summaries(page.tick).map(|glance| glance.client).collect();
                            clients.into_iter().for_each(|client| self.note_percept(client, sheet.species()));
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// Those that have driven since the run began or was last resumed, with the `awaited` ones of that time.
    pub fn at_end(&self, awaited: &[OutsideMind]) -> Vec<OutsideMind> {
        let mut minds = self.gather(|span| !span.is_of_earlier_epoch, |span| span.left.is_none());
        for mind in awaited {
            if minds.iter().all(|other| other.species != mind.species) {
                minds.push(mind.clone());
            }
        }
        minds
    }

    /// Those that drove at `tick` or later.
    pub fn since(&self, tick: u64) -> Vec<OutsideMind> {
        self.gather(|span| span.left.is_none_or(|left| left > tick), |span| span.joined <= tick)
    }

    /// One for each species that has a span that `counts`. It has a process for each that `is_present` too, or else one.
    fn gather(&self, counts: impl Fn(&Span) -> bool, is_present: impl Fn(&Span) -> bool) -> Vec<OutsideMind> {
        let mut minds = Vec::new();
        for species in &self.world.species {
            let spans: Vec<_> =
                self.spans.iter().filter(|span| span.species == species.id && counts(span)).collect();
            let Some(last) = spans.last() else { continue };
            let processes = spans.iter().filter(|span| is_present(span)).count().max(1);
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
        for (_, place) in self.open.extract_if(.., |&(other, _), _| other == client) {
            self.spans[place].left = Some(tick);
        }
    }

    /// Reading a sheet's rows is what takes the time.
    fn may_have_news_of(&self, species: SpeciesId) -> bool {
        self.processes.keys().any(|&client| self.would_be_new(client, species).is_some())
    }

    fn would_be_new(&self, client: u32, species: SpeciesId) -> Option<&(u64, Process)> {
        let info = self.world.species.get(usize::from(species))?;
        let joining = self.processes.get(&client)?;
        (!self.open.contains_key(&(client, species)) && !joining.1.has_scenario_mind(info)).then_some(joining)
    }

    fn note_percept(&mut self, client: u32, species: SpeciesId) {
        let Some((joined, process)) = self.would_be_new(client, species) else { return };
        let known = process.minds.iter().find(|mind| mind.species == species);
        let name = known.map_or(&process.name, |mind| &mind.name).clone();
        let span = Span { species, name, joined: *joined, left: None, is_of_earlier_epoch: false };
        self.open.insert((client, species), self.spans.len());
        self.spans.push(span);
    }
}
