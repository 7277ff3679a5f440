//! A compiled program. Any number of agents can share one.

mod compiler;
mod terms;
mod warnings;

use rustc_hash::FxHashMap;

use crate::{
    Diagnostic,
    term::{DetachedTerm, EventKind, Name, PredicateKey, Term},
};

/// The beliefs, rules, goals and plans of a source.
#[derive(Debug, Default)]
pub struct Program {
    /// The initial beliefs, each with the number of its predicate's rules that come before it.
    pub(crate) beliefs: Vec<(Term, u32)>,
    pub(crate) goals: Vec<DetachedTerm>,
    pub(crate) plans: Vec<Plan>,
    predicates: FxHashMap<PredicateKey, Predicate>,
    /// What holds for a predicate that the program does not name: the plans whose trigger is a variable.
    catch_all: Predicate,
    /// The percepts whose coming and going some plan is triggered by or waits for, and their names.
    pub(crate) watched: Vec<(usize, Name)>,
    /// A hash of the texts, of how they include each other, and of the percepts. Files' names are no part of it. Packed
    /// agents store it.
    pub(crate) fingerprint: u64,
    pub(crate) source_bytes: u64,
    warnings: Vec<Diagnostic>,
}

/// All that a program says about the literals with one name, arity and sign.
#[derive(Clone, Debug, Default)]
pub(crate) struct Predicate {
    pub rules: Vec<Rule>,
    /// The predicate's index in the vocabulary, if it is a percept.
    pub percept: Option<usize>,
    /// For each [`EventKind`], indices into [`Program::plans`].
    pub plans: [Vec<u32>; EventKind::COUNT],
    /// Whether any of those plans' triggers can observe an event's annotations.
    pub reads_annotations: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub head: Term,
    pub body: Option<Term>,
    pub variables: u32,
}

#[derive(Debug)]
pub(crate) struct Plan {
    /// The plan's label, or else its trigger as written.
    pub title: Box<str>,
    pub file: Name,
    pub line: u32,
    pub event_kind: EventKind,
    pub trigger: Term,
    pub context: Vec<Condition>,
    pub body: Vec<Statement>,
    pub variables: Vec<Name>,
    pub atomic: bool,
    pub priority: Option<f64>,
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub formula: Term,
    pub text: Box<str>,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub step: Step,
    /// Where a `Jump` goes, and where an `If`, a `While` or a `For` goes when it has no solution.
    pub jump: usize,
    pub line: u32,
    pub text: Box<str>,
}

#[derive(Debug)]
pub(crate) enum Step {
    Achieve(Term),
    Spawn(Term),
    Test(Term),
    Check(Term),
    Add {
        literal: Term,
        focus: Focus,
        last: bool,
    },
    Remove(Term, Focus),
    Replace(Term),
    /// An external action, an effect, or a variable that holds either.
    Do(Term),
    If(Term),
    Jump,
    BeginWhile,
    While(Term),
    /// Finds every solution before the first round. `unknowns` holds the variables of `query`.
    BeginFor {
        query: Term,
        unknowns: Term,
    },
    For {
        unknowns: Term,
    },
}

/// Which intention the plan for a change of belief runs in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Focus {
    Same,
    New,
}

impl Plan {
    pub fn name(&self) -> String {
        format!("{} ({}:{})", self.title, self.file, self.line)
    }

    /// Whether nothing is left to do from this step on.
    pub fn ends_at(&self, mut step: usize) -> bool {
        while let Some(Statement { step: Step::Jump, jump, .. }) = self.body.get(step) {
            step = *jump;
        }
        step == self.body.len()
    }

    /// How many of its loops are under way when this step is next.
    pub fn loops_around(&self, step: usize) -> usize {
        let earlier = self.body.iter().take(step + 1);
        earlier.filter(|top| matches!(top.step, Step::While(_) | Step::For { .. }) && step < top.jump).count()
    }
}

impl Program {
    /// What may be mistakes, but does not stop it from running.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The label or trigger of each plan, and where it is written. [`Request::plan`](crate::Request) is an index into
    /// these.
    pub fn plan_names(&self) -> impl Iterator<Item = String> {
        self.plans.iter().map(Plan::name)
    }

    /// Whether some plan's trigger might fit the goal.
    pub fn has_plan_for(&self, goal: &Term) -> bool {
        let Some(goal) = goal.literal() else { return false };
        self.predicate(goal.key()).plans[EventKind::Achieve as usize].iter().any(|&plan| {
            let wanted =
                self.plans[plan as usize].trigger.literal().map_or(&[][..], |trigger| trigger.arguments);
            wanted.iter().zip(goal.arguments).all(|(wanted, given)| wanted.shape().open || wanted == given)
        })
    }

    #[inline]
    pub(crate) fn predicate(&self, key: PredicateKey) -> &Predicate {
        self.predicates.get(&key).unwrap_or(&self.catch_all)
    }
}

#[doc(hidden)]
impl Program {
    /// The numbers of initial beliefs, rules, initial goals and plans.
    pub fn counts(&self) -> [usize; 4] {
        let rules = self.predicates.values().map(|predicate| predicate.rules.len()).sum();
        [self.beliefs.len(), rules, self.goals.len(), self.plans.len()]
    }
}
