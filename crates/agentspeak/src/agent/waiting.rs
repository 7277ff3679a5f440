//! `.wait`, and the ends of waits.

use super::{
    CLOCK_SLACK, Turn,
    failure::Failure,
    intention::{Awaited, Event, Intention, State, Wait},
};
use crate::{
    limits::{Outcome, mistake},
    solver::BOUND,
    syntax,
    term::{Form, Kind, Term},
};

/// In seconds. Time has to pass, or waiting in a loop would never let go.
const MIN_WAIT: f64 = 0.001;

impl Turn<'_> {
    /// `.wait(Milliseconds)`, or `.wait(EventOrCondition, Milliseconds, Elapsed)` with the last two optional.
    pub(super) fn wait(&mut self, intention: &mut Intention, arguments: &[Term]) -> Outcome<()> {
        let (first, mut span) = (&arguments[0], arguments.get(1));
        let awaited = match (&first.0, first.kind()) {
            (Form::Number(_), _) => {
                span = Some(first);
                Awaited::Time
            }
            (Form::Compound(event), Some(Kind::Trigger(change))) => {
                Awaited::Event(change, event.arguments[0].clone())
            }
            (Form::Text(text), _) => {
                let Some((change, literal)) = syntax::event(text) else {
                    return mistake(format!("{text:?} is not an event"));
                };
                Awaited::Event(change, self.solver(intention).open(literal))
            }
            (Form::Variable(_), _) => return mistake("`.wait` was given a variable with no value"),
            _ => Awaited::Condition(first.clone()),
        };
        self.may_be_satisfied = true;
        self.begin_wait(intention, awaited, span, arguments.get(2))
    }

    pub(super) fn begin_wait(
        &mut self,
        intention: &mut Intention,
        awaited: Awaited,
        span: Option<&Term>,
        elapsed: Option<&Term>,
    ) -> Outcome<()> {
        let Some(milliseconds) = span.map_or(Some(f64::INFINITY), Term::as_number) else {
            return mistake("a time to wait must be a number of milliseconds");
        };
        let until = self.now + (milliseconds / 1000.0).max(MIN_WAIT);
        intention.state =
            State::Waiting(Wait { awaited, began: self.now, until, elapsed: elapsed.cloned() }.into());
        Ok(())
    }

    /// Makes a waiting intention ready, and returns what it waited for.
    pub(super) fn end_wait(&mut self, intention: &mut Intention) -> Outcome<Option<Box<Wait>>> {
        let State::Waiting(wait) = std::mem::take(&mut intention.state) else { return Ok(None) };
        if self.now > wait.began {
            intention.steps = 0;
        }
        if let Some(elapsed) = &wait.elapsed {
            let milliseconds = Term::number(((self.now - wait.began) * 1000.0).round());
            self.solver(intention).unify(elapsed, BOUND, &milliseconds, BOUND)?;
        }
        Ok(Some(wait))
    }

    pub(super) fn end_timed_waits(&mut self) {
        let now = self.now + CLOCK_SLACK;
        let is_up = |one: &Intention| matches!(&one.state, State::Waiting(wait) if wait.until <= now);
        self.each_intention(is_up, |turn, intention| match turn.end_wait(intention)?.map(|wait| *wait) {
            Some(Wait { awaited: Awaited::Reply { answer, .. }, .. }) => {
                turn.answer(intention, &answer, Term::atom("timeout").into())
            }
            Some(Wait { awaited: Awaited::Event(..) | Awaited::Condition(_), elapsed: None, .. }) => {
                turn.fail(intention, Failure::new("wait_timeout", "the wait ran out of time"), None)
            }
            _ => Ok(()),
        });
    }

    pub(super) fn end_satisfied_waits(&mut self) {
        self.each_intention(
            |one| matches!(one.awaited(), Some(Awaited::Condition(_))),
            |turn, intention| {
                let Some(Awaited::Condition(condition)) = intention.awaited() else { return Ok(()) };
                let (condition, steps) = (condition.clone(), intention.steps);
                if turn.solver(intention).holds(&condition, BOUND)? {
                    return turn.end_wait(intention).map(drop);
                }
                // Looking again and again is not a loop of its own making.
                intention.steps = steps;
                Ok(())
            },
        );
    }

    #[inline]
    pub(super) fn end_waits_for(&mut self, event: &Event) {
        self.each_intention(
            |one| matches!(one.awaited(), Some(Awaited::Event(change, _)) if *change == event.change),
            |turn, intention| {
                let Some(Awaited::Event(_, pattern)) = intention.awaited() else { return Ok(()) };
                let (pattern, steps) = (pattern.clone(), intention.steps);
                if turn.solver(intention).attempt(|solver| solver.fits(&pattern, BOUND, &event.literal))? {
                    return turn.end_wait(intention).map(drop);
                }
                intention.steps = steps;
                Ok(())
            },
        );
    }
}
