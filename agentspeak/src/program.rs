//! A compiled program. Any number of agents can share one.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Diagnostic, Diagnostics, Sources, Vocabulary,
    syntax::{Clause, Parser},
    term::{self, Change, Closed, Key, Name, Term},
};

/// Of errors, and of warnings.
const MOST_DIAGNOSTICS: usize = 20;
const DEEPEST_INCLUDE: usize = 20;

/// The beliefs, rules, goals and plans of a source.
#[derive(Debug, Default)]
pub struct Program {
    /// Each with the number of its predicate's rules that come before it.
    pub(crate) beliefs: Vec<(Term, u32)>,
    pub(crate) goals: Vec<Closed>,
    pub(crate) plans: Vec<Plan>,
    predicates: FxHashMap<Key, Predicate>,
    /// What holds for a predicate that the program does not name: the plans whose trigger is a variable.
    unnamed: Predicate,
    /// The percepts whose coming and going some plan is triggered by or waits for, and their names.
    pub(crate) watched: Vec<(usize, Name)>,
    /// A hash of its texts, of how they include each other, and of the percepts. Files' names are no part of it.
    pub(crate) fingerprint: u64,
    pub(crate) source_bytes: u64,
    warnings: Vec<Diagnostic>,
}

/// All that a program says about the literals with one name, arity and sign.
#[derive(Clone, Debug, Default)]
pub(crate) struct Predicate {
    pub rules: Vec<Rule>,
    /// Its place in the vocabulary.
    pub percept: Option<usize>,
    /// For each [`Change`], places in [`Program::plans`].
    pub plans: [Vec<u32>; Change::COUNT],
    /// Whether any of their triggers can tell what annotations an event has.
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
    /// Its label, or else its trigger as written.
    pub title: Box<str>,
    pub file: Name,
    pub line: u32,
    pub change: Change,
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
    /// An external action, a deed, or a variable that holds either.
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
    /// Compiles the first of `sources`, for an environment with this vocabulary.
    pub fn compile(sources: &Sources, vocabulary: &Vocabulary) -> Result<Self, Diagnostics> {
        let (program, errors) = (Self::default(), Vec::new());
        let mut compiler =
            Compiler { sources, vocabulary, program, errors, included: vec![0], awaited: Vec::new() };
        compiler.file(0, 0);
        if compiler.errors.is_empty() { Ok(compiler.finish()) } else { Err(Diagnostics(compiler.errors)) }
    }

    /// What may be mistakes, but does not stop it from running.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// How many it has of initial beliefs, rules, initial goals and plans.
    pub fn counts(&self) -> [usize; 4] {
        let rules = self.predicates.values().map(|predicate| predicate.rules.len()).sum();
        [self.beliefs.len(), rules, self.goals.len(), self.plans.len()]
    }

    /// The label or trigger of each plan, and where it is written. [`Request::plan`](crate::Request) is a place here.
    pub fn plan_names(&self) -> impl Iterator<Item = String> {
        self.plans.iter().map(Plan::name)
    }

    /// Whether some plan's trigger might fit the goal.
    pub fn has_plan_for(&self, goal: &Term) -> bool {
        let Some(goal) = goal.literal() else { return false };
        self.predicate(goal.key()).plans[Change::Achieve as usize].iter().any(|&plan| {
            let wanted =
                self.plans[plan as usize].trigger.literal().map_or(&[][..], |trigger| trigger.arguments);
            wanted.iter().zip(goal.arguments).all(|(wanted, given)| wanted.shape().open || wanted == given)
        })
    }

    #[inline]
    pub(crate) fn predicate(&self, key: Key) -> &Predicate {
        self.predicates.get(&key).unwrap_or(&self.unnamed)
    }

    fn stamp(&mut self, bytes: &[u8]) {
        self.fingerprint = xxh3_64_with_seed(bytes, self.fingerprint);
    }

    fn predicate_mut(&mut self, key: Key) -> &mut Predicate {
        self.predicates.entry(key).or_insert_with(|| self.unnamed.clone())
    }

