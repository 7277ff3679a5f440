//! Beliefs, rules, goals, plans and directives.

use super::{Lexer, ParseResult, Parser, Token};
use crate::{
    program::{Condition, Plan, Rule},
    term::{DetachedTerm, HeadKind, Term},
};

/// Annotations of a label that Jason gives a meaning and this interpreter does not.
const UNSUPPORTED_ANNOTATIONS: [&str; 3] = ["all_unifs", "breakpoint", "idle"];
const ONLY_A_VALUE: &str = "this is a value, and neither true nor false";

pub(crate) enum Clause {
    Belief(Term),
    Rule(Rule),
    Goal(DetachedTerm),
    /// A plan, with the byte offset of its trigger.
    Plan(usize, Box<Plan>),
    /// A file's name, with the byte offset of the directive.
    Include(usize, String),
}

impl Parser<'_> {
    /// Parses the next clause. After a mistake, the parser skips to the next full stop.
    pub fn clause(&mut self) -> Option<ParseResult<Clause>> {
        self.variables.clear();
        self.numbers.clear();
        self.mentions.clear();
        let (clause, end) = match self.token {
            Token::End => return None,
            Token::Symbol("{") => (self.directive(), "}"),
            Token::Symbol("@" | "+" | "-") => (self.plan_or_hint(), "."),
            Token::Symbol("!") => (self.goal(), "."),
            _ => (self.belief(), "."),
        };
        while clause.is_err() && self.token != Token::End && self.advance() != Token::Symbol(end) {}
        Some(clause)
    }

    fn directive(&mut self) -> ParseResult<Clause> {
        self.advance();
        let start = self.span.start;
        match self.token {
            Token::Word("include") => {}
            Token::Word(name) => return self.error_here(format!("the directive `{name}` is not supported")),
            _ => return self.unexpected("a directive, such as `include(\"file.asl\")`"),
        }
        let include = self.literal()?;
        let Some(file) = include.unary("include").and_then(Term::as_text) else {
            return Err((
                start,
                "`include` takes one file name in quotes; namespaces are not supported".into(),
            ));
        };
        self.expect("}")?;
        Ok(Clause::Include(start, file.into()))
    }

    fn goal(&mut self) -> ParseResult<Clause> {
        self.advance();
        let start = self.span.start;
        let goal = self.named_literal()?;
        self.goals.push((start, goal.clone()));
        self.expect(".")?;
        Ok(Clause::Goal(self.detach(goal)))
    }

    fn belief(&mut self) -> ParseResult<Clause> {
        let head = self.named_literal()?;
        let body = if self.eat(":-") { Some(self.condition(Self::formula)?) } else { None };
        if !self.eat(".") {
            return self.unexpected(if body.is_some() { "`&`, `|` or `.`" } else { "`.` or `:-`" });
        }
        if body.is_none() && self.variables.is_empty() {
            return Ok(Clause::Belief(head));
        }
        Ok(Clause::Rule(Rule { head, body, variables: self.variables.len() as u32 }))
    }

    fn named_literal(&mut self) -> ParseResult<Term> {
        let start = self.span.start;
        let term = self.literal()?;
        if term.literal().is_none() {
            return Err((start, "this is a variable; a name starts with a small letter".into()));
        }
        Ok(term)
    }

    /// Parses a plan. Without its full stop a plan runs on into the next clause, and the error is about that one, so
    /// this adds a hint.
    fn plan_or_hint(&mut self) -> ParseResult<Clause> {
        let line = self.line();
        let start = self.span.start;
        self.plan().map_err(|(offset, message)| match self.end_before_new_clause(start) {
            Some(end) => {
                let line = line as usize + self.text[start..end].matches('\n').count();
                (offset, format!("{message}; is a full stop missing at the end of line {line}?"))
            }
            None => (offset, message),
        })
    }

    /// Where the plan at `start` could have ended, if the current line looks like the start of another clause.
    fn end_before_new_clause(&self, start: usize) -> Option<usize> {
        let plan = &self.text[start..];
        let line_start = plan[..self.span.start - start].rfind('\n')?;
        let mut lexer = Lexer::new(plan);
        let mut has_trigger = false;
        let mut end = None;
        let (first, offset) = loop {
            let (token, span) = lexer.next();
            if span.start > line_start {
                break (token, span.start);
            }
            has_trigger |= matches!(token, Token::Symbol("+" | "-"));
            let can_end =
                matches!(token, Token::Symbol(")" | "]" | "}")) || !matches!(token, Token::Symbol(_));
            end = if has_trigger && can_end { Some(start + span.end) } else { None };
        };
        let indent = |at: usize| at - self.text[..at].trim_end_matches([' ', '\t']).len();
        let can_start = matches!(first, Token::Word(_) | Token::Symbol("@" | "+" | "-" | "!" | "{" | "~"));
        if can_start && indent(start + offset) <= indent(start) { end } else { None }
    }

    fn plan(&mut self) -> ParseResult<Clause> {
        let line = self.line();
        let start = self.span.start;
        let label = if self.eat("@") { Some(self.named_literal()?) } else { None };
        let label = label.as_ref().and_then(Term::literal);
        let mut atomic = false;
        let mut priority = None;
        for mark in label.iter().flat_map(|label| label.annotations.items()) {
            match mark.as_structure() {
                Some(("atomic", [])) => atomic = true,
                Some(("priority", [level])) if level.as_number().is_some() => priority = level.as_number(),
                Some(("priority", _)) => return Err((start, "`priority` takes one number".into())),
                Some((name, _)) if UNSUPPORTED_ANNOTATIONS.contains(&name) => {
                    return Err((start, format!("the plan annotation `{name}` is not supported")));
                }
                _ => {}
            }
        }
        let start = self.span.start;
        let (kind, trigger) = self.trigger()?;
        let title =
            label.map_or_else(|| self.written_since(start), |label| format!("@{}", label.name).into());
        let context = if self.eat(":") { self.context()? } else { Vec::new() };
        let mut body = Vec::new();
        if self.is_at("{") {
            return self.error_here("sub-plans are not supported");
        } else if self.eat("<-") {
            self.body(&mut body)?;
        } else if !self.is_at(".") {
            return self.unexpected(if context.is_empty() {
                "`:`, `<-` or `.`"
            } else {
                "`&`, `|`, `<-` or `.`"
            });
        }
        if !self.eat(".") {
            return self.unexpected("`;` or `.`");
        }
        let variables = self.variables.clone();
        let file = Default::default();
        Ok(Clause::Plan(
            start,
            Plan { title, file, line, event_kind: kind, trigger, context, body, variables, atomic, priority }
                .into(),
        ))
    }

    /// The parts that `&` joins, so that the one that fails can be named.
    fn context(&mut self) -> ParseResult<Vec<Condition>> {
        let start = self.span.start;
        let mut parts = Vec::new();
        while parts.is_empty() || self.eat("&") {
            let start = self.span.start;
            let formula = self.condition(Self::negation)?;
            parts.push(Condition { formula, text: self.written_since(start) });
        }
        if !self.eat("|") {
            return Ok(parts);
        }
        let first = self.build(HeadKind::And, "&", parts.into_iter().map(|part| part.formula).collect())?;
        let either = [first, self.condition(Self::formula)?];
        let formula = self.build(HeadKind::Or, "|", either.into_iter().collect())?;
        Ok(vec![Condition { formula, text: self.written_since(start) }])
    }

    pub(super) fn condition(&mut self, parse: fn(&mut Self) -> ParseResult<Term>) -> ParseResult<Term> {
        let start = self.span.start;
        let formula = parse(self)?;
        match why_not_a_formula(&formula) {
            Some(why) => Err((start, why)),
            None => Ok(formula),
        }
    }
}

/// Why a term cannot be true or false, if it cannot.
pub(super) fn why_not_a_formula(formula: &Term) -> Option<String> {
    let Some(compound) = formula.as_compound() else {
        let is_value = formula.literal().is_none() && !matches!(formula.0, crate::term::Form::Variable(_));
        return if is_value { Some(ONLY_A_VALUE.into()) } else { None };
    };
    match compound.head.kind {
        HeadKind::And | HeadKind::Or | HeadKind::Not => compound.arguments.iter().find_map(why_not_a_formula),
        HeadKind::Effect(_) => {
            Some(format!("`{}` changes the agent, so it must be a statement of its own", compound.head.name))
        }
        HeadKind::Operator(_) | HeadKind::Function(_) | HeadKind::Trigger(_) => Some(ONLY_A_VALUE.into()),
        _ => None,
    }
}
