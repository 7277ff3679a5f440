//! Answers queries, depth first and with backtracking. It changes nothing of an agent but one intention's bindings.
//!
//! A term goes together with a base, which is added to the numbers of its variables. Those in bindings have the
//! base [`BOUND`].

mod arithmetic;
mod bindings;
mod lists;
mod queries;
mod resolve;
mod unify;

use std::{borrow::Cow, cmp::Ordering};

use self::bindings::Peek;
pub(crate) use self::{
    bindings::{BOUND, Bindings, Mark},
    resolve::Origins,
};
use crate::{
    Environment, Limits, Program, Rows,
    agent::{Agent, Frame, first_argument_hash},
    limits::{Outcome, mistake, over_limit},
    program::Rule,
    term::{Closed, Compound, Form, Head, Kind, List, Literal, Relation, Term},
};

/// What to do with a solution. True ends the search and keeps the bindings; false asks for another.
pub(crate) type Then<'k, 'a> = &'k mut dyn FnMut(&mut Solver<'a>) -> Outcome<bool>;

pub(crate) struct Solver<'a> {
    pub program: &'a Program,
    pub limits: &'a Limits,
    pub environment: &'a mut dyn Environment,
    /// It lacks the intention in hand, whose parts follow.
    pub agent: &'a Agent,
    pub frames: &'a [Frame],
    pub bindings: &'a mut Bindings,
    pub steps: &'a mut u64,
    pub depth: u32,
}

impl<'a> Solver<'a> {
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Outcome<()> {
        *self.steps += steps as u64;
        if *self.steps > self.limits.steps {
            over_limit(self.limits.steps, "steps without a pause")
        } else {
            Ok(())
        }
    }

