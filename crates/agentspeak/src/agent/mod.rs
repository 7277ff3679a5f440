//! One agent, and its reasoning cycle.

mod beliefs;
mod deeds;
mod failure;
mod intention;
mod mail;
mod memory;
mod plans;
mod revision;
mod state;
mod steps;
mod waiting;

use std::collections::VecDeque;

use self::{
    beliefs::Beliefs,
    failure::{Failure, blame},
    intention::{Awaited, Event, Intention, Pending, State},
};
pub(crate) use self::{beliefs::first_argument_hash, intention::Frame};
use crate::{
    Environment, Limits, Program, Rows, Term,
    limits::{Outcome, over_limit},
    solver::Solver,
    term::Change,
};

/// Sums of seconds are inexact, and must not miss the tick that they mean.
const CLOCK_SLACK: f64 = 1e-6;
/// After this many times the limit on steps in one turn, new intentions are dropped as they start.
const RUNAWAYS_IN_A_TURN: u64 = 4;

/// All that is one agent's own: its beliefs, events and intentions. It must always be given the same program.
#[derive(Debug, Default)]
pub struct Agent {
    /// In the order of their turns.
    pub(crate) intentions: VecDeque<Intention>,
    pub(crate) events: VecDeque<Pending>,
    pub(crate) beliefs: Beliefs,
    /// For each of [`Program::watched`], what was last perceived.
    seen: Vec<Rows>,
    /// Numbers tickets and conversations.
    counter: u64,
    started: bool,
}

/// An external action that an intention is waiting for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// What [`Turn::finish_action`] takes.
    pub ticket: u64,
    /// The action, with its arguments worked out.
    pub action: &'a Term,
    /// A place in [`Program::plan_names`].
    pub plan: usize,
}

impl Agent {
    /// Starts a turn: old beliefs fade, percepts that have changed raise events, and waits whose time is up end.
    pub fn turn<'a>(
        &'a mut self,
        program: &'a Program,
        limits: &'a Limits,
        environment: &'a mut dyn Environment,
    ) -> Turn<'a> {
        let (now, is_explained) = (environment.now(), environment.wants_reasons());
        let mut turn = Turn {
            agent: self,
            program,
            limits,
            environment,
            now,
            is_explained,
            may_be_satisfied: true,
            steps: 0,
        };
        if !std::mem::replace(&mut turn.agent.started, true) {
            turn.aside(Turn::start);
        }
        turn.look();
        turn.end_timed_waits();
        turn
    }

    /// The action that should have the body: that of the highest priority. Of equals it is the one whose ticket is
    /// `under_way`, or else the one that was asked for first.
    pub fn request(&self, under_way: Option<u64>) -> Option<Request<'_>> {
        let requests = self.intentions.iter().filter(|one| !one.suspended).filter_map(|one| {
            let (State::Acting { action, ticket }, plan) = (&one.state, one.frames.last()?.plan as usize)
            else {
                return None;
            };
            let rank = (one.standing.atomic, one.standing.priority, under_way == Some(*ticket), !ticket);
            Some((rank, Request { ticket: *ticket, action, plan }))
        });
        requests.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, request)| request)
    }

    /// The time at which a wait ends or a belief fades, if there is one.
    pub fn next_alarm(&self) -> Option<f64> {
        let ends = self
            .intentions
            .iter()
            .filter_map(|one| if let State::Waiting(wait) = &one.state { Some(wait.until) } else { None });
        ends.filter(|until| until.is_finite()).chain(self.beliefs.next_fading).reduce(f64::min)
    }
}

/// An agent at one moment of its environment. Tell it what has happened, and then let it [`run`](Turn::run).
pub struct Turn<'a> {
    agent: &'a mut Agent,
    program: &'a Program,
    limits: &'a Limits,
    environment: &'a mut dyn Environment,
    now: f64,
    is_explained: bool,
    /// Whether anything has changed since the conditions that intentions wait for were tried.
    may_be_satisfied: bool,
    /// Of all its intentions together.
    steps: u64,
}

