//! What becomes of an intention when a step fails, or a limit is reached.

use super::{
    Turn,
    intention::{Event, Frame, Intention, State},
};
use crate::{
    limits::{Outcome, Trouble},
    program::{Plan, Statement},
    term::{Change, Closed, List, Term},
};

/// What went wrong. A failure plan sees it as annotations of its event.
pub(super) struct Failure {
    pub kind: &'static str,
    pub message: String,
    /// The environment's word for why an action failed.
    pub reason: Option<Term>,
    /// Whether it shows a mistake in the program, and not in the world.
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
            let Err(next) = self.fail(intention, Failure::new("ia_failed", &**message).bug_if(true), None)
            else {
                return;
            };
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
        self.environment.intention_failed();
        self.environment.crash(format!("{what}: {why}"));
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

    /// Fails a goal that has found no plan.
    pub(super) fn give_up(&mut self, intention: &mut Intention, goal: Event) -> Outcome<()> {
        let failure = match self.predicate_of(&goal).plans[goal.change as usize].len() {
            0 => Failure::new("no_relevant", format!("there is no plan for {}", brief(goal.show())))
                .bug_if(goal.change == Change::Achieve),
            _ => Failure::new("no_applicable", format!("no plan applies to {}", brief(goal.show()))),
        };
        self.fail(intention, failure, Some(goal))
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
        let text = match (outermost, intention.asker.take()) {
            (Some(question), Some(asker)) => return self.reply(&asker, "untell", &question.literal.term),
            (Some(event), None) => {
                format!("{} failed{whereabouts}: {}", brief(event.show()), failure.message)
            }
            (None, _) => failure.message,
        };
        self.environment.intention_failed();
        match failure.is_bug {
            true => self.environment.crash(text),
            false => self.environment.warn(text),
        }
        Ok(())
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
