//! Choosing a plan for an event, and ending it when it has succeeded.

use super::{
    Turn,
    failure::blame,
    intention::{Event, Frame, Intention, Standing},
};
use crate::{
    Candidate, Deliberation,
    limits::{Outcome, Trouble, over_limit},
    program::{Condition, Plan, Predicate},
    solver::{BOUND, Solver},
    term::{Closed, Form, Term},
};

/// Why a plan was not chosen.
enum Rejection {
    Trigger,
    /// The furthest part of its context that was reached.
    Context(usize),
}

impl<'a> Turn<'a> {
    pub(super) fn predicate_of(&self, event: &Event) -> &'a Predicate {
        self.program.predicate(event.literal.term.literal().map_or(0, |literal| literal.key()))
    }

    /// Puts a plan for the event on the intention. A goal that has none fails.
    pub(super) fn pursue(&mut self, intention: &mut Intention, event: Event) -> Outcome<()> {
        let unplanned = self.select(intention, event)?.filter(|event| event.change.failure().is_some());
        unplanned.map_or(Ok(()), |goal| self.give_up(intention, goal))
    }

    /// Puts the first plan that applies on the intention, or else hands the event back.
    pub(super) fn select(&mut self, intention: &mut Intention, event: Event) -> Outcome<Option<Event>> {
        let (program, predicate) = (self.program, self.predicate_of(&event));
        let with_source = predicate.reads_annotations.then(|| event.literal.with_source());
        let (literal, mark) = (with_source.as_ref().unwrap_or(&event.literal), intention.bindings.mark());
        let mut candidates = Vec::new();
        for &number in &predicate.plans[event.change as usize] {
            let plan = &program.plans[number as usize];
            let base = intention.bindings.allocate(plan.variables.len() as u32);
            let verdict = match self.solver(intention).applies(plan, base, literal) {
                Err(Trouble::Mistake(why)) => {
                    self.environment.warn(format!("{} was passed over: {why}", plan.name()));
                    Some(Rejection::Context(plan.context.len()))
                }
                verdict => verdict.map_err(|limit| blame(intention, &event, Some(plan), limit))?,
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
            let (standing, loops) = (intention.standing, intention.loops.len() as u32);
            if intention.frames.capacity() == 0 {
                intention.frames.reserve_exact(2);
            }
            intention.frames.push(Frame { event, plan: number, next: 0, base, mark, loops, standing });
            let priority = plan.priority.map_or(standing.priority, |priority| priority as f32);
            intention.standing = Standing { priority, atomic: plan.atomic || standing.atomic };
            return Ok(None);
        }
        self.explain(intention, &event, candidates, None);
        Ok(Some(event))
    }

    #[inline]
    fn explain(
        &mut self,
        intention: &Intention,
        event: &Event,
        candidates: Vec<Candidate>,
        chosen: Option<(&Plan, u32)>,
    ) {
        if !self.is_explained || (candidates.is_empty() && !event.is_goal()) {
            return;
        }
        let variables = chosen.iter().flat_map(|(plan, base)| plan.variables.iter().zip(*base..));
        let values = variables
            .map(|(name, variable)| (name, intention.bindings.glimpse(&Term::variable(variable), &mut 200)));
        let known = values.filter(|(name, value)| *name != "_" && !matches!(value.0, Form::Variable(_)));
        self.environment.explain(Deliberation {
            event: event.show(),
            candidates,
            bindings: known.map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            stack: intention.frames.iter().map(|frame| frame.event.show()).collect(),
        });
    }

    /// Ends the innermost plan as a success, and passes the values of its event's variables down.
    pub(super) fn succeed(&mut self, intention: &mut Intention) -> Outcome<()> {
        let Some(frame) = intention.frames.last() else { return Ok(()) };
        let count = frame.event.literal.variables;
        let base = frame.base + self.program.plans[frame.plan as usize].variables.len() as u32;
        if intention.frames.len() == 1
            && let Some(asker) = intention.asker.take()
        {
            let literal = frame.event.literal.term.clone();
            let answer = self.solver(intention).close(&literal, base)?.0;
            self.reply(&asker, "tell", &answer.term)?;
        }
        if intention.pop_with_ground_values(base) {
            return Ok(());
        }
        let values =
            self.solver(intention).close(&Term::list((0..count).map(Term::variable).collect()), base)?.0;
        let Some(event) = intention.pop().filter(|event| !event.origins.is_empty()) else { return Ok(()) };
        let origins = Term::list(event.origins.into_iter().map(Term::variable).collect());
        self.solver(intention).unify_closed(&origins, BOUND, &values).map(drop)
    }
}

impl Solver<'_> {
    /// `None` if the plan applies, and then its variables and the event's are bound.
    #[inline]
    fn applies(&mut self, plan: &Plan, base: u32, literal: &Closed) -> Outcome<Option<Rejection>> {
        self.spend(1)?;
        let mut reached = None;
        let mut context = |solver: &mut Self| solver.meets(&plan.context, 0, base, &mut reached);
        let holds = match plan.trigger.literal() {
            Some(trigger) => self.each_match(trigger, base, literal, &mut context)?,
            None => self.unify_closed(&plan.trigger, base, literal)? && context(self)?,
        };
        Ok((!holds).then(|| reached.map_or(Rejection::Trigger, Rejection::Context)))
    }

    fn meets(
        &mut self,
        context: &[Condition],
        part: usize,
        base: u32,
        reached: &mut Option<usize>,
    ) -> Outcome<bool> {
        let Some(condition) = context.get(part) else { return Ok(true) };
        *reached = (*reached).max(Some(part));
        self.deeper(|solver| {
            solver
                .solve(&condition.formula, base, &mut |solver| solver.meets(context, part + 1, base, reached))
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
