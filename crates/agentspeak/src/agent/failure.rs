//! What becomes of an intention when a step fails, or a limit is reached.

use super::{
    Turn,
    intention::{ActiveIntention, Event, Frame, IntentionState},
};
use crate::{
    error::{EvalError, EvalResult},
    program::{Plan, Statement},
    term::{DetachedTerm, EventKind, List, Term},
};

/// What went wrong. A failure plan sees it as annotations of its event.
pub(super) struct Failure {
    pub kind: &'static str,
    pub message: String,
    /// The environment's word for why an action failed.
    pub reason: Option<Term>,
    /// Whether the program is at fault, rather than the world.
    pub is_bug: bool,
}

impl Failure {
    pub fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), reason: None, is_bug: false }
    }

    pub fn bug_if(self, is_bug: bool) -> Self {
        Self { is_bug, ..self }
    }
}

impl<'a> Turn<'a> {
    /// Runs `work` on an intention, and handles its error: a mistake fails the plan, and a limit drops the intention.
    #[inline]
    pub(super) fn run_guarded(
        &mut self,
        intention: &mut ActiveIntention,
        work: impl FnOnce(&mut Self, &mut ActiveIntention) -> EvalResult<()>,
    ) {
        let before = intention.steps;
        if let Err(error) = work(self, intention) {
            self.handle_error(intention, error);
        }
        self.steps += intention.steps.saturating_sub(before);
    }

    #[cold]
    fn handle_error(&mut self, intention: &mut ActiveIntention, mut error: EvalError) {
        if let EvalError::Mistake(message) = &error {
            let Err(next) = self.fail(intention, Failure::new("ia_failed", &**message).bug_if(true), None)
            else {
                return;
            };
            error = next;
        }
        let (what, why) = match error {
            EvalError::LimitBetweenPlans(report) => *report,
            EvalError::Limit(why) | EvalError::Mistake(why) => {
                let dropped = |frame: &Frame| {
                    format!("{} was dropped{}", truncated(frame.event.show()), self.location(intention))
                };
                (intention.frames.first().map_or("a change was refused".into(), dropped), why)
            }
        };
        self.environment.intention_failed();
        self.environment.crash(format!("{what}: {why}"));
        intention.frames.clear();
    }

    /// The step that an intention took last.
    fn last_step(&self, intention: &ActiveIntention) -> Option<(&'a Plan, &'a Statement)> {
        let frame = intention.frames.last()?;
        let plan = &self.program.plans[frame.plan as usize];
        Some((plan, plan.body.get((frame.next as usize).saturating_sub(1))?))
    }

    fn location(&self, intention: &ActiveIntention) -> String {
        self.last_step(intention)
            .map_or(String::new(), |(plan, step)| format!(" at {}:{}", plan.file, step.line))
    }

    /// Fails a goal that has found no plan.
    pub(super) fn fail_unplanned(&mut self, intention: &mut ActiveIntention, goal: Event) -> EvalResult<()> {
        let failure = match self.predicate_of(&goal).plans[goal.kind as usize].len() {
            0 => Failure::new("no_relevant", format!("there is no plan for {}", truncated(goal.show())))
                .bug_if(goal.kind == EventKind::Achieve),
            _ => Failure::new("no_applicable", format!("no plan applies to {}", truncated(goal.show()))),
        };
        self.fail(intention, failure, Some(goal))
    }

    /// Unwinds the intention until a failure plan applies to one of its goals. It starts from `unplanned`, a goal that
    /// found no plan, and goes on from the innermost plan outwards.
    pub(super) fn fail(
        &mut self,
        intention: &mut ActiveIntention,
        failure: Failure,
        mut unplanned: Option<Event>,
    ) -> EvalResult<()> {
        let last_step = self.last_step(intention);
        let location = self.location(intention);
        let mut outermost = None;
        intention.state = IntentionState::Ready;
        loop {
            let scheduling = intention.scheduling;
            let Some(goal) = unplanned.take().or_else(|| intention.pop()) else { break };
            let plan = last_step.map(|(plan, _)| plan);
            self.solver(intention)
                .count_steps(1)
                .map_err(|limit| name_event_in_limit(intention, &goal, plan, limit))?;
            if let Some((kind, literal)) = goal.kind.failure().zip(goal.literal.term.literal()) {
                let predicate = self.predicate_of(&goal);
                let term = if predicate.reads_annotations || self.is_explained {
                    // A goal that `-!G <- !G` retries has these annotations already, and must not grow with each try.
                    let known = literal.annotations.items();
                    let mut new = annotations(&failure, last_step);
                    new.retain(|one| !known.contains(one));
                    literal.with_annotations(List::of([known, &new].concat()))
                } else {
                    goal.literal.term.clone()
                };
                let event = Event {
                    kind,
                    literal: DetachedTerm { term, ..goal.literal },
                    origins: goal.origins.clone(),
                };
                let callers_scheduling = std::mem::replace(&mut intention.scheduling, scheduling);
                if self.select_plan(intention, event)?.is_none() {
                    if let Some(frame) = intention.frames.last_mut() {
                        frame.scheduling = callers_scheduling;
                    }
                    return Ok(());
                }
                intention.scheduling = callers_scheduling;
            }
            outermost = Some(goal);
        }
        let text = match (outermost, intention.asker.take()) {
            (Some(question), Some(asker)) => return self.reply(&asker, "untell", &question.literal.term),
            (Some(event), None) => {
                format!("{} failed{location}: {}", truncated(event.show()), failure.message)
            }
            (None, _) => failure.message,
        };
        self.environment.intention_failed();
        if failure.is_bug {
            self.environment.crash(text);
        } else {
            self.environment.warn(text);
        }
        Ok(())
    }
}

/// Adds the event to a limit's error, if the intention has no plan left for the message to name.
#[cold]
pub(super) fn name_event_in_limit(
    intention: &ActiveIntention,
    event: &Event,
    plan: Option<&Plan>,
    error: EvalError,
) -> EvalError {
    match error {
        EvalError::Limit(why) if intention.is_over() => {
            let location = plan.map_or(String::new(), |plan| format!(" at {}:{}", plan.file, plan.line));
            EvalError::LimitBetweenPlans(
                (format!("{} was dropped{location}", truncated(event.show())), why).into(),
            )
        }
        other => other,
    }
}

fn annotations(failure: &Failure, step: Option<(&Plan, &Statement)>) -> Vec<Term> {
    let mut all = vec![("error", Term::atom(failure.kind)), ("error_msg", Term::text(&failure.message))];
    if let Some(reason) = &failure.reason {
        all.push(("outcome", reason.clone()));
    }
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

/// Cuts a text short enough for a message.
fn truncated(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(120) {
        text.replace_range(end.., "…");
    }
    text
}
