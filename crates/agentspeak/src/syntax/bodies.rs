//! The body of a plan, as a flat list of steps with jumps.

use super::{ParseResult, Parser, Token, clauses::why_not_a_formula};
use crate::{
    builtin::{Effect, UNSUPPORTED_PERFORMATIVES},
    program::{Focus, Statement, Step},
    term::{Form, HeadKind, Term},
};

impl Parser<'_> {
    /// Parses statements up to a `.` or a `}`.
    pub(super) fn body(&mut self, body: &mut Vec<Statement>) -> ParseResult<()> {
        while !self.is_at(".") && !self.is_at("}") {
            let is_block = matches!(self.token, Token::Symbol("if" | "while" | "for"));
            match self.token {
                Token::Symbol("if") => self.if_statement(body)?,
                Token::Symbol("while" | "for") => self.loop_statement(body)?,
                _ => self.statement(body)?,
            }
            if !self.eat(";") && !is_block {
                break;
            }
        }
        Ok(())
    }

    fn block(&mut self, body: &mut Vec<Statement>) -> ParseResult<()> {
        self.expect("{")?;
        self.nested(|parser| parser.body(body))?;
        if self.eat("}") { Ok(()) } else { self.unexpected("`;` or `}`") }
    }

    /// Adds the step that `parse` reads, and returns its index.
    fn emit(
        &mut self,
        body: &mut Vec<Statement>,
        parse: impl FnOnce(&mut Self) -> ParseResult<Step>,
    ) -> ParseResult<usize> {
        let line = self.line();
        let start = self.span.start;
        let step = parse(self)?;
        body.push(Statement { step, line, text: self.written_since(start), jump: 0 });
        Ok(body.len() - 1)
    }

    fn keyword_and_condition(&mut self) -> ParseResult<Term> {
        self.advance();
        self.condition(Self::bracketed)
    }

    fn if_statement(&mut self, body: &mut Vec<Statement>) -> ParseResult<()> {
        let mut exits = Vec::new();
        loop {
            let test = self.emit(body, |parser| parser.keyword_and_condition().map(Step::If))?;
            self.block(body)?;
            if self.is_at("elif") || self.is_at("else") {
                exits.push(self.emit(body, |_| Ok(Step::Jump))?);
            }
            body[test].jump = body.len();
            if self.eat("else") && !self.is_at("if") {
                self.block(body)?;
                break;
            } else if !self.is_at("elif") && (exits.last() != Some(&(body.len() - 1)) || !self.is_at("if")) {
                break;
            }
        }
        let end = body.len();
        for exit in exits {
            body[exit].jump = end;
        }
        Ok(())
    }

    fn loop_statement(&mut self, body: &mut Vec<Statement>) -> ParseResult<()> {
        let top = if self.is_at("while") {
            self.emit(body, |_| Ok(Step::BeginWhile))?;
            self.emit(body, |parser| parser.keyword_and_condition().map(Step::While))?
        } else {
            let first = self.mentions.len();
            let mut unknowns = Term::list(Vec::new());
            self.emit(body, |parser| {
                let query = parser.keyword_and_condition()?;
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
        body[back].jump = top;
        body[top].jump = body.len();
        Ok(())
    }

    fn statement(&mut self, body: &mut Vec<Statement>) -> ParseResult<()> {
        let step = |parser: &mut Self| {
            let Token::Symbol(sign @ ("!" | "!!" | "?" | "+" | "-")) = parser.token else {
                return parser.unsigned_statement();
            };
            parser.advance();
            let add = |literal, focus, last| Step::Add { literal, focus, last };
            Ok(match sign {
                "!" => Step::Achieve(parser.subgoal()?),
                "!!" => Step::Spawn(parser.subgoal()?),
                "?" => Step::Test(parser.condition(Self::formula)?),
                "+" if parser.eat("+") => add(parser.literal()?, Focus::New, false),
                "+" if parser.eat(">") => add(parser.literal()?, Focus::Same, true),
                "+" => {
                    parser.eat("<");
                    add(parser.literal()?, Focus::Same, false)
                }
                _ if parser.eat("+") => Step::Replace(parser.literal()?),
                _ if parser.eat("-") => Step::Remove(parser.literal()?, Focus::New),
                _ => Step::Remove(parser.literal()?, Focus::Same),
            })
        };
        self.emit(body, step).map(drop)
    }

    fn subgoal(&mut self) -> ParseResult<Term> {
        let start = self.span.start;
        let goal = self.literal()?;
        self.goals.push((start, goal.clone()));
        Ok(goal)
    }

    /// A statement with no sign before it.
    fn unsigned_statement(&mut self) -> ParseResult<Step> {
        let start = self.span.start;
        let term = self.formula()?;
        match (&term.0, term.kind()) {
            (Form::Atom(name), _) if name == "true" || name == "false" => Ok(Step::Check(term)),
            (Form::Variable(_), _) => Ok(Step::Do(term)),
            (Form::Atom(_), _) | (_, Some(HeadKind::Literal)) => {
                self.actions.push((start, term.clone()));
                Ok(Step::Do(term))
            }
            (Form::Compound(call), Some(HeadKind::Effect(effect))) => {
                let performative = match effect {
                    Effect::Send => call.arguments[1].plain(),
                    Effect::Broadcast => call.arguments[0].plain(),
                    _ => String::new(),
                };
                if UNSUPPORTED_PERFORMATIVES.contains(&performative.as_str()) {
                    return Err((start, format!("the performative `{performative}` is not supported")));
                }
                if effect == Effect::Wait
                    && let Some(text) = call.arguments.first().and_then(Term::as_text)
                    && let Some((_, literal)) = super::event(text)
                {
                    self.awaited.push(literal.term);
                }
                Ok(Step::Do(term))
            }
            _ => match why_not_a_formula(&term) {
                Some(why) => Err((start, why)),
                None => Ok(Step::Check(term)),
            },
        }
    }
}
