//! A world that is running, with its own minds. Whatever is done to it passes through here, and so is recorded and
//! traced in the order in which the world saw it.

mod losses;
mod traces;

use std::{ops::Deref, path::Path, sync::Arc};

use ecotone_contract::{AgentId, Decision, Host, PackedMemory, SpeciesId};
use ecotone_recording::{
    Manifest, Origin, OutsideMind, Plan, RecordingError,
    internal::{Answers, ClientTable, Entry, Losses, Memory, PerceptRows, Recorder},
};
use ecotone_telemetry::Tracer;
use ecotone_world::{Control, Handle, Question, World, WorldError, internal::Order};
use rustc_hash::FxHashMap;

pub(crate) use self::losses::LostMind;
pub use self::losses::lost_time;
use self::{
    losses::LossCounter,
    traces::{Sighted, Traces},
};
use crate::{LOCAL, Options, ServerError, avatars::Darkroom};

/// A world, its own minds, and whatever records and traces it. Turn it with [`LiveWorld::advance`], or hand it to a
/// [`Server`](crate::Server).
pub struct LiveWorld {
    world: World,
    host: Box<dyn Host>,
    recorder: Option<Recorder>,
    traces: Traces,
    /// What was remembered in an earlier run. The own minds may have no use for it, so it waits for clients until the
    /// first step.
    heirlooms: FxHashMap<AgentId, (SpeciesId, PackedMemory)>,
    pub(crate) darkroom: Arc<Darkroom>,
    pub(crate) run_id: String,
    pub(crate) epoch: u32,
    pub(crate) remote_decisions: u64,
    pub(crate) missed_deadlines: u64,
    pub(crate) losses: LossCounter,
    /// A server holds its first tick for these.
    pub(crate) awaited_minds: Vec<OutsideMind>,
}

/// What one thread gathers in a consultation.
#[derive(Default)]
struct Gathered<T> {
    sent: T,
    sheet: PerceptRows,
    sighted: Vec<Sighted>,
    /// The own minds' decisions that bear on lost time: whose, and whether it failed.
    outcomes: Vec<(AgentId, SpeciesId, bool)>,
}

/// A run that has ended.
#[non_exhaustive]
pub struct Finished {
    /// The world in its last state.
    pub world: World,
    /// How many of its decisions came from clients, but for those that failed.
    pub remote_decisions: u64,
    /// How often a tick went on without an answer that it had waited for.
    pub missed_deadlines: u64,
    /// For each species, the time that its agents went without their minds.
    #[doc(hidden)]
    pub losses: Vec<Losses>,
    /// If an operator has ended it by asking for another world: that world, and how to conduct its run.
    #[doc(hidden)]
    pub successor: Option<(Box<LiveWorld>, Options)>,
}

impl Deref for LiveWorld {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl LiveWorld {
    /// `host` decides for the agents that no client has claimed.
    pub fn new(world: World, host: impl Host + 'static) -> Self {
        Self {
            darkroom: Darkroom::new(&world).into(),
            losses: LossCounter::new(world.census().animals.len()),
            awaited_minds: Vec::new(),
            world,
            host: Box::new(host),
            recorder: None,
            traces: Traces::default(),
            heirlooms: FxHashMap::default(),
            run_id: Manifest::new_run_id(),
            epoch: 1,
            remote_decisions: 0,
            missed_deadlines: 0,
        }
    }

    /// Loads now what its cameras would load for their first picture, if the scenario has any models or objects of its
    /// own. So a faulty file is found before the run begins.
    pub fn load_models(self) -> Result<Self, ServerError> {
        if self.scenario().has_scenery() {
            self.darkroom.studio().map_err(|why| ServerError::Model(why.clone()))?;
        }
        Ok(self)
    }

    /// Starts a recording. Call it before the first tick.
    pub fn record(self, folder: &Path, plan: Plan, origin: Option<Origin>) -> Result<Self, RecordingError> {
        let mut recorder =
            Recorder::create(folder, &self.world, &*self.host, plan, origin, &self.awaited_minds)?;
        let heirlooms = self.heirlooms.iter();
        let mut moves: Vec<_> = heirlooms
            .map(|(&agent, (species, memory))| (agent, *species, LOCAL, Some(memory.clone())))
            .collect();
        moves.sort_unstable_by_key(|&(agent, ..)| agent);
        recorder.note(Entry::Moved(moves));
        Ok(self.recorded_by(recorder, &ClientTable::default()))
    }

