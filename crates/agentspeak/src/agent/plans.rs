//! Choosing a plan for an event, and ending it when it has succeeded.

use super::{
    Turn,
    failure::name_event_in_limit,
    intention::{ActiveIntention, Event, Frame, Scheduling},
};
use crate::{
    Candidate, Deliberation,
    error::{EvalError, EvalResult, over_limit},
    program::{Condition, Plan, Predicate},
    solver::{ABSOLUTE, Solver},
    term::{DetachedTerm, Form, Term},
};

/// Why a plan was not chosen.
enum Rejection {
    Trigger,
    /// The index of the furthest part of the plan's context that was reached.
    Context(usize),
}

impl<'a> Turn<'a> {
    pub(super) fn predicate_of(&self, event: &Event) -> &'a Predicate {
        self.program.predicate(event.literal.term.literal().map_or(0, |literal| literal.key()))
    }

    /// Pushes a plan for the event onto the intention. A goal that has none fails.
    pub(super) fn select_plan_or_fail(
        &mut self,
        intention: &mut ActiveIntention,
        event: Event,
    ) -> EvalResult<()> {
        match self.select_plan(intention, event)? {
            Some(goal) if goal.kind.failure().is_some() => self.fail_unplanned(intention, goal),
            _ => Ok(()),
        }
    }

    /// Pushes the first applicable plan onto the intention. Returns the event if there is none.
    pub(super) fn select_plan(
        &mut self,
        intention: &mut ActiveIntention,
        event: Event,
    ) -> EvalResult<Option<Event>> {
        let program = self.program;
        let predicate = self.predicate_of(&event);
        let with_source = if predicate.reads_annotations { Some(event.literal.with_source()) } else { None };
        let literal = with_source.as_ref().unwrap_or(&event.literal);
        let mark = intention.bindings.mark();
        let mut candidates = Vec::new();
        for &number in &predicate.plans[event.kind as usize] {
            let plan = &program.plans[number as usize];
            let base = intention.bindings.allocate(plan.variables.len() as u32);
            let verdict = match self.solver(intention).rejection_of(plan, base, literal) {
                Err(EvalError::Mistake(why)) => {
                    self.environment.warn(format!("{} was passed over: {why}", plan.name()));
                    Some(Rejection::Context(plan.context.len()))
                }
                verdict => {
                    verdict.map_err(|limit| name_event_in_limit(intention, &event, Some(plan), limit))?
                }
            };
            if self.is_explained {
                candidates.push(candidate(plan, verdict.as_ref()));
            }
            if verdict.is_some() {
                intention.bindings.undo(mark);
                continue;
            }
            if intention.frames.len() >= self.limits.depth as usize {
                return over_limit(self.limits.depth, "plans within one another");
            }
            self.explain(intention, &event, candidates, Some((plan, base)));
            let scheduling = intention.scheduling;
            let loops = intention.loops.len() as u32;
            if intention.frames.capacity() == 0 {
                intention.frames.reserve_exact(2);
            }
            intention.frames.push(Frame { event, plan: number, next: 0, base, mark, loops, scheduling });
            let priority = plan.priority.map_or(scheduling.priority, |priority| priority as f32);
            intention.scheduling = Scheduling { priority, atomic: plan.atomic || scheduling.atomic };
            return Ok(None);
        }
        self.explain(intention, &event, candidates, None);
        Ok(Some(event))
    }

    #[inline]
    fn explain(
        &mut self,
        intention: &ActiveIntention,
        event: &Event,
        candidates: Vec<Candidate>,
        chosen: Option<(&Plan, u32)>,
    ) {
        if !self.is_explained || (candidates.is_empty() && !event.is_goal()) {
            return;
        }
        let variables = chosen.iter().flat_map(|(plan, base)| plan.variables.iter().zip(*base..));
        let values = variables
            .map(|(name, variable)| (name, intention.bindings.preview(&Term::variable(variable), &mut 200)));
        let known = values.filter(|(name, value)| *name != "_" && !matches!(value.0, Form::Variable(_)));
        self.environment.explain(Deliberation {
            event: event.show(),
            candidates,
            bindings: known.map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            stack: intention.frames.iter().map(|frame| frame.event.show()).collect(),
        });
    }

    /// Ends the innermost plan as a success, and returns the values of its event's variables to the calling plan.
    pub(super) fn succeed(&mut self, intention: &mut ActiveIntention) -> EvalResult<()> {
        let Some(frame) = intention.frames.last() else { return Ok(()) };
        let count = frame.event.literal.variables;
        let base = frame.base + self.program.plans[frame.plan as usize].variables.len() as u32;
        if intention.frames.len() == 1
            && let Some(asker) = intention.asker.take()
        {
            let literal = frame.event.literal.term.clone();
            let answer = self.solver(intention).detach(&literal, base)?.0;
            self.reply(&asker, "tell", &answer.term)?;
        }
        if intention.pop_with_ground_values(base) {
            return Ok(());
        }
        let values =
            self.solver(intention).detach(&Term::list((0..count).map(Term::variable).collect()), base)?.0;
        let Some(event) = intention.pop().filter(|event| !event.origins.is_empty()) else { return Ok(()) };
        let origins = Term::list(event.origins.into_iter().map(Term::variable).collect());
        self.solver(intention).unify_detached(&origins, ABSOLUTE, &values).map(drop)
    }
}

impl Solver<'_> {
    /// Returns why the plan does not apply. If it does, its variables and the event's are left bound.
    #[inline]
    fn rejection_of(
        &mut self,
        plan: &Plan,
        base: u32,
        literal: &DetachedTerm,
    ) -> EvalResult<Option<Rejection>> {
        self.count_steps(1)?;
        let mut reached = None;
        let mut context = |solver: &mut Self| solver.solve_context(&plan.context, 0, base, &mut reached);
        let holds = match plan.trigger.literal() {
            Some(trigger) => self.match_detached(trigger, base, literal, &mut context)?,
            None => self.unify_detached(&plan.trigger, base, literal)? && context(self)?,
        };
        if holds {
            return Ok(None);
        }
        Ok(Some(reached.map_or(Rejection::Trigger, Rejection::Context)))
    }

    fn solve_context(
        &mut self,
        context: &[Condition],
        part: usize,
        base: u32,
        reached: &mut Option<usize>,
    ) -> EvalResult<bool> {
        let Some(condition) = context.get(part) else { return Ok(true) };
        *reached = (*reached).max(Some(part));
        self.recurse(|solver| {
            solver.solve(&condition.formula, base, &mut |solver| {
                solver.solve_context(context, part + 1, base, reached)
            })
        })
    }
}

fn candidate(plan: &Plan, rejection: Option<&Rejection>) -> Candidate {
    let why = |rejection: &Rejection| match rejection {
        Rejection::Trigger => "its trigger does not fit".into(),
        Rejection::Context(part) => plan
            .context
            .get(*part)
            .map_or("it has a mistake".into(), |part| format!("`{}` does not hold", part.text)),
    };
    Candidate { plan: plan.name(), rejection: rejection.map(why) }
}
