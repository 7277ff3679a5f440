//! What becomes of a client's messages.

use std::time::Instant;

use ecotone_contract::{AgentId, Decision};
use ecotone_proto::v1::{self, NoticeKind, play_request::Message};
use ecotone_recording::internal::{Answers, Entry};
use rustc_hash::FxHashSet;
use tonic::Status;

use super::Session;
use crate::{ClientId, client::Match};

impl Session {
    /// Takes any message after the first. It is `None` if it is of a kind from a later version. Returns whether the
    /// client is still there.
    pub fn hear(&mut self, id: ClientId, message: Option<Message>, now: Instant) -> bool {
        let Some(client) = self.clients.get_mut(&id) else { return false };
        client.charge(match &message {
            Some(Message::Decisions(answer)) => answer.count(),
            Some(Message::Memories(answer)) => answer.memories.len(),
            Some(Message::Copies(answer)) => answer.memories.len(),
            _ => 0,
        });
        let mut fault = client.fault();
        match message.filter(|_| fault.is_none()) {
            Some(Message::Decisions(answer)) => fault = self.take_decisions(id, &answer, now).err(),
            Some(Message::Memories(answer)) => self.take_memories(id, answer, now),
            Some(Message::Copies(answer)) => self.take_copies(id, answer),
            Some(Message::Leave(_)) => self.give_notice(id, now),
            Some(Message::Hello(_)) => fault = Some(Status::invalid_argument("it sent a second Hello")),
            None => {}
        }
        if fault.is_some() {
            self.dismiss(id, fault);
        }
        self.clients.contains_key(&id)
    }

    fn take_decisions(&mut self, id: ClientId, answer: &v1::Decisions, now: Instant) -> Result<(), Status> {
        let decisions = answer.read().map_err(|error| Status::invalid_argument(error.to_string()))?;
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        for (&code, text) in &answer.reason_texts {
            if let Some((code, text)) = client.learn_wording(code, text) {
                self.world.note(|| Entry::Wording { client: id, code, text: text.into() });
            }
        }
        let tick = answer.moment.as_ref().map_or(0, |moment| moment.tick);
        let is_of_this_run = answer.moment == Some(self.run.moment(tick));
        let Some(batch) = client.batches.get_mut(&tick).filter(|_| is_of_this_run) else {
            let text = format!("no batch of that run, epoch and tick ({tick}) is awaiting an answer");
            client.notify(NoticeKind::StaleAnswer, tick, text);
            return Ok(());
        };
        let (mut answers, mut strangers) = (Answers::default(), Vec::new());
        (answers.client, answers.asked_at) = (id, tick);
        answers.too_late = self.world.tick() - tick > client.max_lag_ticks;
        answers.latency_ms = (now - batch.sent).as_secs_f32() * 1000.0;
        answers.thinking_ms =
            answer.thinking_ms.filter(|ms| ms.is_finite()).map(|ms| ms.clamp(0.0, answers.latency_ms));
        let mut failures = 0;
        for (agent, decision, code) in with_failures(decisions, &answer.failed) {
            let wording = || client.wordings.get(&code).map_or("", String::as_str);
            batch.ahead().inspect(|&handle| self.world.prefetch_for_answer(handle));
            match batch.answer(agent) {
                Match::Open(handle) => {
                    failures += u64::from(decision.failed);
                    self.world.submit(&mut answers, handle, (decision, code), wording);
                }
                Match::Void => {}
                Match::Nothing => strangers.push(agent),
            }
        }
        client.status.failed_decisions += failures;
        self.barrier.heard(id, now);
        if !answer.more
            && let Some(batch) = client.batches.remove(&tick)
        {
            client.note_latency(now - batch.sent);
            self.barrier.answered(id, batch.round, now);
            for handle in batch.unanswered() {
                self.world.submit(&mut answers, handle, (Decision::carry_on(), 0), || "");
            }
        }
        client.status.decisions += u64::from(answers.count);
        self.world.close_answers(answers);
        if let Some(first) = strangers.first() {
            let count = strangers.len();
            let text =
                format!("{count} decisions, the first for agent {first}, answer no percept of tick {tick}");
            client.notify(NoticeKind::NotYourAgent, tick, text);
        }
        Ok(())
    }
}

/// The decisions, marked where the mind has failed, and then one to carry on for each failure that has none.
fn with_failures(
    mut decisions: impl Iterator<Item = (AgentId, Decision, u16)>,
    failed: &[u64],
) -> impl Iterator<Item = (AgentId, Decision, u16)> {
    let mut undecided: FxHashSet<u64> = failed.iter().copied().collect();
    let mut rest = failed.iter();
    std::iter::from_fn(move || {
        if let Some((agent, mut decision, code)) = decisions.next() {
            decision.failed = !undecided.is_empty() && undecided.remove(&agent.0);
            return Some((agent, decision, code));
        }
        let &agent = rest.find(|agent| undecided.remove(agent))?;
        Some((AgentId(agent), Decision::carry_on().failing(), 0))
    })
}
