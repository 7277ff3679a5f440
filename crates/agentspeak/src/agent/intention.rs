//! Events, and the stacks of plans that serve them.

use crate::{
    limits::Outcome,
    solver::{Bindings, Mark, Origins, Solver},
    term::{Arguments, Change, Closed, Term},
};

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub change: Change,
    /// One with no source is the agent's own: `source(self)` is added only where something could tell.
    pub literal: Closed,
    /// For each of its variables, the one of the plan beneath that is to get its value.
    pub origins: Origins,
}

impl Event {
    pub fn new(change: Change, literal: Closed) -> Self {
        Self { change, literal, origins: Origins::new() }
    }

    pub fn is_goal(&self) -> bool {
        self.change == Change::Achieve
    }

    pub fn show(&self) -> String {
        format!("{}{}", self.change.sign(), self.literal.term)
    }
}

impl Closed {
    /// With `source(self)`, unless it has a source.
    pub fn with_source(&self) -> Self {
        match self.term.literal().filter(|literal| !literal.has_source()) {
            Some(literal) => Self { term: literal.annotated(source(Term::atom("self"))), ..*self },
            None => self.clone(),
        }
    }

    #[inline]
    pub fn is_bare(&self) -> bool {
        self.term.literal().is_some_and(|literal| literal.annotations.is_empty())
    }
}

pub(crate) fn source(whom: Term) -> Term {
    Term::structure("source", [whom])
}

impl Solver<'_> {
    /// Unifies a pattern with a belief or the literal of an event, either of which may leave `source(self)` unsaid.
    #[inline]
    pub fn fits(&mut self, pattern: &Term, base: u32, literal: &Closed) -> Outcome<bool> {
        if self.walk(pattern, base).0.literal().is_some_and(|pattern| pattern.annotations.is_empty()) {
            self.unify_closed(pattern, base, literal)
        } else {
            self.unify_closed(pattern, base, &literal.with_source())
        }
    }
}

/// An event that has no intention yet.
#[derive(Debug)]
pub(crate) struct Pending {
    pub event: Event,
    /// Those of the intention that raised it, so that an endless chain of intentions meets the limit too.
    pub steps: u64,
    pub suspended: bool,
    pub asker: Option<Box<Asker>>,
}

/// Who is waiting for the answer to a test goal.
#[derive(Debug)]
pub(crate) struct Asker {
    pub name: Term,
    pub conversation: String,
}

#[derive(Debug, Default)]
pub(crate) struct Intention {
    pub state: State,
    pub suspended: bool,
    /// Of its innermost plan.
    pub standing: Standing,
    /// Since it last waited.
    pub steps: u64,
    /// The outermost first.
    pub frames: Vec<Frame>,
    pub bindings: Bindings,
    pub loops: Vec<Loop>,
    pub asker: Option<Box<Asker>>,
}

/// What a plan has from its label, or else from the plan that it serves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Standing {
    pub priority: f32,
    pub atomic: bool,
}

#[derive(Debug, Default)]
pub(crate) enum State {
    #[default]
    Ready,
    /// It waits for an external action. Tickets rise in the order of asking.
    Acting {
        action: Term,
        ticket: u64,
    },
    Waiting(Box<Wait>),
}

#[derive(Debug)]
pub(crate) struct Wait {
    pub awaited: Awaited,
    /// In seconds.
    pub began: f64,
    pub until: f64,
    /// It gets the milliseconds waited, and with it running out of time is no failure.
    pub elapsed: Option<Term>,
}

#[derive(Debug)]
pub(crate) enum Awaited {
    Time,
    Event(Change, Term),
    Condition(Term),
    Reply { conversation: String, answer: Term },
}

/// A plan under way.
#[derive(Debug)]
pub(crate) struct Frame {
    pub event: Event,
    pub plan: u32,
    /// The place of its next step.
    pub next: u32,
    /// Of the plan's variables, which the event's follow.
    pub base: u32,
    /// The intention as it was before this plan.
    pub mark: Mark,
    pub loops: u32,
    pub standing: Standing,
}

#[derive(Debug)]
pub(crate) struct Loop {
    /// Each round starts from these bindings.
    pub mark: Mark,
    pub solutions: std::vec::IntoIter<Closed>,
}

impl Intention {
    #[inline]
    pub fn is_ready(&self) -> bool {
        matches!(self.state, State::Ready) && !self.suspended
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn awaited(&self) -> Option<&Awaited> {
        if let State::Waiting(wait) = &self.state { Some(&wait.awaited) } else { None }
    }

    /// Ends its innermost plan and passes down the values of its event's variables, which start at `base`. Does
    /// nothing and returns false if any value is missing or holds a variable.
    pub fn pop_with_ground_values(&mut self, base: u32) -> bool {
        let mut values = Arguments::new();
        for variable in
            (base..).take(self.frames.last().map_or(0, |frame| frame.event.literal.variables as usize))
        {
            match self.bindings.follow(variable) {
                (_, Some(value)) if !value.shape().open => values.push(value.clone()),
                _ => return false,
            }
        }
        if let Some(event) = self.pop() {
            for (&origin, value) in event.origins.iter().zip(values) {
                self.bindings.bind(origin, value);
            }
        }
        true
    }

    /// Drops its innermost plan, and all that the plan bound.
    pub fn pop(&mut self) -> Option<Event> {
        let frame = self.frames.pop()?;
        self.bindings.undo(frame.mark);
        self.loops.truncate(frame.loops as usize);
        self.standing = frame.standing;
        Some(frame.event)
    }
}
