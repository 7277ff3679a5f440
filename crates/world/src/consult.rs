//! Percepts out, decisions in.

use ecotone_contract::{AgentId, Decision, Host, Percept, SpeciesId};

use crate::{
    Control, World, WorldError,
    conduct::{self, Place},
    herd::each_run,
    perceive::perceive,
    post::Letter,
    prefetch::prefetch,
};

/// Finds an agent again when its answer comes.
#[derive(Clone, Copy, Debug)]
pub struct Handle {
    agent: AgentId,
    /// Where it was when it was asked.
    place: Place,
}

impl Handle {
    /// One for any agent. It is slower to use than the one that came with a question.
    #[doc(hidden)]
    pub fn of(agent: AgentId) -> Self {
        Self { agent, place: Place { species: 0, index: 0 } }
    }

    /// Whose it is.
    pub fn agent(&self) -> AgentId {
        self.agent
    }

    /// Of one that came with a question.
    #[doc(hidden)]
    pub fn species(&self) -> SpeciesId {
        self.place.species as SpeciesId
    }
}

/// An agent that is due.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Question<'a> {
    /// What it knows.
    pub percept: &'a Percept<'a>,
    /// Who decides for it.
    pub controller: u32,
    /// What [`World::submit`] takes.
    pub handle: Handle,
}

impl World {
    /// Puts a question to `ask` for each agent that is due, from several threads. Each batch of questions gets a
    /// fresh `T` to write to, and these are returned in the order of the agents.
    ///
    /// If `ask` gives no decision, the agent carries on and is not due again until [`World::submit`] has its
    /// answer. An answer that comes before the next step makes the same history as one given at once.
    pub fn consult<T: Default + Send>(
        &mut self,
        ask: impl Fn(&mut T, Question) -> Option<Decision> + Sync,
    ) -> Result<Vec<T>, WorldError> {
        self.fetch_boids_for_percepts()?;
        let stage = &self.stage;
        let batches = each_run(&mut self.herds, |mut run| {
            let (species, tick) = (&stage.species[run.species], stage.clock.tick);
            let (mut batch, mut decided, mut readers, mut letters) =
                (T::default(), 0, Vec::new(), Vec::new());
            let due = run.due_by(tick);
            for (turn, offset) in due.iter().copied().map(usize::from).enumerate() {
                run.look_ahead(&due, turn);
                let agent = &mut run.agents[offset];
                let place = Place { species: run.species, index: run.first + offset };
                let (handle, controller) =
                    (Handle { agent: agent.animal.id, place }, agent.attention.control.controller);
                let decision = perceive(stage, species, agent, |percept| {
                    ask(&mut batch, Question { percept, controller, handle })
                });
                agent.attention.tell(tick);
                readers.extend(std::mem::take(&mut agent.attention.has_mail).then_some(agent.animal.id));
                let Some(decision) = decision else {
                    run.reschedule(offset);
                    continue;
                };
                decided += 1;
                let changed = conduct::adopt(stage, species, agent, &decision, false);
                letters.extend(Letter::of(&agent.animal, species.id, tick, decision.messages));
                if changed { run.changed(offset) } else { run.reschedule(offset) }
            }
            (batch, decided, readers, letters)
        });
        let account = |(batch, decided, readers, letters): (T, u64, Vec<AgentId>, Vec<Letter>)| {
            self.decisions += decided;
            readers.iter().for_each(|reader| _ = self.stage.post.inboxes.remove(reader));
            self.stage.post.letters.extend(letters);
            batch
        };
        Ok(batches.into_iter().map(account).collect())
    }

    /// Answers a question that was left open; the answer takes effect in the next step. If it is `too_late`, its
    /// action is refused. Returns false, and does nothing, unless the agent is alive and awaiting `controller`.
    pub fn submit(&mut self, handle: Handle, controller: u32, decision: Decision, too_late: bool) -> bool {
        let Some(Place { species, index }) = self.locate(handle) else { return false };
        let attention = &mut self.herds[species].agents[index].attention;
        if !attention.awaiting || attention.control.controller != controller {
            return false;
        }
        // Its timer stays off until the step, so it gets no percept in between.
        attention.awaiting = false;
        self.herds[species].post(index, decision, too_late);
        self.decisions += 1;
        true
    }

    /// A hint that the answer to this question is about to be submitted. It changes nothing.
    #[inline]
    #[doc(hidden)]
    pub fn expect(&self, Handle { place, .. }: Handle) {
        self.herds
            .get(place.species)
            .and_then(|herd| herd.agents.get(place.index))
            .inspect(|&agent| prefetch(agent));
    }

    fn locate(&mut self, Handle { agent, place }: Handle) -> Option<Place> {
        match self.herds.get(place.species)?.agents.get(place.index) {
            Some(stored) if stored.animal.id == agent => stored.animal.alive.then_some(place),
            _ => self.place_of(agent),
        }
    }

    /// Where an agent is stored, if it is alive.
    pub(crate) fn place_of(&mut self, agent: AgentId) -> Option<Place> {
        let places = self.stage.crowds.iter().enumerate().flat_map(|(species, crowd)| {
            crowd.members.iter().enumerate().map(move |(index, member)| (member.id, Place { species, index }))
        });
        let place = *self.directory.get_or_insert_with(|| places.collect()).get(&agent)?;
        self.animal(place).alive.then_some(place)
    }

    /// Lets `choose` set the control of each living agent, given its present one. An agent whose question is open
    /// when its controller changes is due again at once.
    pub fn assign(&mut self, mut choose: impl FnMut(AgentId, SpeciesId, Control) -> Control) {
        self.adopt_replies();
        for (species, herd) in self.herds.iter_mut().enumerate() {
            for index in 0..herd.agents.len() {
                let agent = &mut herd.agents[index];
                if agent.animal.alive {
                    let control = choose(agent.animal.id, species as SpeciesId, agent.attention.control);
                    agent.attention.hand_over(control);
                    herd.reschedule(index);
                }
            }
        }
    }

    pub(crate) fn adopt_replies(&mut self) {
        if !self.herds.iter().any(|herd| herd.has_replies()) {
            return;
        }
        let stage = &self.stage;
        let letters = each_run(&mut self.herds, |mut run| {
            let mut letters = Vec::new();
            for reply in run.take_replies() {
                let agent = &mut run.agents[reply.offset];
                conduct::adopt(stage, &stage.species[run.species], agent, &reply.decision, reply.too_late);
                letters.extend(Letter::of(
                    &agent.animal,
                    run.species,
                    stage.clock.tick,
                    reply.decision.messages,
                ));
                run.changed(reply.offset);
            }
            letters
        });
        self.stage.post.letters.extend(letters.into_iter().flatten());
    }

    /// One whole tick, with `host` deciding for everybody.
    pub fn advance(&mut self, host: &dyn Host) -> Result<(), WorldError> {
        self.consult(|(): &mut (), question| Some(host.decide(question.percept)))?;
        self.step()?;
        self.deaths().iter().for_each(|death| host.forget(death.agent));
        Ok(())
    }
}