    /// Goes on with a recording, which had come to `clients`.
    #[doc(hidden)]
    pub fn recorded_by(self, recorder: Recorder, clients: &ClientTable) -> Self {
        let Manifest { run_id, epoch, .. } = recorder.manifest().clone();
        let ClientTable { remote_decisions, missed_deadlines, .. } = *clients;
        Self { recorder: Some(recorder), run_id, epoch, remote_decisions, missed_deadlines, ..self }
    }

    /// Goes on counting from the `losses` of each species in a recording.
    #[doc(hidden)]
    pub fn having_lost(mut self, losses: Vec<Losses>) -> Self {
        self.losses.totals.iter_mut().zip(losses).for_each(|(total, earlier)| *total = earlier);
        self
    }

    /// Has a server hold the first tick until clients have brought these minds. Call it before recording.
    #[doc(hidden)]
    pub fn awaiting(self, awaited_minds: Vec<OutsideMind>) -> Self {
        Self { awaited_minds, ..self }
    }

    /// For a world that comes from a recording: gives every agent to its own minds, with what was remembered of it.
    #[doc(hidden)]
    pub fn reclaiming(mut self, memories: Vec<Memory>) -> Self {
        let mut moves = Vec::new();
        self.assign(|agent, species, before| {
            moves.extend((before.controller != LOCAL).then_some((agent, species, LOCAL, None)));
            Control::default()
        });
        memories.iter().for_each(|(agent, species, memory)| self.host.take_over(*agent, *species, memory));
        self.heirlooms =
            memories.into_iter().map(|(agent, species, memory)| (agent, (species, memory))).collect();
        for (agent, _, _, memory) in &mut moves {
            *memory = self.heirlooms.get(agent).map(|(_, memory)| memory.clone());
        }
        self.note(|| Entry::Moved(moves));
        self
    }

    /// Traces its ticks, and each decision of the `chosen`.
    #[doc(hidden)]
    pub fn traced(self, tracer: Tracer, chosen: impl IntoIterator<Item = AgentId>) -> Self {
        Self { traces: Traces::new(tracer, chosen), ..self }
    }

    /// What records it, if anything does.
    #[doc(hidden)]
    pub fn recorder(&self) -> Option<&Recorder> {
        self.recorder.as_ref()
    }

    /// One whole tick, with its own minds deciding for everybody.
    pub fn advance(&mut self) -> Result<(), ServerError> {
        self.consult(|(): &mut (), _| false)?;
        self.step().map(drop)
    }

    /// Ends the run, once its recording is safe.
    pub fn finish(self) -> Result<Finished, ServerError> {
        let Self { world, recorder, remote_decisions, missed_deadlines, losses, .. } = self;
        recorder.map(|recorder| recorder.finish(&world)).transpose()?;
        Ok(Finished { world, remote_decisions, missed_deadlines, losses: losses.totals, successor: None })
    }

    /// As [`Recorder::catch_up`].
    pub(crate) fn catch_up(&mut self) -> Result<(), RecordingError> {
        self.recorder.as_mut().map_or(Ok(()), Recorder::catch_up)
    }

    /// Logs something that the world itself does not see.
    pub(crate) fn note(&mut self, entry: impl FnOnce() -> Entry) {
        if let Some(recorder) = &mut self.recorder {
            recorder.note(entry());
        }
    }

    /// As [`World::consult`]. The own minds answer each question that `send` does not take.
    pub(crate) fn consult<T: Default + Send>(
        &mut self,
        send: impl Fn(&mut T, Question) -> bool + Sync,
    ) -> Result<Vec<T>, WorldError> {
        self.traces.begin_tick(&self.run_id, self.world.tick());
        let (host, traces, losses) = (&self.host, &self.traces, &self.losses);
        let is_recorded = self.recorder.is_some();
        let batches = self.world.consult(|batch: &mut Gathered<T>, question| {
            let percept = question.percept;
            let decision = (!send(&mut batch.sent, question)).then(|| host.decide(percept));
            match &decision {
                Some(decision) if is_recorded => batch.sheet.decided(percept, decision),
                None if is_recorded => batch.sheet.sent(percept, question.controller),
                _ => {}
            }
            if let Some(decision) = &decision
                && losses.concerns(percept.agent, decision.failed)
            {
                batch.outcomes.push((percept.agent, percept.species, decision.failed));
            }
            if traces.is_chosen(percept.agent) {
                batch.sighted.push(Sighted::of(percept, &decision));
            }
            decision
        })?;
        let (mut sent, mut sheets) = (Vec::new(), Vec::new());
        for batch in batches {
            sent.push(batch.sent);
            sheets.push(batch.sheet);
            batch.sighted.into_iter().for_each(|sighted| self.traces.perceived(sighted));
            for (agent, species, has_failed) in batch.outcomes {
                self.losses.note_decision(agent, species, has_failed, false);
            }
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.note_percepts(sheets);
        }
        Ok(sent)
    }

