//! The internal actions that change an agent.

use super::{
    Turn,
    failure::Failure,
    intention::{ActiveIntention, Event, IntentionState},
};
use crate::{
    builtin::Effect,
    error::{EvalResult, mistake, over_limit},
    solver::ABSOLUTE,
    term::{Arguments, DetachedTerm, Term},
};

impl Turn<'_> {
    pub(super) fn run_effect(
        &mut self,
        intention: &mut ActiveIntention,
        effect: Effect,
        arguments: &[Term],
        base: u32,
    ) -> EvalResult<()> {
        use Effect::*;
        let mut solver = self.solver(intention);
        let mut values = Arguments::new();
        for argument in arguments {
            values.push(solver.resolve(argument, base)?);
        }
        match (effect, &values[..]) {
            (Abolish, [pattern]) => return self.abolish(intention, pattern, ABSOLUTE),
            (Wait, _) => return self.wait(intention, &values),
            (Send, [to, rest @ ..]) => return self.send(intention, Some(to), rest),
            (Broadcast, _) => return self.send(intention, None, &values),
            (Stop, _) if !self.environment.stop() => return mistake("`.stopMAS` does not work in a world"),
            (Stop | DropAllDesires, _) => {
                self.agent.events.clear();
                self.agent.intentions.clear();
                intention.suspended = effect == Stop;
            }
            (DropAllIntentions, _) => self.agent.intentions.clear(),
            (DropAllEvents, _) => self.agent.events.clear(),
            (DropIntention, []) => intention.frames.clear(),
            (Suspend, []) => intention.suspended = true,
            (_, [goal]) => {
                let goal = self.solver(intention).detach(goal, ABSOLUTE)?.0;
                return self.control_goals(intention, effect, &goal);
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops, suspends, resumes or ends every event and intention for a goal that unifies with `goal`. `own` is the
    /// intention that asks for this.
    pub(super) fn control_goals(
        &mut self,
        own: &mut ActiveIntention,
        effect: Effect,
        goal: &DetachedTerm,
    ) -> EvalResult<()> {
        let mut index = 0;
        while effect != Effect::DropIntention && index < self.agent.events.len() {
            let event = self.agent.events[index].event.clone();
            if self.matches_goal(own, goal, &event)? {
                if let Effect::Suspend | Effect::Resume = effect {
                    self.agent.events[index].suspended = effect == Effect::Suspend;
                } else {
                    self.agent.events.remove(index);
                    if effect == Effect::FailGoal {
                        let mut failing = ActiveIntention { steps: own.steps, ..ActiveIntention::default() };
                        self.fail(&mut failing, fail_goal_failure(), Some(event))?;
                        // `own` is not in `agent.intentions` while it runs, so it is counted apart.
                        if !failing.is_over() && self.agent.intentions.len() + 1 >= self.limits.intentions {
                            return over_limit(self.limits.intentions, "intentions");
                        }
                        self.requeue(failing);
                    }
                    continue;
                }
            }
            index += 1;
        }
        if effect == Effect::DropEvent {
            return Ok(());
        }
        let mut targets = Vec::new();
        for index in 0..self.agent.intentions.len() {
            let events: Vec<_> =
                self.agent.intentions[index].frames.iter().map(|frame| frame.event.clone()).collect();
            targets.push(self.outermost_match(own, goal, &events)?);
        }
        let mut targets = targets.into_iter();
        let steps = own.steps;
        self.each_intention(
            |_| true,
            |turn, other| match targets.next().flatten() {
                Some(height) => {
                    other.steps = other.steps.max(steps);
                    turn.apply_to_intention(other, effect, height)
                }
                None => Ok(()),
            },
        );
        self.must_recheck_conditions = true;
        let events: Vec<_> = own.frames.iter().map(|frame| frame.event.clone()).collect();
        match self.outermost_match(own, goal, &events)? {
            Some(height) => self.apply_to_intention(own, effect, height),
            None => Ok(()),
        }
    }

    /// Whether the event is a goal that unifies with `goal`. The steps are charged to `own`.
    fn matches_goal(
        &mut self,
        own: &mut ActiveIntention,
        goal: &DetachedTerm,
        event: &Event,
    ) -> EvalResult<bool> {
        let mark = own.bindings.mark();
        let mut solver = self.solver(own);
        solver.count_steps(1)?;
        let base = solver.bindings.allocate(goal.variables);
        let fits = event.is_goal() && solver.unify_with_source(&goal.term, base, &event.literal)?;
        own.bindings.undo(mark);
        Ok(fits)
    }

    fn outermost_match(
        &mut self,
        own: &mut ActiveIntention,
        goal: &DetachedTerm,
        events: &[Event],
    ) -> EvalResult<Option<usize>> {
        for (height, event) in events.iter().enumerate() {
            if self.matches_goal(own, goal, event)? {
                return Ok(Some(height));
            }
        }
        Ok(None)
    }

    /// Applies an effect to an intention whose plan at `height` serves the goal.
    fn apply_to_intention(
        &mut self,
        intention: &mut ActiveIntention,
        effect: Effect,
        height: usize,
    ) -> EvalResult<()> {
        match effect {
            Effect::Suspend | Effect::Resume => intention.suspended = effect == Effect::Suspend,
            Effect::SucceedGoal | Effect::FailGoal => {
                while intention.frames.len() > height + 1 {
                    intention.pop();
                }
                intention.state = IntentionState::Ready;
                intention.suspended = false;
                return if effect == Effect::SucceedGoal {
                    self.succeed(intention)
                } else {
                    self.fail(intention, fail_goal_failure(), None)
                };
            }
            _ => intention.frames.clear(),
        }
        Ok(())
    }
}

fn fail_goal_failure() -> Failure {
    Failure::new("fail_goal", "`.fail_goal` ended it")
}
