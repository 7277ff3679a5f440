//! Gathers the evidence on a death for the ecology to judge, and says when the network or a slow mind is to blame.
//! `docs/explain.md` states the rules.

use ecotone_contract::{SpeciesInfo, internal::Schema};
use ecotone_proto::v1;
use ecotone_world::internal::verdict::{
    AnswerEvidence, Blame, LifeEvidence, MindEvidence, TurnEvidence, Verdict, judge,
};

use super::{
    agent_log::{AgentLog, Turn, delays},
    words::{self, TimeFormat, count},
};

/// An agent that spent more than one part in this many waiting for answers was held up.
const WAITING_SHARE: f64 = 3.0;

/// `None` while the agent lives. `killer_seen_at` has the ticks in its last moments at which it saw its killer.
pub(super) fn of(
    log: &AgentLog,
    first_tick: u64,
    killer_seen_at: &[u64],
    species: &SpeciesInfo,
    schema: &Schema,
    tick_seconds: f64,
) -> Option<v1::Verdict> {
    let (death_tick, death) = log.death.as_ref()?;
    let turns: Vec<_> = log.turns.iter().map(turn_evidence).collect();
    let life = LifeEvidence {
        species,
        cause: death.cause,
        tick_seconds,
        first_tick,
        death_tick: *death_tick,
        last_meal_tick: log.meals.last().map(|&(tick, _)| tick),
        turns: &turns,
        killer_seen_at,
    };
    let Verdict { blame, text } =
        judge(schema, &life, &LoggedMind { log, time: TimeFormat { tick_seconds } });
    Some(v1::Verdict { blame: blame.name().into(), text })
}

fn turn_evidence(turn: &Turn) -> TurnEvidence<'_> {
    let answer = turn.answer.as_ref().map(|answer| AnswerEvidence {
        action: answer.decision.action.map(|action| action.kind),
        reason: &answer.reason,
    });
    TurnEvidence {
        tick: turn.tick,
        waited_until: turn.waited_until,
        needs: turn.summary.needs,
        doing: turn.summary.doing,
        answer,
        outcome: turn.outcome.map(|(_, outcome)| outcome.status),
    }
}

/// What a log says of an agent's mind and its timing.
struct LoggedMind<'a> {
    log: &'a AgentLog,
    time: TimeFormat,
}

impl LoggedMind<'_> {
    /// From the turn that was waiting for its answer at `tick`.
    fn turns_since(&self, tick: u64) -> &[Turn] {
        &self.log.turns[self.log.turns.partition_point(|turn| turn.waited_until < tick)..]
    }
}

impl MindEvidence for LoggedMind<'_> {
    fn blame_delay(&self, since: u64, attempts_came_too_late: bool) -> Option<Verdict> {
        let turns = self.turns_since(since);
        let ticks = self.log.last_tick.saturating_sub(since).max(1);
        let waited: u64 =
            turns.iter().map(|turn| turn.waited_until.saturating_sub(turn.tick.max(since))).sum();
        if !attempts_came_too_late && waited as f64 * WAITING_SHARE <= ticks as f64 {
            return None;
        }
        let control = &self.log.controls[turns.iter().rfind(|turn| turn.is_late())?.control];
        let deadline_ms = control.process.deadline_ms;
        let recent = delays(turns, self.time.tick_seconds);
        // The last answers may never have come, and then only earlier ones say how long the mind takes.
        let timed = if recent.mean_latency_ms > 0.0 {
            recent
        } else {
            delays(&self.log.turns, self.time.tick_seconds)
        };

        let allowed_ms = deadline_ms.map_or(timed.mean_latency_ms / 2.0, f64::from);
        let (blame, finding) = if timed.mean_latency_ms == 0.0 {
            (Blame::Network, "Its answers stopped coming, so the link was cut or the process was stuck")
        } else if timed.mean_thinking_ms.is_some_and(|thinking| thinking > allowed_ms) {
            (Blame::SlowMind, "Its mind was too slow")
        } else {
            (Blame::Network, "The network is to blame")
        };
        let mut text = format!(
            "{finding}. For {} of its last {} it was waiting for the agent process {:?}, which missed the deadline for {} \
             of {}.{}",
            self.time.span(waited),
            self.time.span(ticks),
            control.process.name,
            recent.missed_deadlines,
            count(recent.percepts_sent, "percept"),
            words::latency(&timed),
        );
        if let Some(ms) = deadline_ms {
            text += &format!(" The deadline is {ms} ms.");
        }
        if timed.mean_latency_ms > 0.0 && timed.mean_thinking_ms.is_none() {
            text += " The process never said how long it thinks, so it may be that which is slow.";
        }
        if let Some(fault) = &control.fault {
            text += &format!(" The process was lost: {}.", fault.reason);
        }
        Some(Verdict::new(blame, text))
    }

    fn punctuality(&self, since: u64) -> Option<String> {
        let v1::Delays { percepts_sent, missed_deadlines, .. } =
            delays(self.turns_since(since), self.time.tick_seconds);
        match (percepts_sent, missed_deadlines) {
            (0, _) => None,
            (_, 0) => Some("Every answer came in time.".into()),
            _ => Some(format!("{missed_deadlines} of {} came late.", count(percepts_sent, "answer"))),
        }
    }

    fn last_decision(&self) -> Option<String> {
        let turn = self.log.turns.iter().rfind(|turn| turn.answer.is_some())?;
        Some(format!("Its last decision, at {}, was to {}.", self.time.at(turn.tick), words::choice(turn)))
    }
}