    /// Every recursion that a program can make as deep as it likes goes through here.
    #[inline]
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= self.limits.depth {
            return over_limit(self.limits.depth, "goals within one another");
        }
        self.depth += 1;
        let result = if self.depth.is_multiple_of(16) {
            stacker::maybe_grow(256 << 10, 4 << 20, || work(self))
        } else {
            work(self)
        };
        self.depth -= 1;
        result
    }

    /// Whether a formula has a solution. The bindings of the first are kept.
    #[inline]
    pub fn holds(&mut self, formula: &Term, base: u32) -> Outcome<bool> {
        self.attempt(|solver| solver.solve(formula, base, &mut |_| Ok(true)))
    }

    /// Undoes the bindings that `work` has made, unless it comes out true.
    #[inline]
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Outcome<bool>) -> Outcome<bool> {
        let mark = self.bindings.mark();
        let result = work(self);
        if !matches!(result, Ok(true)) {
            self.bindings.undo(mark);
        }
        result
    }

    /// `template` in each solution of `formula`.
    pub fn find_all(&mut self, template: &Term, formula: &Term, base: u32) -> Outcome<Vec<Closed>> {
        let (mut found, mut size) = (Vec::new(), 0);
        self.attempt(|solver| {
            solver.solve(formula, base, &mut |solver| {
                let solution = solver.close(template, base)?.0;
                size += u64::from(solution.term.shape().size);
                found.push(solution);
                let most = solver.limits.belief_size;
                if size > most { over_limit(most, "parts in the solutions of one query") } else { Ok(false) }
            })
        })?;
        Ok(found)
    }

    /// Calls `then` for each solution, until it returns true. Otherwise it may leave bindings to be undone.
    pub fn solve(&mut self, formula: &Term, base: u32, then: Then<'_, 'a>) -> Outcome<bool> {
        self.spend(1)?;
        let (formula, base) = self.walk(formula, base);
        let compound = match &formula.0 {
            Form::Atom(name) if name == "true" => return then(self),
            Form::Atom(name) if name == "false" => return Ok(false),
            Form::Compound(compound) if compound.head.kind != Kind::Literal => compound,
            Form::Variable(_) => return self.any_belief(&formula, base, then),
            _ => {
                let Some(literal) = formula.literal() else {
                    return mistake(format!("{formula} is neither true nor false"));
                };
                return self.deeper(|solver| solver.believed(literal, base, then));
            }
        };
        let Compound { head: Head { kind, name, .. }, arguments, .. } = &**compound;
        match *kind {
            Kind::Relation(relation) => {
                Ok(self.relates(relation, &arguments[0], &arguments[1], base)? && then(self)?)
            }
            Kind::Not => {
                let mark = self.bindings.mark();
                let holds = self.deeper(|solver| solver.holds(&arguments[0], base))?;
                self.bindings.undo(mark);
                Ok(!holds && then(self)?)
            }
            Kind::And => self.all(arguments, base, then),
            Kind::Or => {
                self.deeper(|solver| solver.first_of(arguments, |solver, one| solver.solve(one, base, then)))
            }
            Kind::Query(query) => self.deeper(|solver| solver.query(query, name, arguments, base, then)),
            Kind::Qualified => match self.resolve(&formula, base)? {
                open if open.kind() == Some(Kind::Qualified) => self.any_belief(&open, BOUND, then),
                literal => self.deeper(|solver| solver.solve(&literal, BOUND, then)),
            },
            Kind::Unknown => mistake(format!("`{name}` is not a known internal action")),
            Kind::Deed(_) => mistake(format!("`{name}` must be a statement of its own")),
            _ => mistake(format!("{formula} is neither true nor false")),
        }
    }

    fn all(&mut self, mut formulas: &[Term], base: u32, then: Then<'_, 'a>) -> Outcome<bool> {
        // What has at most one solution needs no place on the stack.
        while let [first, rest @ ..] = formulas
            && let Some(Compound { head: Head { kind: Kind::Relation(relation), .. }, arguments, .. }) =
                first.as_compound()
        {
            self.spend(1)?;
            if !self.relates(*relation, &arguments[0], &arguments[1], base)? {
                return Ok(false);
            }
            formulas = rest;
        }
        match formulas {
            [] => then(self),
            [first, rest @ ..] => {
                self.deeper(|solver| solver.solve(first, base, &mut |solver| solver.all(rest, base, then)))
            }
        }
    }

    /// Tries `options` in turn, each from the same bindings.
    #[inline]
    pub fn first_of<T>(
        &mut self,
        options: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> Outcome<bool>,
    ) -> Outcome<bool> {
        for option in options {
            self.spend(1)?;
            if self.attempt(|solver| work(solver, option))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Percepts come first. Beliefs and rules follow in the order of the source, with newer beliefs ahead of them.
    fn believed(&mut self, wanted: Literal, base: u32, then: Then<'_, 'a>) -> Outcome<bool> {
        let (key, agent) = (wanted.key(), self.agent);
        let predicate = self.program.predicate(key);
        if let Some(percept) = predicate.percept
            && self.perceived(percept, wanted, base, then)?
        {
            return Ok(true);
        }
        let mut tried = 0;
        if let Some(beliefs) = agent.beliefs.under(key) {
            let first =
                wanted.arguments.first().map_or(0, |first| first_argument_hash(&self.walk(first, base).0));
            self.spend(beliefs.len() / 16)?;
            for belief in beliefs.iter().filter(|belief| belief.may_start_with(first)) {
                let before =
                    &predicate.rules[tried..(belief.rank as usize).clamp(tried, predicate.rules.len())];
                tried += before.len();
                self.spend(1)?;
                let whole = (!wanted.annotations.is_empty()).then(|| belief.literal.with_source());
                let known = whole.as_ref().unwrap_or(&belief.literal);
                if self.derived(before, wanted, base, then)?
                    || self.attempt(|solver| solver.each_match(wanted, base, known, then))?
                {
                    return Ok(true);
                }
            }
        }
        self.derived(&predicate.rules[tried..], wanted, base, then)
    }

    fn perceived(&mut self, percept: usize, wanted: Literal, base: u32, then: Then<'_, 'a>) -> Outcome<bool> {
        let mut rows = Rows::default();
        self.environment.perceive(percept, &mut rows);
        self.first_of(rows.iter(), |solver, row| {
            if !solver.unify_all(wanted.arguments, base, row, BOUND)? {
                Ok(false)
            } else if wanted.annotations.is_empty() {
                then(solver)
            } else {
                let source = List::of(vec![Term::structure("source", [Term::atom("percept")])]);
                solver.each_subset(wanted.annotations, base, source.items(), BOUND, then)
            }
        })
    }

    #[inline]
    fn derived(&mut self, rules: &[Rule], wanted: Literal, base: u32, then: Then<'_, 'a>) -> Outcome<bool> {
        self.first_of(rules, |solver, Rule { head, body, variables }| {
            let own = solver.bindings.allocate(*variables);
            let Some(head) = head.literal() else { return Ok(false) };
            solver.each_way(wanted, base, head, own, &mut |solver| match body {
                Some(body) => solver.solve(body, own, then),
                None => then(solver),
            })
        })
    }

    /// Each way in which `wanted` fits a literal that belongs to no intention.
    #[inline]
    pub fn each_match(
        &mut self,
        wanted: Literal,
        base: u32,
        known: &Closed,
        then: Then<'_, 'a>,
    ) -> Outcome<bool> {
        let own = self.bindings.allocate(known.variables);
        known.term.literal().map_or(Ok(false), |known| self.each_way(wanted, base, known, own, then))
    }

    /// For a variable that stands for a whole belief.
    fn any_belief(&mut self, pattern: &Term, base: u32, then: Then<'_, 'a>) -> Outcome<bool> {
        let beliefs = self.agent.beliefs.all();
        self.deeper(|solver| {
            solver.first_of(beliefs, |solver, belief| {
                Ok(solver.fits(pattern, base, &belief.literal)? && then(solver)?)
            })
        })
    }

    fn relates(&mut self, relation: Relation, left: &Term, right: &Term, base: u32) -> Outcome<bool> {
        let order = match relation {
            Relation::Unifies => return self.unify(left, base, right, base),
            Relation::Decomposes => return self.decomposes(left, right, base),
            _ => match (self.plain_number(left, base), self.plain_number(right, base)) {
                (Some(left), Some(right)) => left.total_cmp(&right),
                _ => self.compare(left, right, base)?,
            },
        };
        Ok(match relation {
            Relation::Equal => order.is_eq(),
            Relation::Unequal => order.is_ne(),
            Relation::Less => order.is_lt(),
            Relation::AtMost => order.is_le(),
            Relation::Greater => order.is_gt(),
            _ => order.is_ge(),
        })
    }

    fn compare(&mut self, left: &Term, right: &Term, base: u32) -> Outcome<Ordering> {
        let (left, right) = (self.resolve(left, base)?, self.resolve(right, base)?);
        if let (Form::Number(left), Form::Number(right)) = (&left.0, &right.0) {
            return Ok(left.total_cmp(right));
        }
        self.spend(left.shape().size as usize)?;
        for side in [&left, &right] {
            if side.as_compound().is_some_and(|side| side.head.is_arithmetic()) {
                self.warn_of_unfinished(side);
            }
        }
        Ok(left.cmp(&right))
    }

    /// `literal =.. [name, arguments, annotations]`. A fourth item in front is the namespace, always `default`.
    fn decomposes(&mut self, literal: &Term, parts: &Term, base: u32) -> Outcome<bool> {
        let (whole, parts) = (self.resolve(literal, base)?, self.resolve(parts, base)?);
        if let Some(literal) = whole.literal() {
            let head = Head::new(Kind::Literal, literal.name.clone(), 0, literal.negated);
            let name = Term::compound(head, Default::default(), List::EMPTY);
            let [arguments, annotations] =
                [literal.arguments, literal.annotations.items()].map(|all| Term::list(all.into()));
            let all = [Term::atom("default"), name, arguments, annotations];
            let skipped = usize::from(parts.as_items().is_some_and(|items| items.len() == 3));
            let found = self.checked(Term::list(all[skipped..].into()))?;
            return self.unify(&parts, BOUND, &found, BOUND);
        }
        if let Some([name, arguments, annotations] | [_, name, arguments, annotations]) = parts.as_items()
            && let (Some(arguments), Some(annotations)) = (arguments.as_items(), annotations.as_items())
        {
            let negated = name.literal().is_some_and(|name| name.negated);
            let name = name.literal().map_or_else(|| name.plain().into(), |name| name.name.clone());
            let head = Head::new(Kind::Literal, name, arguments.len(), negated);
            let built = self.checked(Term::compound(head, arguments.into(), List::of(annotations.into())))?;
            return self.unify(&whole, BOUND, &built, BOUND);
        }
        mistake("`=..` needs a literal on its left, or [name, [arguments], [annotations]] on its right")
    }

    /// Follows a variable to its value, or to the last variable of its chain.
    #[inline]
    pub fn walk<'t>(&self, term: &'t Term, base: u32) -> (Cow<'t, Term>, u32) {
        match term.0 {
            Form::Variable(number) => (Cow::Owned(self.bindings.value(number + base)), BOUND),
            _ => (Cow::Borrowed(term), base),
        }
    }
}
