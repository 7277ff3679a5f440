//! What becomes of a client's messages.

use std::time::Instant;

use ecotone_contract::Decision;
use ecotone_proto::v1::{self, NoticeKind, play_request::Message};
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
            _ => 0,
        });
        let mut fault = client.fault();
        match message.filter(|_| fault.is_none()) {
            Some(Message::Decisions(answer)) => fault = self.take_decisions(id, &answer, now).err(),
            Some(Message::Memories(answer)) => self.take_memories(id, answer, now),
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
        let tick = answer.moment.as_ref().map_or(0, |moment| moment.tick);
        let is_of_this_run = answer.moment == Some(self.run.moment(tick));
        let Some(batch) = client.batches.get_mut(&tick).filter(|_| is_of_this_run) else {
            let text = format!("no batch of that run, epoch and tick ({tick}) is awaiting an answer");
            client.notify(NoticeKind::StaleAnswer, tick, text);
            return Ok(());
        };
        let too_late = self.world.tick() - tick > self.most_lag_ticks;
        let (mut taken, mut strangers) = (0, Vec::new());
        for (agent, decision) in decisions {
            batch.ahead().inspect(|&handle| self.world.expect(handle));
            match batch.answer(agent) {
                Match::Open(handle) => taken += u64::from(self.world.submit(handle, id, decision, too_late)),
                Match::Void => {}
                Match::Nothing => strangers.push(agent),
            }
        }
        self.barrier.heard(id, now);
        if !answer.more
            && let Some(batch) = client.batches.remove(&tick)
        {
            client.note_latency(now - batch.sent);
            self.barrier.answered(id, batch.round, now);
            for handle in batch.into_unanswered() {
                taken += u64::from(self.world.submit(handle, id, Decision::carry_on(), false));
            }
        }
        client.status.decisions += taken;
        self.remote_decisions += taken;
        if let Some(first) = strangers.first() {
            let count = strangers.len();
            let text =
                format!("{count} decisions, the first for agent {first}, answer no percept of tick {tick}");
            client.notify(NoticeKind::NotYourAgent, tick, text);
        }
        Ok(())
    }
}
