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

pub(crate) struct ShadowMinds {
    minds: Minds,
    info: WorldInfo,
    /// If there is one, the only agent that they think for.
    only: Option<AgentId>,
    /// By client, for those whose minds Ecotone knows.
    hosts: BTreeMap<u32, Box<dyn Host>>,
    /// The memories that have passed to the world's own minds since the last step, which may have had no use for them.
    returned_memories: BTreeMap<AgentId, Memory>,
}

impl ShadowMinds {
    /// Returns the minds with a playback from a checkpoint at or before `tick`.
    pub fn start(
        recording: &Recording,
        tick: u64,
        minds: Minds,
        only: Option<AgentId>,
    ) -> Result<(Playback<'_>, Self), LabError> {
        let checkpoint = recording.checkpoint_by(tick);
        let mut copies = ClientMemories::of(recording, checkpoint)?;
        let mut playback = Playback::open(recording, checkpoint)?;
        // A run that stopped just after a checkpoint has not heard from its clients since.
        if !copies.are_complete && checkpoint > recording.first_tick() && playback.check_able().is_ok() {
            let earlier = recording.checkpoint_by(checkpoint - 1);
            copies = ClientMemories::of(recording, earlier)?;
            playback = Playback::open(recording, earlier)?;
        }
        let mut all = Self {
            minds,
            info: playback.world().info(),
            only,
            hosts: BTreeMap::new(),
            returned_memories: BTreeMap::new(),
        };
        if let Ok(host) = all.minds.host(&all.info) {
            all.hosts.insert(OWN_MINDS, Box::new(host));
        }
        for (&client, process) in &playback.clients().processes {
            all.add_client(client, process);
        }
        for memory in playback.memories() {
            all.give_memory(OWN_MINDS, memory);
        }
        for (client, memory) in &copies.memories {
            all.give_memory(*client, memory);
        }
        Ok((playback, all))
    }

    /// What the shadow of a client's mind decides, if there is one.
    pub fn decide(&self, percept: &Percept, client: u32) -> Option<Decision> {
        Some(self.host_of(client, percept.agent)?.decide(percept))
    }

    /// All that they remember.
    pub fn memories(&self) -> Vec<Memory> {
        self.hosts
            .values()
            .flat_map(|host| host.memories())
            .chain(self.returned_memories.values().cloned())
            .collect()
    }

    fn add_client(&mut self, client: u32, process: &Process) {
        let mut info = self.info.clone();
        let mut wanted = Vec::new();
        for mind in &process.minds {
            let Some(species) = info.species.get_mut(usize::from(mind.species)) else { continue };
            if !mind.files.is_empty() || !mind.is_that_of(species) {
                species.mind = mind.name.clone();
                species.mind_files = mind.files.clone();
            }
            wanted.push(mind.species);
        }
        if !wanted.is_empty()
            && let Ok(host) = self.minds.host_for(&info, &wanted)
        {
            self.hosts.insert(client, Box::new(host));
        }
    }

    fn give_memory(&self, client: u32, (agent, species, memory): &Memory) {
        if let Some(host) = self.host_of(client, *agent) {
            host.take_over(*agent, *species, memory);
        }
    }

    /// `None` if the client's minds are unknown, or the agent is not followed.
    fn host_of(&self, client: u32, agent: AgentId) -> Option<&dyn Host> {
        if self.only.is_some_and(|only| only != agent) {
            return None;
        }
        self.hosts.get(&client).map(Box::as_ref)
    }

    fn forget(&mut self, agent: AgentId) {
        self.returned_memories.remove(&agent);
        for host in self.hosts.values() {
            host.forget(agent);
        }
    }
}

impl PlaybackObserver for ShadowMinds {
    fn entry(&mut self, entry: &Entry) {
        match entry {
            Entry::Joined(client, process) => self.add_client(*client, process),
            Entry::Left { client, .. } => {
                self.hosts.remove(client);
            }
            Entry::Resumed => self.hosts.retain(|&client, _| client == OWN_MINDS),
            Entry::Moved(moves) => {
                for (agent, species, client, memory) in moves {
                    self.forget(*agent);
                    let Some(memory) = memory.clone().map(|memory| (*agent, *species, memory)) else {
                        continue;
                    };
                    self.give_memory(*client, &memory);
                    if *client == OWN_MINDS && self.only.is_none() {
                        self.returned_memories.insert(*agent, memory);
                    }
                }
            }
            Entry::Step { deaths, .. } => {
                self.returned_memories.clear();
                for death in deaths {
                    self.forget(death.agent);
                }
            }
            _ => {}
        }
    }

    fn percept(&self, percept: &Percept, client: u32) {
        self.decide(percept, client);
    }
}

/// What clients remembered at a checkpoint. Their copies arrive some way into the log that follows it.
struct ClientMemories {
    memories: Vec<(u32, Memory)>,
    are_complete: bool,
}

impl ClientMemories {
    fn of(recording: &Recording, checkpoint: u64) -> Result<Self, LabError> {
        let mut awaited = recording.head(checkpoint)?.2.processes;
        let mut all = Vec::new();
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
                    if is_last {
                        awaited.remove(&client);
                    }
                }
            }
        }
        Ok(Self { memories: all, are_complete: awaited.is_empty() })
    }
}
