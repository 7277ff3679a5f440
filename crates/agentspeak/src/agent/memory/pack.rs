//! Writes an agent. Structs are taken apart in full, so that a new field cannot be forgotten.

use super::{CHANGES, VERSION, bytes::Writer, doing, term_table::TableWriter};
use crate::{
    Agent, Program,
    agent::intention::{Asker, Awaited, Event, Frame, Intention, Loop, Pending, Standing, State, Wait},
    solver::Mark,
    term::{Change, Closed, Term},
};

impl Agent {
    /// Its whole state between two turns, for [`Agent::unpack`]. The same state always gives the same bytes.
    pub fn pack(&self, program: &Program) -> Vec<u8> {
        let mut packer = Packer::default();
        packer.agent(self);
        let mut blob = Writer::default();
        blob.byte(VERSION);
        blob.0.extend(program.fingerprint.to_le_bytes());
        packer.table.write(&mut blob);
        [blob.0, packer.out.0].concat()
    }
}

#[derive(Default)]
struct Packer {
    table: TableWriter,
    out: Writer,
}

impl Packer {
    fn agent(&mut self, Agent { intentions, events, beliefs, seen, counter, started }: &Agent) {
        self.out.flag(*started);
        self.out.whole(*counter);
        self.each(seen, |packer, rows| packer.each(rows.iter(), |packer, row| packer.each(row, Self::term)));
        self.out.real(beliefs.next_fading.unwrap_or(f64::INFINITY));
        self.each(beliefs.all(), |packer, belief| {
            packer.closed(&belief.literal);
            packer.out.whole(belief.rank);
            packer.out.real(belief.fades_at);
        });
        self.each(events, Self::pending);
        self.each(intentions, Self::intention);
    }

    /// An event that waits has no plan beneath it, and so no origins.
    fn pending(&mut self, Pending { event, steps, suspended, asker }: &Pending) {
        self.change(event.change);
        self.closed(&event.literal);
        self.out.whole(*steps);
        self.out.flag(*suspended);
        self.optional(asker.as_deref(), Self::asker);
    }

    fn intention(&mut self, intention: &Intention) {
        let Intention { state, suspended, standing, steps, frames, bindings, loops, asker } = intention;
        self.each(bindings.values(), |packer, value| packer.optional(value.as_ref(), Self::term));
        bindings.trail().iter().for_each(|&variable| self.out.whole(variable));
        self.out.count(frames.len());
        for (height, frame) in frames.iter().enumerate() {
            let end = frames.get(height + 1).map_or(loops.len(), |above| above.loops as usize);
            self.frame(frame, &loops[frame.loops as usize..end]);
        }
        self.state(state);
        self.out.flag(*suspended);
        self.standing(*standing);
        self.out.whole(*steps);
        self.optional(asker.as_deref(), Self::asker);
    }

    /// Its base follows from its mark, and the number of its loops from its next step.
    fn frame(&mut self, frame: &Frame, loops: &[Loop]) {
        let Frame { event, plan, next, base: _, mark, loops: _, standing } = frame;
        let Event { change, literal, origins } = event;
        self.mark(*mark);
        self.change(*change);
        self.closed(literal);
        self.each(origins, |packer, &origin| packer.out.whole(origin));
        self.out.whole(*plan);
        self.out.whole(*next);
        self.standing(*standing);
        for Loop { mark, solutions } in loops {
            self.mark(*mark);
            self.each(solutions.as_slice(), Self::closed);
        }
    }

    fn state(&mut self, state: &State) {
        match state {
            State::Ready => self.out.byte(doing::READY),
            State::Acting { action, ticket } => {
                self.out.byte(doing::ACTING);
                self.term(action);
                self.out.whole(*ticket);
            }
            State::Waiting(wait) => self.wait(wait),
        }
    }

    fn wait(&mut self, Wait { awaited, began, until, elapsed }: &Wait) {
        match awaited {
            Awaited::Time => self.out.byte(doing::AWAITING_TIME),
            Awaited::Event(change, pattern) => {
                self.out.byte(doing::AWAITING_EVENT);
                self.change(*change);
                self.term(pattern);
            }
            Awaited::Condition(condition) => {
                self.out.byte(doing::AWAITING_CONDITION);
                self.term(condition);
            }
            Awaited::Reply { conversation, answer } => {
                self.out.byte(doing::AWAITING_REPLY);
                self.out.text(conversation);
                self.term(answer);
            }
        }
        self.out.real(*began);
        self.out.real(*until);
        self.optional(elapsed.as_ref(), Self::term);
    }

    fn asker(&mut self, Asker { name, conversation }: &Asker) {
        self.term(name);
        self.out.text(conversation);
    }

    fn standing(&mut self, Standing { priority, atomic }: Standing) {
        self.out.real(priority.into());
        self.out.flag(atomic);
    }

    fn mark(&mut self, Mark { variables, bound }: Mark) {
        self.out.whole(variables);
        self.out.whole(bound);
    }

    fn change(&mut self, change: Change) {
        self.out.byte(CHANGES.iter().take_while(|&&known| known != change).count() as u8);
    }

    fn closed(&mut self, Closed { term, variables }: &Closed) {
        self.term(term);
        self.out.whole(*variables);
    }

    fn term(&mut self, term: &Term) {
        self.out.whole(self.table.place_of(term));
    }

    fn optional<T>(&mut self, item: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.out.flag(item.is_some());
        if let Some(item) = item {
            write(self, item);
        }
    }

    fn each<T>(&mut self, items: impl IntoIterator<Item = T, IntoIter: Clone>, write: impl Fn(&mut Self, T)) {
        let items = items.into_iter();
        self.out.count(items.clone().count());
        items.for_each(|item| write(self, item));
    }
}
