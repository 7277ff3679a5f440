//! Beliefs, rules, goals, plans and directives.

use super::{Lexer, Parsed, Parser, Token};
use crate::{
    program::{Condition, Plan, Rule},
    term::{Closed, Kind, Term},
};

/// Annotations of a label that Jason gives a meaning and this interpreter does not.
const UNSUPPORTED_MARKS: [&str; 3] = ["all_unifs", "breakpoint", "idle"];

pub(crate) enum Clause {
    Belief(Term),
    Rule(Rule),
    Goal(Closed),
    /// With the place of its trigger.
    Plan(usize, Box<Plan>),
    /// With the place of the directive.
    Include(usize, String),
}

impl Parser<'_> {
    /// After a mistake, it goes on from the next full stop.
    pub fn clause(&mut self) -> Option<Parsed<Clause>> {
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

    fn directive(&mut self) -> Parsed<Clause> {
        self.advance();
        let start = self.span.start;
        match self.token {
            Token::Word("include") => {}
            Token::Word(name) => return self.complain(format!("the directive `{name}` is not supported")),
            _ => return self.unexpected("a directive, such as `include(\"file.asl\")`"),
        }
        let include = self.literal()?;
        let Some(file) = include.unary("include").and_then(Term::as_text) else {
            return Err((
                start,
                "`include` takes one file name in quotes; namespaces are not supported".into(),
            ));
        };
        self.expect("}").map(|()| Clause::Include(start, file.into()))
    }

    fn goal(&mut self) -> Parsed<Clause> {
        self.advance();
        let (start, goal) = (self.span.start, self.named_literal()?);
        self.goals.push((start, goal.clone()));
        self.expect(".").map(|()| Clause::Goal(self.close(goal)))
    }

    fn belief(&mut self) -> Parsed<Clause> {
        let head = self.named_literal()?;
        let body = self.takes(":-").then(|| self.condition(Self::formula)).transpose()?;
        if !self.takes(".") {
            return self.unexpected(if body.is_some() { "`&`, `|` or `.`" } else { "`.` or `:-`" });
        }
        if body.is_none() && self.variables.is_empty() {
            return Ok(Clause::Belief(head));
        }
        Ok(Clause::Rule(Rule { head, body, variables: self.variables.len() as u32 }))
    }

    fn named_literal(&mut self) -> Parsed<Term> {
        let (start, term) = (self.span.start, self.literal()?);
        let complaint = || (start, "this is a variable; a name starts with a small letter".into());
        term.literal().is_some().then_some(term).ok_or_else(complaint)
    }

    /// With no full stop a plan runs on into the next clause, and the complaint is about that one.
    fn plan_or_hint(&mut self) -> Parsed<Clause> {
        let (line, start) = (self.line(), self.span.start);
        self.plan().map_err(|(offset, message)| match self.end_before_new_clause(start) {
            Some(end) => {
                let line = line as usize + self.text[start..end].matches('\n').count();
                (offset, format!("{message}; is a full stop missing at the end of line {line}?"))
            }
            None => (offset, message),
        })
    }

    /// Where the plan at `start` could have ended, if the line in hand looks like the start of another clause.
    fn end_before_new_clause(&self, start: usize) -> Option<usize> {
        let plan = &self.text[start..];
        let line_start = plan[..self.span.start - start].rfind('\n')?;
        let (mut lexer, mut has_trigger, mut end) = (Lexer::new(plan), false, None);
        let (first, offset) = loop {
            let (token, span) = lexer.next();
            if span.start > line_start {
                break (token, span.start);
            }
            has_trigger |= matches!(token, Token::Symbol("+" | "-"));
            let can_end =
                matches!(token, Token::Symbol(")" | "]" | "}")) || !matches!(token, Token::Symbol(_));
            end = (has_trigger && can_end).then_some(start + span.end);
        };
        let indent = |at: usize| at - self.text[..at].trim_end_matches([' ', '\t']).len();
        let can_start = matches!(first, Token::Word(_) | Token::Symbol("@" | "+" | "-" | "!" | "{" | "~"));
        end.filter(|_| can_start && indent(start + offset) <= indent(start))
    }

    fn plan(&mut self) -> Parsed<Clause> {
        let (line, start) = (self.line(), self.span.start);
        let label = self.takes("@").then(|| self.named_literal()).transpose()?;
        let label = label.as_ref().and_then(Term::literal);
        let (mut atomic, mut priority) = (false, None);
        for mark in label.iter().flat_map(|label| label.annotations.items()) {
            match mark.as_structure() {
                Some(("atomic", [])) => atomic = true,
                Some(("priority", [level])) if level.as_number().is_some() => priority = level.as_number(),
                Some(("priority", _)) => return Err((start, "`priority` takes one number".into())),
                Some((name, _)) if UNSUPPORTED_MARKS.contains(&name) => {
                    return Err((start, format!("the plan annotation `{name}` is not supported")));
                }
                _ => {}
            }
        }
        let (start, (change, trigger)) = (self.span.start, self.trigger()?);
        let title =
            label.map_or_else(|| self.written_since(start), |label| format!("@{}", label.name).into());
        let context = if self.takes(":") { self.context()? } else { Vec::new() };
        let mut body = Vec::new();
        if self.is_at("{") {
            return self.complain("sub-plans are not supported");
        } else if self.takes("<-") {
            self.body(&mut body)?;
        } else if !self.is_at(".") {
            return self.unexpected(if context.is_empty() {
                "`:`, `<-` or `.`"
            } else {
                "`&`, `|`, `<-` or `.`"
            });
        }
        if !self.takes(".") {
            return self.unexpected("`;` or `.`");
        }
        let (variables, file) = (self.variables.clone(), Default::default());
        Ok(Clause::Plan(
            start,
            Plan { title, file, line, change, trigger, context, body, variables, atomic, priority }.into(),
        ))
    }

    /// The parts that `&` joins, so that the one that fails can be named.
    fn context(&mut self) -> Parsed<Vec<Condition>> {
        let (start, mut parts) = (self.span.start, Vec::new());
        while parts.is_empty() || self.takes("&") {
            let (start, formula) = (self.span.start, self.condition(Self::negation)?);
            parts.push(Condition { formula, text: self.written_since(start) });
        }
        if !self.takes("|") {
            return Ok(parts);
        }
        let first = self.build(Kind::And, "&", parts.into_iter().map(|part| part.formula).collect())?;
        let either = [first, self.condition(Self::formula)?];
        let formula = self.build(Kind::Or, "|", either.into_iter().collect())?;
        Ok(vec![Condition { formula, text: self.written_since(start) }])
    }

    pub(super) fn condition(&mut self, parse: fn(&mut Self) -> Parsed<Term>) -> Parsed<Term> {
        let (start, formula) = (self.span.start, parse(self)?);
        fault_of(&formula).map_or(Ok(formula), |fault| Err((start, fault)))
    }
}

/// Why a term cannot be true or false, if it cannot.
pub(super) fn fault_of(formula: &Term) -> Option<String> {
    let Some(compound) = formula.as_compound() else {
        let is_value = formula.literal().is_none() && !matches!(formula.0, crate::term::Form::Variable(_));
        return is_value.then(|| "this is a value, and neither true nor false".into());
    };
    match compound.head.kind {
        Kind::And | Kind::Or | Kind::Not => compound.arguments.iter().find_map(fault_of),
        Kind::Deed(_) => {
            Some(format!("`{}` changes the agent, so it must be a statement of its own", compound.head.name))
        }
        Kind::Operator(_) | Kind::Function(_) | Kind::Trigger(_) => {
            Some("this is a value, and neither true nor false".into())
        }
        _ => None,
    }
}