    /// Starts the wait for clients, and returns its trace context or nothing.
    pub(crate) fn begin_wait(&mut self) -> String {
        self.traces.begin_phase("wait").traceparent()
    }

    /// As [`World::submit`], for one decision of a message. [`LiveWorld::close_answers`] must follow them all.
    #[inline]
    pub(crate) fn submit<'a>(
        &mut self,
        answers: &mut Answers,
        handle: Handle,
        (decision, reason_code): (Decision, u16),
        wording: impl FnOnce() -> &'a str,
    ) {
        let (agent, client, too_late) = (handle.agent(), answers.client, answers.too_late);
        let traced = self.traces.is_chosen(agent).then(|| decision.clone());
        let has_failed = decision.failed;
        let is_refused = too_late && decision.action.is_some();
        let mut submit = |decision| self.world.submit(handle, client, decision, too_late);
        let is_taken = if self.recorder.is_some() {
            answers.offer(agent, decision, reason_code, submit)
        } else {
            submit(decision)
        };
        if !is_taken {
            return;
        }
        answers.count += u32::from(!has_failed);
        if self.losses.concerns(agent, has_failed) {
            self.losses.note_decision(agent, handle.species(), has_failed, is_refused);
        }
        if let Some(decision) = traced {
            self.traces.decided(agent, &decision, wording(), self.world.tick() - answers.asked_at);
        }
    }

    pub(crate) fn close_answers(&mut self, answers: Answers) {
        self.remote_decisions += u64::from(answers.count);
        if !answers.is_empty() {
            self.note(|| Entry::Answers(answers));
        }
    }

    /// As [`World::assign`].
    pub(crate) fn assign(&mut self, mut choose: impl FnMut(AgentId, SpeciesId, Control) -> Control) {
        let mut changed = Vec::new();
        self.world.assign(|agent, species, before| {
            let control = choose(agent, species, before);
            changed.extend((control != before).then_some((agent, control)));
            control
        });
        self.note(|| Entry::Assigned(changed));
    }

    /// What is remembered here of an agent that passes to a client.
    pub(crate) fn hand_over(&mut self, agent: AgentId) -> Option<PackedMemory> {
        let own = self.host.hand_over(agent);
        self.heirlooms.remove(&agent).map(|(_, memory)| memory).or(own)
    }

    pub(crate) fn take_over(&self, agent: AgentId, species: SpeciesId, memory: &PackedMemory) {
        self.host.take_over(agent, species, memory);
    }

    /// As [`World::set`].
    pub(crate) fn set(&mut self, changes: &[String]) -> Result<(), WorldError> {
        self.world.set(changes)?;
        self.note(|| Entry::Set(changes.into()));
        Ok(())
    }

    /// As [`World::order`].
    pub(crate) fn order(&mut self, name: &str, order: Order) -> Result<(), String> {
        self.world.order(name, &order)?;
        self.note(|| Entry::Order(name.into(), order));
        Ok(())
    }

    /// Returns whether a checkpoint was taken.
    pub(crate) fn step(&mut self) -> Result<bool, ServerError> {
        self.traces.begin_phase("act");
        self.losses.before_step(&self.world, self.recorder.as_mut());
        self.world.step()?;
        self.losses.after_step(&self.world);
        self.heirlooms = FxHashMap::default();
        self.world.deaths().iter().for_each(|death| self.host.forget(death.agent));
        self.traces.end_tick(self.world.deaths());
        let noted = self.recorder.as_mut().map(|recorder| recorder.note_step(&self.world, &*self.host));
        Ok(noted.transpose()?.unwrap_or(false))
    }
}
