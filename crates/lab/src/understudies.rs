//! Minds that follow a playback. Each is shown the percepts that the real one got, and so comes to remember the same.
//! What they decide goes nowhere.

use std::collections::BTreeMap;

use ecotone_agent_runtime::Minds;
use ecotone_contract::{AgentId, Decision, Host, Percept, WorldInfo};
use ecotone_recording::{
    Playback, Recording,
    internal::{Entry, Memory, OWN_MINDS, PlaybackObserver, Process},
};

use crate::LabError;

pub(crate) struct Understudies {
    minds: Minds,
    info: WorldInfo,
    /// If there is one, the only agent that they think for.
    only: Option<AgentId>,
    /// By client, for those whose minds Ecotone knows.
    hosts: BTreeMap<u32, Box<dyn Host>>,
    /// What has passed to the world's own minds since the last step. They may have had no use for it.
    heirlooms: BTreeMap<AgentId, Memory>,
}

impl Understudies {
    /// With a playback from a checkpoint at or before `tick`.
    pub fn start(
        recording: &Recording,
        tick: u64,
        minds: Minds,
        only: Option<AgentId>,
    ) -> Result<(Playback<'_>, Self), LabError> {
        let checkpoint = recording.checkpoint_by(tick);
        let (mut copies, mut playback) =
            (Copies::of(recording, checkpoint)?, Playback::open(recording, checkpoint)?);
        // A run that stopped just after a checkpoint has not heard from its clients since.
        if !copies.are_whole && checkpoint > recording.first_tick() && playback.check_able().is_ok() {
            let earlier = recording.checkpoint_by(checkpoint - 1);
            (copies, playback) = (Copies::of(recording, earlier)?, Playback::open(recording, earlier)?);
        }
        let mut all = Self {
            minds,
            info: playback.world().info(),
            only,
            hosts: BTreeMap::new(),
            heirlooms: BTreeMap::new(),
        };
        all.hosts.extend(all.minds.host(&all.info).ok().map(|host| (OWN_MINDS, Box::new(host) as _)));
        playback.clients().processes.iter().for_each(|(&client, process)| all.understudy(client, process));
        playback.memories().iter().for_each(|memory| all.teach(OWN_MINDS, memory));
        copies.memories.iter().for_each(|(client, memory)| all.teach(*client, memory));
        Ok((playback, all))
    }

    /// What the understudy of a client decides, if it has one.
    pub fn decide(&self, percept: &Percept, client: u32) -> Option<Decision> {
        let host = self.hosts.get(&client).filter(|_| self.only.is_none_or(|only| only == percept.agent))?;
        Some(host.decide(percept))
    }

    /// All that they remember.
    pub fn memories(&self) -> Vec<Memory> {
        self.hosts.values().flat_map(|host| host.memories()).chain(self.heirlooms.values().cloned()).collect()
    }

    fn understudy(&mut self, client: u32, process: &Process) {
        let (mut info, mut wanted) = (self.info.clone(), Vec::new());
        for mind in &process.minds {
            let Some(species) = info.species.get_mut(usize::from(mind.species)) else { continue };
            if !mind.files.is_empty() || !mind.is_that_of(species) {
                (species.mind, species.mind_files) = (mind.name.clone(), mind.files.clone());
            }
            wanted.push(mind.species);
        }
        let host = self.minds.host_for(&info, &wanted).ok().filter(|_| !wanted.is_empty());
        self.hosts.extend(host.map(|host| (client, Box::new(host) as _)));
    }

    fn teach(&self, client: u32, (agent, species, memory): &Memory) {
        let host = self.hosts.get(&client).filter(|_| self.only.is_none_or(|only| only == *agent));
        host.inspect(|host| host.take_over(*agent, *species, memory));
    }

    fn forget(&mut self, agent: AgentId) {
        self.heirlooms.remove(&agent);
        self.hosts.values().for_each(|host| host.forget(agent));
    }
}

impl PlaybackObserver for Understudies {
    fn entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Joined(client, process) => self.understudy(*client, process),
            Entry::Left { client, .. } => _ = self.hosts.remove(client),
            Entry::Resumed => self.hosts.retain(|&client, _| client == OWN_MINDS),
            Entry::Moved(moves) => {
                for (agent, species, client, memory) in moves {
                    self.forget(*agent);
                    let Some(memory) = memory.clone().map(|memory| (*agent, *species, memory)) else {
                        continue;
                    };
                    self.teach(*client, &memory);
                    self.heirlooms
                        .extend((*client == OWN_MINDS && self.only.is_none()).then_some((*agent, memory)));
                }
            }
            Entry::Step { deaths, .. } => {
                self.heirlooms.clear();
                deaths.iter().for_each(|death| self.forget(death.agent));
            }
            _ => {}
        }
    }

    fn percept(&self, percept: &Percept, client: u32) {
        self.decide(percept, client);
    }
}

/// What clients remembered at a checkpoint. It comes some way into the log.
struct Copies {
    memories: Vec<(u32, Memory)>,
    are_whole: bool,
}

impl Copies {
    fn of(recording: &Recording, checkpoint: u64) -> Result<Self, LabError> {
        let (mut awaited, mut all) = (recording.head(checkpoint)?.2.processes, Vec::new());
        awaited.retain(|_, process| !process.minds.is_empty());
        let mut log = recording.log(checkpoint)?;
        while !awaited.is_empty()
            && recording.checkpoint_by(log.tick()) == checkpoint
            && let Some(page) = log.next_page()?
        {
            for entry in page.entries {
                if let Entry::Copies { client, as_of, is_last, memories } = entry
                    && as_of == checkpoint
                {
                    all.extend(memories.into_iter().map(|memory| (client, memory)));
                    is_last.then(|| awaited.remove(&client));
                }
            }
        }
        Ok(Self { memories: all, are_whole: awaited.is_empty() })
    }
}
