//! What an agent holds, in words.

use super::{
    Agent,
    intention::{Awaited, Event, Intention, State},
};
use crate::{MindState, Program, reasons};

/// Of each list.
const MAX_ITEMS: usize = 200;

impl Agent {
    /// Its beliefs, desires and intentions, up to 200 of each.
    pub fn state(&self, program: &Program) -> MindState {
        self.state_during(program, None)
    }

    /// The same, while the action with the ticket `under_way` has the body.
    pub fn state_during(&self, program: &Program, under_way: Option<u64>) -> MindState {
        let pursued = self.intentions.iter().flat_map(|one| one.frames.iter().map(|frame| &frame.event));
        let events = pursued.chain(self.events.iter().map(|pending| &pending.event));
        let goal = |event: &Event| event.is_goal().then(|| event.literal.term.to_string());
        let in_words = |intention: &Intention| {
            let frames = intention.frames.iter().take(MAX_ITEMS);
            let stack = frames.map(|frame| (frame.event.show(), program.plans[frame.plan as usize].name()));
            let has_body =
                matches!(intention.state, State::Acting { ticket, .. } if Some(ticket) == under_way);
            let waiting_for = intention.waiting_for(under_way.is_some() && !has_body);
            reasons::Intention { stack: stack.collect(), waiting_for, has_body }
        };
        let beliefs = self.beliefs.all().take(MAX_ITEMS);
        MindState {
            beliefs: beliefs.map(|belief| belief.literal.with_source().term.to_string()).collect(),
            desires: events.filter_map(goal).take(MAX_ITEMS).collect(),
            intentions: self.intentions.iter().take(MAX_ITEMS).map(in_words).collect(),
        }
    }
}

impl Intention {
    fn waiting_for(&self, is_body_taken: bool) -> Option<String> {
        Some(match &self.state {
            _ if self.suspended => "being resumed".into(),
            State::Ready => return None,
            State::Acting { action, .. } if is_body_taken => format!("the body, to do {action}"),
            State::Acting { action, .. } => format!("the action {action}"),
            State::Waiting(wait) => match &wait.awaited {
                Awaited::Time => format!("the time {:.1} s", wait.until),
                Awaited::Event(change, literal) => format!("the event {}{literal}", change.sign()),
                Awaited::Condition(condition) => format!("the condition {condition}"),
                Awaited::Reply { .. } => "a reply".into(),
            },
        })
    }
}