    fn add_plan(&mut self, plan: Plan) {
        let (number, trigger) = (self.plans.len() as u32, plan.trigger.literal());
        let enter = |predicate: &mut Predicate| {
            predicate.plans[plan.change as usize].push(number);
            predicate.reads_annotations |= trigger.is_none_or(|trigger| !trigger.annotations.is_empty());
        };
        match trigger {
            Some(trigger) => enter(self.predicate_mut(trigger.key())),
            None => self.predicates.values_mut().chain([&mut self.unnamed]).for_each(enter),
        }
        self.plans.push(plan);
    }
}

struct Compiler<'a> {
    sources: &'a Sources,
    vocabulary: &'a Vocabulary,
    program: Program,
    errors: Vec<Diagnostic>,
    /// Each file is taken in once.
    included: Vec<usize>,
    awaited: Vec<Term>,
}

impl Compiler<'_> {
    fn file(&mut self, file: usize, depth: usize) {
        let (name, text) = &self.sources.files()[file];
        self.program.stamp(text.as_bytes());
        self.program.source_bytes += text.len() as u64;
        let mut parser = Parser::new(text);
        while let Some(clause) = parser.clause().filter(|_| self.errors.len() < MOST_DIAGNOSTICS) {
            let key_of = |head: &Term| head.literal().map_or(0, |head| head.key());
            match clause {
                Ok(Clause::Belief(belief)) => {
                    let rank = self.program.predicate(key_of(&belief)).rules.len() as u32;
                    self.program.beliefs.push((belief, rank));
                }
                Ok(Clause::Rule(rule)) => self.program.predicate_mut(key_of(&rule.head)).rules.push(rule),
                Ok(Clause::Goal(goal)) => self.program.goals.push(goal),
                Ok(Clause::Plan(plan)) => self.program.add_plan(Plan { file: name.as_str().into(), ..*plan }),
                Ok(Clause::Include(offset, wanted)) => {
                    let refused = self.include(file, &wanted, depth).err();
                    self.errors.extend(refused.map(|why| self.sources.diagnostic(file, offset, why)));
                }
                Err((offset, message)) => self.errors.push(self.sources.diagnostic(file, offset, message)),
            }
        }
        for (offset, action) in &parser.actions {
            let signature = action.as_structure().map(|(name, arguments)| (name.to_owned(), arguments.len()));
            if let Some((name, arity)) =
                signature.filter(|signature| !self.vocabulary.actions.contains(signature))
            {
                parser
                    .warnings
                    .push((*offset, format!("there is no action `{name}` with {arity} arguments")));
            }
        }
        parser.warnings.sort();
        let room = MOST_DIAGNOSTICS.saturating_sub(self.program.warnings.len());
        let warnings = parser.warnings.iter().take(room);
        self.program
            .warnings
            .extend(warnings.map(|(offset, text)| self.sources.diagnostic(file, *offset, text)));
        self.awaited.append(&mut parser.awaited);
    }

    fn include(&mut self, from: usize, wanted: &str, depth: usize) -> Result<(), String> {
        let Some(file) = self.sources.find(from, wanted) else {
            let hint =
                if wanted.starts_with("$j") { ": Jason's own libraries are not supported" } else { "" };
            return Err(format!("there is no {wanted:?} to include{hint}"));
        };
        if depth == DEEPEST_INCLUDE {
            return Err(format!("includes are nested more than {DEEPEST_INCLUDE} deep"));
        }
        let is_new = !self.included.contains(&file);
        self.program.stamp(&[is_new.into()]);
        if is_new {
            self.included.push(file);
            self.file(file, depth + 1);
        }
        Ok(())
    }

    fn finish(mut self) -> Program {
        for (percept, (name, arity)) in self.vocabulary.percepts.iter().enumerate() {
            let key = term::key(name, *arity, false);
            self.program.stamp(format!("{name}/{arity}").as_bytes());
            let predicate = self.program.predicate_mut(key);
            predicate.percept = Some(percept);
            let triggers =
                [Change::Believed, Change::Forgotten].map(|change| predicate.plans[change as usize].len());
            let is_awaited =
                self.awaited.iter().any(|event| event.literal().is_none_or(|event| event.key() == key));
            if triggers != [0, 0] || is_awaited {
                self.program.watched.push((percept, name.as_str().into()));
            }
        }
        self.program
    }
}
