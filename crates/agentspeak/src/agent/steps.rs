//! One step of a plan.

use super::{
    Turn,
    failure::Failure,
    intention::{Event, Intention, Loop, State},
};
use crate::{
    limits::{Outcome, mistake},
    program::{Focus, Plan, Statement, Step},
    solver::BOUND,
    term::{Change, Kind, Term},
};

impl Turn<'_> {
    pub(super) fn step(&mut self, intention: &mut Intention) -> Outcome<()> {
        let Some(frame) = intention.frames.last_mut() else { return Ok(()) };
        let (plan, base) = (&self.program.plans[frame.plan as usize], frame.base);
        let Some(statement) = plan.body.get(frame.next as usize) else { return self.succeed(intention) };
        frame.next += 1;
        self.solver(intention).spend(1)?;
        if !self.execute(intention, plan, statement, base)?
            && let Some(frame) = intention.frames.last_mut()
        {
            frame.next = statement.jump as u32;
        }
        // A plan ends with its last step, and not a turn later.
        while intention.is_ready()
            && intention
                .frames
                .last()
                .is_some_and(|frame| self.program.plans[frame.plan as usize].ends_at(frame.next as usize))
        {
            self.succeed(intention)?;
        }
        Ok(())
    }

    /// Returns false if the statement's jump is to be taken.
    fn execute(
        &mut self,
        intention: &mut Intention,
        plan: &Plan,
        statement: &Statement,
        base: u32,
    ) -> Outcome<bool> {
        let unmet = |kind| Failure::new(kind, format!("`{}` does not hold", statement.text));
        match &statement.step {
            Step::Achieve(goal) => {
                let goal = self.event(intention, Change::Achieve, goal, base)?;
                self.end_waits_for(&goal);
                let standing = intention.standing;
                if !repeats_last(intention, plan, &goal) {
                    return self.pursue(intention, goal).map(|()| true);
                }
                // The new plan takes the old one's place, so that a goal can recur for ever.
                intention.pop();
                let (beneath, height) =
                    (std::mem::replace(&mut intention.standing, standing), intention.frames.len());
                let unplanned = self.select(intention, goal)?;
                match (unplanned, intention.frames.get_mut(height)) {
                    (None, Some(frame)) => frame.standing = beneath,
                    (unplanned, _) => {
                        intention.standing = beneath;
                        unplanned.map_or(Ok(()), |goal| self.give_up(intention, goal))?;
                    }
                }
            }
            Step::Spawn(goal) => {
                let goal = self.event(intention, Change::Achieve, goal, base)?;
                self.raise(Event::new(goal.change, goal.literal), intention.steps)?;
            }
            Step::Test(query) if !self.solver(intention).holds(query, base)? => {
                let goal = self.event(intention, Change::Test, query, base).ok();
                match goal.filter(|goal| !self.predicate_of(goal).plans[Change::Test as usize].is_empty()) {
                    Some(goal) => self.pursue(intention, goal)?,
                    None => self.fail(intention, unmet("test_goal_failed"), None)?,
                }
            }
            Step::Check(formula) if !self.solver(intention).holds(formula, base)? => {
                let is_call = matches!(formula.kind(), Some(Kind::Query(_)));
                self.fail(intention, unmet(if is_call { "ia_failed" } else { "constraint_failed" }), None)?;
            }
            Step::Test(_) | Step::Check(_) => {}
            Step::Add { literal, focus, last } => {
                self.add(intention, literal, base, *focus, last.then_some(u32::MAX))?
            }
            Step::Remove(literal, focus) => self.remove(intention, literal, base, *focus)?,
            Step::Replace(literal) => {
                let literal = self.solver(intention).resolve(literal, base)?;
                self.remove_any_like(intention, &literal)?;
                self.add(intention, &literal, BOUND, Focus::Same, None)?;
            }
            Step::Do(action) => self.act(intention, action, base, statement)?,
            Step::If(condition) => return self.solver(intention).holds(condition, base),
            Step::Jump => return Ok(false),
            Step::BeginWhile => intention
                .loops
                .push(Loop { mark: intention.bindings.mark(), solutions: Vec::new().into_iter() }),
            Step::BeginFor { query, unknowns } => {
                let solutions = self.solver(intention).find_all(unknowns, query, base)?.into_iter();
                intention.loops.push(Loop { mark: intention.bindings.mark(), solutions });
            }
            Step::While(term) | Step::For { unknowns: term } => {
                let Some(Loop { mark, solutions }) = intention.loops.last_mut() else { return Ok(false) };
                intention.bindings.undo(*mark);
                let goes_on = match (&statement.step, solutions.next()) {
                    (Step::While(_), _) => self.solver(intention).holds(term, base)?,
                    (_, Some(solution)) => {
                        self.solver(intention).unify_closed(term, base, &solution).map(|_| true)?
                    }
                    (_, None) => false,
                };
                if !goes_on {
                    intention.loops.pop();
                }
                return Ok(goes_on);
            }
        }
        Ok(true)
    }

    pub(super) fn event(
        &mut self,
        intention: &mut Intention,
        change: Change,
        literal: &Term,
        base: u32,
    ) -> Outcome<Event> {
        let (literal, origins) = self.solver(intention).close(literal, base)?;
        if literal.term.literal().is_none() {
            return mistake(format!("{} is not a literal", literal.term));
        }
        Ok(Event { change, literal, origins })
    }

    fn act(
        &mut self,
        intention: &mut Intention,
        action: &Term,
        base: u32,
        statement: &Statement,
    ) -> Outcome<()> {
        let mut solver = self.solver(intention);
        let (action, base) = solver.walk(action, base);
        match action.as_compound().map(|call| (call.head.kind, &call.arguments)) {
            Some((Kind::Deed(deed), arguments)) => self.deed(intention, deed, arguments, base),
            _ if action.literal().is_some() => {
                let action = solver.close(&action, base)?.0.term;
                self.agent.counter += 1;
                intention.state = State::Acting { action, ticket: self.agent.counter };
                Ok(())
            }
            None if action.shape().open => mistake(format!("`{}` has no value", statement.text)),
            _ if solver.holds(&action, base)? => Ok(()),
            _ => self.fail(
                intention,
                Failure::new("ia_failed", format!("`{}` does not hold", statement.text)),
                None,
            ),
        }
    }
}

/// Whether the innermost plan ends by asking for a goal like its own, and has no values to pass down.
fn repeats_last(intention: &Intention, plan: &Plan, goal: &Event) -> bool {
    intention.frames.last().is_some_and(|frame| {
        let [old, new] = [&frame.event, goal].map(|event| event.literal.term.literal());
        plan.ends_at(frame.next as usize)
            && matches!(frame.event.change, Change::Achieve | Change::AchieveFailed)
            && frame.event.literal.variables + goal.literal.variables == 0
            && old.zip(new).is_some_and(|(old, new)| old.has_head_of(&new))
    })
}
