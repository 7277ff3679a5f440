//! The body of a plan, as a flat list of steps with jumps.

use super::{Parsed, Parser, Token, clauses::fault_of};
use crate::{
    builtin::{Deed, UNSUPPORTED_PERFORMATIVES},
    program::{Focus, Statement, Step},
    term::{Form, Kind, Term},
};

impl Parser<'_> {
    /// Up to a `.` or a `}`.
    pub(super) fn body(&mut self, body: &mut Vec<Statement>) -> Parsed<()> {
        while !self.is_at(".") && !self.is_at("}") {
            let is_block = match self.token {
                Token::Symbol("if") => self.choice(body).map(|()| true),
                Token::Symbol("while" | "for") => self.repetition(body).map(|()| true),
                _ => self.statement(body).map(|()| false),
            }?;
            if !self.takes(";") && !is_block {
                break;
            }
        }
        Ok(())
    }

    fn block(&mut self, body: &mut Vec<Statement>) -> Parsed<()> {
        self.expect("{")?;
        self.nested(|parser| parser.body(body))?;
        if self.takes("}") { Ok(()) } else { self.unexpected("`;` or `}`") }
    }

    /// Adds the step that `parse` reads, and returns its place.
    fn emit(
        &mut self,
        body: &mut Vec<Statement>,
        parse: impl FnOnce(&mut Self) -> Parsed<Step>,
    ) -> Parsed<usize> {
        let (line, start) = (self.line(), self.span.start);
        let step = parse(self)?;
        body.push(Statement { step, line, text: self.written_since(start), jump: 0 });
        Ok(body.len() - 1)
    }

    fn heading(&mut self) -> Parsed<Term> {
        self.advance();
        self.condition(Self::bracketed)
    }

    fn choice(&mut self, body: &mut Vec<Statement>) -> Parsed<()> {
        let mut exits = Vec::new();
        loop {
            let test = self.emit(body, |parser| parser.heading().map(Step::If))?;
            self.block(body)?;
            if self.is_at("elif") || self.is_at("else") {
                exits.push(self.emit(body, |_| Ok(Step::Jump))?);
            }
            body[test].jump = body.len();
            if self.takes("else") && !self.is_at("if") {
                self.block(body)?;
                break;
            } else if !self.is_at("elif") && (exits.last() != Some(&(body.len() - 1)) || !self.is_at("if")) {
                break;
            }
        }
        let end = body.len();
        exits.into_iter().for_each(|exit| body[exit].jump = end);
        Ok(())
    }

    fn repetition(&mut self, body: &mut Vec<Statement>) -> Parsed<()> {
        let top = if self.is_at("while") {
            self.emit(body, |_| Ok(Step::BeginWhile))?;
            self.emit(body, |parser| parser.heading().map(Step::While))?
        } else {
            let (first, mut unknowns) = (self.mentions.len(), Term::list(Vec::new()));
            self.emit(body, |parser| {
                let query = parser.heading()?;
                let mut variables = parser.mentions[first..].to_vec();
                variables.retain(|&variable| parser.variables[variable as usize] != "_");
                variables.sort_unstable();
                variables.dedup();
                unknowns = Term::structure("solution", variables.into_iter().map(Term::variable));
                Ok(Step::BeginFor { query, unknowns: unknowns.clone() })
            })?;
            self.emit(body, |_| Ok(Step::For { unknowns }))?
        };
        self.block(body)?;
        let back = self.emit(body, |_| Ok(Step::Jump))?;
        (body[back].jump, body[top].jump) = (top, body.len());
        Ok(())
    }

    fn statement(&mut self, body: &mut Vec<Statement>) -> Parsed<()> {
        let step = |parser: &mut Self| {
            let Token::Symbol(sign @ ("!" | "!!" | "?" | "+" | "-")) = parser.token else {
                return parser.bare();
            };
            parser.advance();
            let add = |literal, focus, last| Step::Add { literal, focus, last };
            Ok(match sign {
                "!" => Step::Achieve(parser.subgoal()?),
                "!!" => Step::Spawn(parser.subgoal()?),
                "?" => Step::Test(parser.condition(Self::formula)?),
                "+" if parser.takes("+") => add(parser.literal()?, Focus::New, false),
                "+" if parser.takes(">") => add(parser.literal()?, Focus::Same, true),
                "+" => {
                    parser.takes("<");
                    add(parser.literal()?, Focus::Same, false)
                }
                _ if parser.takes("+") => Step::Replace(parser.literal()?),
                _ if parser.takes("-") => Step::Remove(parser.literal()?, Focus::New),
                _ => Step::Remove(parser.literal()?, Focus::Same),
            })
        };
        self.emit(body, step).map(drop)
    }

    fn subgoal(&mut self) -> Parsed<Term> {
        let (start, goal) = (self.span.start, self.literal()?);
        self.goals.push((start, goal.clone()));
        Ok(goal)
    }

    /// A statement with no sign before it.
    fn bare(&mut self) -> Parsed<Step> {
        let (start, term) = (self.span.start, self.formula()?);
        match (&term.0, term.kind()) {
            (Form::Atom(name), _) if name == "true" || name == "false" => Ok(Step::Check(term)),
            (Form::Variable(_), _) => Ok(Step::Do(term)),
            (Form::Atom(_), _) | (_, Some(Kind::Literal)) => {
                self.actions.push((start, term.clone()));
                Ok(Step::Do(term))
            }
            (Form::Compound(call), Some(Kind::Deed(deed))) => {
                let performative = match deed {
                    Deed::Send => call.arguments[1].plain(),
                    Deed::Broadcast => call.arguments[0].plain(),
                    _ => String::new(),
                };
                if UNSUPPORTED_PERFORMATIVES.contains(&performative.as_str()) {
                    return Err((start, format!("the performative `{performative}` is not supported")));
                }
                let event = call.arguments.first().filter(|_| deed == Deed::Wait).and_then(Term::as_text);
                self.awaited.extend(event.and_then(super::event).map(|(_, literal)| literal.term));
                Ok(Step::Do(term))
            }
            _ => fault_of(&term).map_or(Ok(Step::Check(term)), |fault| Err((start, fault))),
        }
    }
}
