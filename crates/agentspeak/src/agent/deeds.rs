//! The internal actions that change an agent.

use super::{
    Turn,
    failure::Failure,
    intention::{Event, Intention, State},
};
use crate::{
    builtin::Deed,
    limits::{Outcome, mistake, over_limit},
    solver::BOUND,
    term::{Arguments, Closed, Term},
};

impl Turn<'_> {
    pub(super) fn deed(
        &mut self,
        intention: &mut Intention,
        deed: Deed,
        arguments: &[Term],
        base: u32,
    ) -> Outcome<()> {
        use Deed::*;
        let (mut solver, mut values) = (self.solver(intention), Arguments::new());
        for argument in arguments {
            values.push(solver.resolve(argument, base)?);
        }
        match (deed, &values[..]) {
            (Abolish, [pattern]) => return self.abolish(intention, pattern, BOUND),
            (Wait, _) => return self.wait(intention, &values),
            (Send, [to, rest @ ..]) => return self.send(intention, Some(to), rest),
            (Broadcast, _) => return self.send(intention, None, &values),
            (Stop, _) if !self.environment.stop() => return mistake("`.stopMAS` does not work in a world"),
            (Stop | DropAllDesires, _) => {
                self.agent.events.clear();
                self.agent.intentions.clear();
                intention.suspended = deed == Stop;
            }
            (DropAllIntentions, _) => self.agent.intentions.clear(),
            (DropAllEvents, _) => self.agent.events.clear(),
            (DropIntention, []) => intention.frames.clear(),
            (Suspend, []) => intention.suspended = true,
            (_, [goal]) => {
                let goal = self.solver(intention).close(goal, BOUND)?.0;
                return self.control(intention, deed, &goal);
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops, suspends, resumes or ends every pursuit of the goals that `goal` fits.
    pub(super) fn control(&mut self, own: &mut Intention, deed: Deed, goal: &Closed) -> Outcome<()> {
        let mut place = 0;
        while deed != Deed::DropIntention && place < self.agent.events.len() {
            let event = self.agent.events[place].event.clone();
            if self.is_meant(own, goal, &event)? {
                if let Deed::Suspend | Deed::Resume = deed {
                    self.agent.events[place].suspended = deed == Deed::Suspend;
                } else {
                    self.agent.events.remove(place);
                    if deed == Deed::FailGoal {
                        let mut failing = Intention { steps: own.steps, ..Intention::default() };
                        self.fail(&mut failing, by_order(), Some(event))?;
                        // `own` is not among the others just now.
                        if !failing.is_over() && self.agent.intentions.len() + 1 >= self.limits.intentions {
                            return over_limit(self.limits.intentions, "intentions");
                        }
                        self.keep(failing);
                    }
                    continue;
                }
            }
            place += 1;
        }
        if deed == Deed::DropEvent {
            return Ok(());
        }
        let mut targets = Vec::new();
        for place in 0..self.agent.intentions.len() {
            let events: Vec<_> =
                self.agent.intentions[place].frames.iter().map(|frame| frame.event.clone()).collect();
            targets.push(self.outermost_meant(own, goal, &events)?);
        }
        let (mut targets, steps) = (targets.into_iter(), own.steps);
        self.each_intention(
            |_| true,
            |turn, other| match targets.next().flatten() {
                Some(height) => {
                    other.steps = other.steps.max(steps);
                    turn.subject(other, deed, height)
                }
                None => Ok(()),
            },
        );
        self.may_be_satisfied = true;
        let events: Vec<_> = own.frames.iter().map(|frame| frame.event.clone()).collect();
        self.outermost_meant(own, goal, &events)?.map_or(Ok(()), |height| self.subject(own, deed, height))
    }

    /// The work is charged to `own`.
    fn is_meant(&mut self, own: &mut Intention, goal: &Closed, event: &Event) -> Outcome<bool> {
        let (mark, mut solver) = (own.bindings.mark(), self.solver(own));
        solver.spend(1)?;
        let base = solver.bindings.allocate(goal.variables);
        let fits = event.is_goal() && solver.fits(&goal.term, base, &event.literal)?;
        own.bindings.undo(mark);
        Ok(fits)
    }

    fn outermost_meant(
        &mut self,
        own: &mut Intention,
        goal: &Closed,
        events: &[Event],
    ) -> Outcome<Option<usize>> {
        for (height, event) in events.iter().enumerate() {
            if self.is_meant(own, goal, event)? {
                return Ok(Some(height));
            }
        }
        Ok(None)
    }

    /// Applies a deed to an intention whose plan at `height` serves the goal.
    fn subject(&mut self, intention: &mut Intention, deed: Deed, height: usize) -> Outcome<()> {
        match deed {
            Deed::Suspend | Deed::Resume => intention.suspended = deed == Deed::Suspend,
            Deed::SucceedGoal | Deed::FailGoal => {
                while intention.frames.len() > height + 1 {
                    intention.pop();
                }
                (intention.state, intention.suspended) = (State::Ready, false);
                return if deed == Deed::SucceedGoal {
                    self.succeed(intention)
                } else {
                    self.fail(intention, by_order(), None)
                };
            }
            _ => intention.frames.clear(),
        }
        Ok(())
    }
}

fn by_order() -> Failure {
    Failure::new("fail_goal", "`.fail_goal` ended it")
}
