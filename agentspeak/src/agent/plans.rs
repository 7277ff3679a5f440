//! Choosing a plan for an event, ending one, and failure.

use super::{
    Turn,
    intention::{Event, Frame, Intention, Standing, State},
};
use crate::{
    Candidate, Deliberation,
    limits::{Outcome, Trouble, over_limit},
    program::{Condition, Plan, Predicate, Statement},
    solver::{BOUND, Solver},
    term::{Closed, Form, List, Term},
};

/// What went wrong. A failure plan sees it as annotations of its event.
pub(super) struct Failure {
    pub kind: &'static str,
    pub message: String,
    /// The environment's word for why an action failed.
    pub reason: Option<Term>,
}

impl Failure {
    pub fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), reason: None }
    }
}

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

    /// Does some work on an intention. A mistake fails its plan, and a limit drops it.
    #[inline]
    pub(super) fn guard(
        &mut self,
        intention: &mut Intention,
        work: impl FnOnce(&mut Self, &mut Intention) -> Outcome<()>,
    ) {
        let before = intention.steps;
        if let Err(trouble) = work(self, intention) {
            self.answer_for(intention, trouble);
        }
        self.steps += intention.steps.saturating_sub(before);
    }

    #[cold]
    fn answer_for(&mut self, intention: &mut Intention, mut trouble: Trouble) {
        if let Trouble::Mistake(message) = &trouble {
            let Err(next) = self.fail(intention, Failure::new("ia_failed", &**message), None) else { return };
            trouble = next;
        }
        let (what, why) = match trouble {
            Trouble::Unframed(blamed) => *blamed,
            Trouble::Limit(why) | Trouble::Mistake(why) => {
                let dropped = |frame: &Frame| {
                    format!("{} was dropped{}", brief(frame.event.show()), self.whereabouts(intention))
                };
                (intention.frames.first().map_or("a change was refused".into(), dropped), why)
            }
        };
        self.environment.warn(format!("{what}: {why}"));
        intention.frames.clear();
    }

    /// The step that an intention took last.
    fn last_step(&self, intention: &Intention) -> Option<(&'a Plan, &'a Statement)> {
        let frame = intention.frames.last()?;
        let plan = &self.program.plans[frame.plan as usize];
        Some((plan, plan.body.get((frame.next as usize).saturating_sub(1))?))
    }

    fn whereabouts(&self, intention: &Intention) -> String {
        self.last_step(intention)
            .map_or(String::new(), |(plan, step)| format!(" at {}:{}", plan.file, step.line))
    }

    /// Puts a plan for the event on the intention. A goal that has none fails.
    pub(super) fn pursue(&mut self, intention: &mut Intention, event: Event) -> Outcome<()> {
        let unplanned = self.select(intention, event)?.filter(|event| event.change.failure().is_some());
        unplanned.map_or(Ok(()), |goal| self.give_up(intention, goal))
    }

    /// Fails a goal that has found no plan.
    pub(super) fn give_up(&mut self, intention: &mut Intention, goal: Event) -> Outcome<()> {
        let failure = match self.predicate_of(&goal).plans[goal.change as usize].len() {
            0 => Failure::new("no_relevant", format!("there is no plan for {}", brief(goal.show()))),
            _ => Failure::new("no_applicable", format!("no plan applies to {}", brief(goal.show()))),
        };
        self.fail(intention, failure, Some(goal))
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
        let (count, literal) = (frame.event.literal.variables, frame.event.literal.term.clone());
        let base = frame.base + self.program.plans[frame.plan as usize].variables.len() as u32;
        if intention.frames.len() == 1
            && let Some(asker) = intention.asker.take()
        {
            let answer = self.solver(intention).close(&literal, base)?.0;
            self.reply(&asker, "tell", &answer.term)?;
        }
        if count == 0 {
            intention.pop();
            return Ok(());
        }
        let values =
            self.solver(intention).close(&Term::list((0..count).map(Term::variable).collect()), base)?.0;
        let Some(event) = intention.pop().filter(|event| !event.origins.is_empty()) else { return Ok(()) };
        let origins = Term::list(event.origins.into_iter().map(Term::variable).collect());
        self.solver(intention).unify_closed(&origins, BOUND, &values).map(drop)
    }

    /// Gives up plans, from `unplanned` if a goal found none and then from the innermost outwards, until a failure
    /// plan applies to one of their goals.
    pub(super) fn fail(
        &mut self,
        intention: &mut Intention,
        failure: Failure,
        mut unplanned: Option<Event>,
    ) -> Outcome<()> {
        let (last_step, whereabouts) = (self.last_step(intention), self.whereabouts(intention));
        let mut outermost = None;
        intention.state = State::Ready;
        loop {
            let standing = intention.standing;
            let Some(goal) = unplanned.take().or_else(|| intention.pop()) else { break };
            let plan = last_step.map(|(plan, _)| plan);
            self.solver(intention).spend(1).map_err(|limit| blame(intention, &goal, plan, limit))?;
            if let Some((change, literal)) = goal.change.failure().zip(goal.literal.term.literal()) {
                let predicate = self.predicate_of(&goal);
                let term = if predicate.reads_annotations || self.is_explained {
                    // A goal that `-!G <- !G` tries again has them already, and must not grow with each try.
                    let (known, mut new) = (literal.annotations.items(), annotations(&failure, last_step));
                    new.retain(|one| !known.contains(one));
                    literal.with_annotations(List::of([known, &new].concat()))
                } else {
                    goal.literal.term.clone()
                };
                let event =
                    Event { change, literal: Closed { term, ..goal.literal }, origins: goal.origins.clone() };
                let beneath = std::mem::replace(&mut intention.standing, standing);
                if self.select(intention, event)?.is_none() {
                    intention.frames.last_mut().into_iter().for_each(|frame| frame.standing = beneath);
                    return Ok(());
                }
                intention.standing = beneath;
            }
            outermost = Some(goal);
        }
        match (outermost, intention.asker.take()) {
            (Some(question), Some(asker)) => return self.reply(&asker, "untell", &question.literal.term),
            (Some(event), None) => {
                self.environment.warn(format!(
                    "{} failed{whereabouts}: {}",
                    brief(event.show()),
                    failure.message
                ));
            }
            (None, _) => self.environment.warn(failure.message),
        }
        Ok(())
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

/// Names the event in a limit, if the intention has no plan left to be named by.
#[cold]
pub(super) fn blame(intention: &Intention, event: &Event, plan: Option<&Plan>, trouble: Trouble) -> Trouble {
    match trouble {
        Trouble::Limit(why) if intention.is_over() => {
            let place = plan.map_or(String::new(), |plan| format!(" at {}:{}", plan.file, plan.line));
            Trouble::Unframed((format!("{} was dropped{place}", brief(event.show())), why).into())
        }
        other => other,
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

fn annotations(failure: &Failure, step: Option<(&Plan, &Statement)>) -> Vec<Term> {
    let mut all = vec![("error", Term::atom(failure.kind)), ("error_msg", Term::text(&failure.message))];
    all.extend(failure.reason.clone().map(|reason| ("outcome", reason)));
    if let Some((plan, step)) = step {
        let line = Term::number(step.line.into());
        all.extend([
            ("code", Term::text(&step.text)),
            ("code_src", Term::text(&plan.file)),
            ("code_line", line),
        ]);
    }
    all.into_iter().map(|(name, value)| Term::structure(name, [value])).collect()
}

/// Short enough for a message.
fn brief(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(120) {
        text.replace_range(end.., "…");
    }
    text
}