impl Turn<'_> {
    /// Reasons until every intention is waiting or over. Each cycle takes one event, and one step of the next
    /// intention.
    pub fn run(&mut self) {
        loop {
            if std::mem::take(&mut self.may_be_satisfied) {
                self.end_satisfied_waits();
            }
            let mut atomic = self.atomic();
            let took_event = atomic.is_none() && self.take_event();
            if took_event {
                atomic = self.atomic();
            }
            let next = match atomic {
                Some(place) => self.agent.intentions[place].is_ready().then_some(place),
                None => self.agent.intentions.iter().position(Intention::is_ready),
            };
            let Some(mut intention) = next.and_then(|place| self.agent.intentions.remove(place)) else {
                if took_event { continue } else { return }
            };
            let is_alone =
                !self.agent.intentions.iter().any(|other| other.is_ready() || other.awaited().is_some());
            let began_plan = loop {
                let height = intention.frames.len();
                self.guard(&mut intention, Self::step);
                let is_quiet = is_alone && self.agent.events.is_empty() && !self.may_be_satisfied;
                if !(is_quiet || intention.standing.atomic) || !intention.is_ready() || intention.is_over() {
                    break intention.frames.len() > height;
                }
            };
            let (place, gives_way) =
                (self.agent.intentions.len(), began_plan && !self.agent.events.is_empty());
            self.keep(intention);
            // In Jason the plan's event would have queued behind those that were waiting.
            if gives_way {
                while self.atomic().is_none() && self.take_event() {}
                let intention = self.agent.intentions.remove(place);
                self.agent.intentions.extend(intention);
            }
        }
    }

    /// Ends the action with this ticket, if anything still waits for it. An `error` fails its plan.
    pub fn finish_action(&mut self, ticket: u64, error: Option<&str>) {
        let is_waiting =
            |one: &Intention| matches!(one.state, State::Acting { ticket: own, .. } if own == ticket);
        self.each_intention(is_waiting, |turn, intention| {
            (intention.state, intention.steps) = (State::Ready, 0);
            let Some(error) = error else { return Ok(()) };
            let failure = Failure {
                reason: Some(Term::atom(error)),
                ..Failure::new("action_failed", error).bug_if(error == "invalid")
            };
            turn.fail(intention, failure, None)
        });
    }

    /// Adopts a goal with no variables, unless it is pursued already or no plan applies to it just now.
    pub fn desire(&mut self, goal: &Term) {
        let is_it = |event: &Event| {
            event.change != Change::Believed && event.change != Change::Forgotten && {
                let [ours, theirs] = [goal, &event.literal.term].map(Term::as_structure);
                ours == theirs
            }
        };
        if self.atomic().is_some()
            || self.agent.intentions.len() >= self.limits.intentions
            || self
                .agent
                .intentions
                .iter()
                .any(|one| one.frames.first().is_some_and(|frame| is_it(&frame.event)))
        {
            return;
        }
        let mut intention = Intention::default();
        self.guard(&mut intention, |turn, intention| {
            turn.select(intention, Event::new(Change::Achieve, goal.clone().into())).map(drop)
        });
        self.keep(intention);
    }

    /// The agent as it now is.
    pub fn agent(&self) -> &Agent {
        self.agent
    }

    fn atomic(&self) -> Option<usize> {
        self.agent.intentions.iter().position(|one| one.standing.atomic && !one.suspended)
    }

    fn keep(&mut self, intention: Intention) {
        if !intention.is_over() {
            self.agent.intentions.push_back(intention);
        }
    }

    /// Gives the first event that has a plan an intention. Returns whether it took any.
    fn take_event(&mut self) -> bool {
        let Some(place) = self.agent.events.iter().position(|pending| !pending.suspended) else {
            return false;
        };
        let Some(Pending { event, steps, asker, .. }) = self.agent.events.remove(place) else { return false };
        let mut intention = Intention { steps, asker, ..Intention::default() };
        self.guard(&mut intention, |turn, intention| {
            if turn.agent.intentions.len() >= turn.limits.intentions {
                return over_limit(turn.limits.intentions, "intentions")
                    .map_err(|limit| blame(intention, &event, None, limit));
            }
            turn.pursue(intention, event)
        });
        self.keep(intention);
        true
    }

    /// Queues an event for an intention of its own, unless nothing could come of it.
    fn raise(&mut self, event: Event, steps: u64) -> Outcome<()> {
        self.end_waits_for(&event);
        let has_plan = !self.predicate_of(&event).plans[event.change as usize].is_empty();
        if has_plan || event.is_goal() {
            // The parent's count bounds a chain of intentions, and the turn's bounds a tree of them.
            let steps = steps.max(self.steps / RUNAWAYS_IN_A_TURN);
            self.queue(Pending { event, steps, suspended: false, asker: None })
        } else {
            Ok(())
        }
    }

    fn queue(&mut self, pending: Pending) -> Outcome<()> {
        if self.agent.events.len() >= self.limits.events() {
            return over_limit(self.agent.events.len(), "waiting events");
        }
        self.agent.events.push_back(pending);
        Ok(())
    }

    #[inline]
    fn solver<'s>(&'s mut self, intention: &'s mut Intention) -> Solver<'s> {
        Solver {
            program: self.program,
            limits: self.limits,
            environment: self.environment,
            agent: self.agent,
            frames: &intention.frames,
            bindings: &mut intention.bindings,
            steps: &mut intention.steps,
            depth: 0,
        }
    }

    /// Does work that belongs to no intention, under the same limits as one.
    fn aside(&mut self, work: impl FnOnce(&mut Self, &mut Intention) -> Outcome<()>) {
        self.guard(&mut Intention::default(), work);
    }

    /// Works on each intention that `wanted` picks. The work may end intentions, but not add or remove any.
    #[inline]
    fn each_intention(
        &mut self,
        wanted: impl Fn(&Intention) -> bool,
        mut work: impl FnMut(&mut Self, &mut Intention) -> Outcome<()>,
    ) {
        let mut any_over = false;
        for place in 0..self.agent.intentions.len() {
            if wanted(&self.agent.intentions[place]) {
                let mut intention = std::mem::take(&mut self.agent.intentions[place]);
                self.guard(&mut intention, &mut work);
                any_over |= intention.is_over();
                self.agent.intentions[place] = intention;
            }
        }
        if any_over {
            self.agent.intentions.retain(|intention| !intention.is_over());
        }
    }

    fn is_asking(intention: &Intention, id: &str) -> bool {
        matches!(intention.awaited(), Some(Awaited::Reply { conversation, .. }) if conversation == id)
    }
}
