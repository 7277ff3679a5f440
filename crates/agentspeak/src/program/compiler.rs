//! Gathers the clauses of a program's files.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Plan, Predicate, Program,
    warnings::{warning_about, warning_about_goal},
};
use crate::{
    Diagnostic, Diagnostics, Sources, Vocabulary,
    syntax::{Clause, Parser},
    term::{self, EventKind, PredicateKey, Term},
};

/// The most errors that are reported, and the most warnings.
const MAX_DIAGNOSTICS: usize = 20;
const MAX_INCLUDE_DEPTH: usize = 20;
/// The most plans whose trigger is a variable. Every predicate lists each of them, so memory grows with the product.
const MAX_CATCH_ALLS: usize = 100;

impl Program {
    /// Compiles the first of `sources`, for an environment with this vocabulary.
    pub fn compile(sources: &Sources, vocabulary: &Vocabulary) -> Result<Self, Diagnostics> {
        let mut compiler = Compiler {
            sources,
            vocabulary,
            program: Self::default(),
            errors: Vec::new(),
            included: vec![0],
            awaited: Vec::new(),
            goals: Vec::new(),
        };
        compiler.file(0, 0);
        if compiler.errors.is_empty() { Ok(compiler.finish()) } else { Err(Diagnostics(compiler.errors)) }
    }

    fn add_to_fingerprint(&mut self, bytes: &[u8]) {
        self.fingerprint = xxh3_64_with_seed(bytes, self.fingerprint);
    }

    fn predicate_mut(&mut self, key: PredicateKey) -> &mut Predicate {
        self.predicates.entry(key).or_insert_with(|| self.catch_all.clone())
    }

    fn add_plan(&mut self, plan: Plan) -> Result<(), String> {
        let number = self.plans.len() as u32;
        let trigger = plan.trigger.literal();
        let enter = |predicate: &mut Predicate| {
            predicate.plans[plan.event_kind as usize].push(number);
            predicate.reads_annotations |= trigger.is_none_or(|trigger| !trigger.annotations.is_empty());
        };
        match trigger {
            Some(trigger) => enter(self.predicate_mut(trigger.key())),
            None if self.catch_all.plans.iter().map(Vec::len).sum::<usize>() == MAX_CATCH_ALLS => {
                return Err(format!(
                    "a program has at most {MAX_CATCH_ALLS} plans whose trigger is a variable"
                ));
            }
            None => {
                for predicate in self.predicates.values_mut() {
                    enter(predicate);
                }
                enter(&mut self.catch_all);
            }
        }
        self.plans.push(plan);
        Ok(())
    }
}

struct Compiler<'a> {
    sources: &'a Sources,
    vocabulary: &'a Vocabulary,
    program: Program,
    errors: Vec<Diagnostic>,
    /// The files that have been compiled. Each is included only once.
    included: Vec<usize>,
    awaited: Vec<Term>,
    /// The goals that the program adopts, each with its file and its offset there.
    goals: Vec<(usize, usize, Term)>,
}

impl Compiler<'_> {
    fn file(&mut self, file: usize, depth: usize) {
        let (name, text) = &self.sources.files()[file];
        self.program.add_to_fingerprint(text.as_bytes());
        self.program.source_bytes += text.len() as u64;
        let mut parser = Parser::new(text);
        while let Some(clause) = parser.clause()
            && self.errors.len() < MAX_DIAGNOSTICS
        {
            let key_of = |head: &Term| head.literal().map_or(0, |head| head.key());
            match clause {
                Ok(Clause::Belief(belief)) => {
                    let rank = self.program.predicate(key_of(&belief)).rules.len() as u32;
                    self.program.beliefs.push((belief, rank));
                }
                Ok(Clause::Rule(rule)) => self.program.predicate_mut(key_of(&rule.head)).rules.push(rule),
                Ok(Clause::Goal(goal)) => self.program.goals.push(goal),
                Ok(Clause::Plan(offset, plan)) => {
                    if let Err(why) = self.program.add_plan(Plan { file: name.as_str().into(), ..*plan }) {
                        self.errors.push(self.sources.diagnostic(file, offset, why));
                    }
                }
                Ok(Clause::Include(offset, wanted)) => {
                    if let Err(why) = self.include(file, &wanted, depth) {
                        self.errors.push(self.sources.diagnostic(file, offset, why));
                    }
                }
                Err((offset, message)) => self.errors.push(self.sources.diagnostic(file, offset, message)),
            }
        }
        parser.actions.sort_by_key(|&(offset, _)| offset);
        let warnings = parser.actions.iter().filter_map(|(offset, action)| {
            warning_about(action, self.vocabulary).map(|text| self.sources.diagnostic(file, *offset, text))
        });
        let room = MAX_DIAGNOSTICS - self.program.warnings.len();
        self.program.warnings.extend(warnings.take(room));
        self.awaited.append(&mut parser.awaited);
        self.goals.extend(parser.goals.into_iter().map(|(offset, goal)| (file, offset, goal)));
    }

    fn include(&mut self, from: usize, wanted: &str, depth: usize) -> Result<(), String> {
        let Some(file) = self.sources.find(from, wanted) else {
            let hint =
                if wanted.starts_with("$j") { ": Jason's own libraries are not supported" } else { "" };
            return Err(format!("there is no {wanted:?} to include{hint}"));
        };
        if depth == MAX_INCLUDE_DEPTH {
            return Err(format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"));
        }
        let is_new = !self.included.contains(&file);
        self.program.add_to_fingerprint(&[is_new.into()]);
        if is_new {
            self.included.push(file);
            self.file(file, depth + 1);
        }
        Ok(())
    }

    fn finish(mut self) -> Program {
        let unplanned = self.goals.iter().filter_map(|(file, offset, goal)| {
            warning_about_goal(goal, &self.program).map(|text| self.sources.diagnostic(*file, *offset, text))
        });
        let mut unplanned = unplanned.take(MAX_DIAGNOSTICS - self.program.warnings.len()).collect();
        self.program.warnings.append(&mut unplanned);
        for (percept, (name, arity)) in self.vocabulary.percepts.iter().enumerate() {
            let key = term::key(name, *arity, false);
            self.program.add_to_fingerprint(format!("{name}/{arity}").as_bytes());
            let predicate = self.program.predicate_mut(key);
            predicate.percept = Some(percept);
            let triggers = [EventKind::BeliefAdded, EventKind::BeliefRemoved]
                .map(|kind| predicate.plans[kind as usize].len());
            let is_awaited =
                self.awaited.iter().any(|event| event.literal().is_none_or(|event| event.key() == key));
            if triggers != [0, 0] || is_awaited {
                self.program.watched.push((percept, name.as_str().into()));
            }
        }
        self.program
    }
}
