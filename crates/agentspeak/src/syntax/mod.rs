//! From tokens to terms and clauses.

mod bodies;
mod clauses;
mod lexer;
mod terms;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::lexer::{Lexer, Token};
pub(crate) use self::{clauses::Clause, lexer::is_plain_atom, terms::built_in};
use crate::{
    limits::MAX_TERM_DEPTH,
    term::{DetachedTerm, EventKind, Name, Term},
};

/// The byte offset of a mistake, and the message.
type SyntaxError = (usize, String);
type ParseResult<T> = Result<T, SyntaxError>;

pub(crate) struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token<'a>,
    span: Range<usize>,
    /// Where the token before ended.
    previous_end: usize,
    nesting: u16,
    /// A byte offset and its line from 1. Lines are counted on from there.
    counted: (usize, u32),
    /// The variables of the current clause. Each `_` is a new one.
    variables: Vec<Name>,
    numbers: FxHashMap<&'a str, u32>,
    /// The variables in the order in which they have been met, repeats and all.
    mentions: Vec<u32>,
    /// Each action that is not one of the language's own, and where it is.
    pub actions: Vec<(usize, Term)>,
    /// Each goal that is to be achieved, and where it is.
    pub goals: Vec<(usize, Term)>,
    /// The literals of the belief events that `.wait` is given.
    pub awaited: Vec<Term>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        let (token, span) = lexer.next();
        Self {
            text,
            lexer,
            token,
            span,
            previous_end: 0,
            nesting: 0,
            counted: (0, 1),
            variables: Vec::new(),
            numbers: FxHashMap::default(),
            mentions: Vec::new(),
            actions: Vec::new(),
            goals: Vec::new(),
            awaited: Vec::new(),
        }
    }

    fn advance(&mut self) -> Token<'a> {
        self.previous_end = self.span.end;
        let (token, span) = self.lexer.next();
        self.span = span;
        std::mem::replace(&mut self.token, token)
    }

    fn is_at(&self, symbol: &str) -> bool {
        matches!(self.token, Token::Symbol(found) if found == symbol)
    }

    /// Consumes the current token if it is this symbol.
    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.is_at(symbol);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> ParseResult<()> {
        if self.eat(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    fn error_here<T>(&self, message: impl Into<String>) -> ParseResult<T> {
        Err((self.span.start, message.into()))
    }

    fn unexpected<T>(&self, wanted: &str) -> ParseResult<T> {
        match &self.token {
            Token::Bad(why) => self.error_here(why),
            Token::Symbol("::") => self.error_here("namespaces (`::`) are not supported"),
            Token::Symbol("<:") => self.error_here("goal conditions (`<:`) are not supported"),
            Token::Symbol(fork @ ("|&|" | "|||")) => self.error_here(format!(
                "fork and join (`{fork}`) is not supported; start an intention with `!!`"
            )),
            Token::End => Err((self.previous_end, format!("expected {wanted}, but the file ends"))),
            _ => {
                let found: String = self.text[self.span.clone()].chars().take(40).collect();
                self.error_here(format!("expected {wanted}, but found `{found}`"))
            }
        }
    }

    /// Every recursion of the parser goes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.nesting == MAX_TERM_DEPTH {
            return self.too_deep();
        }
        self.nesting += 1;
        let result = stacker::maybe_grow(64 << 10, 1 << 20, || parse(self));
        self.nesting -= 1;
        result
    }

    fn too_deep<T>(&self) -> ParseResult<T> {
        self.error_here(format!("this is nested more than {MAX_TERM_DEPTH} deep"))
    }

    /// The line of the current token.
    fn line(&mut self) -> u32 {
        let (from, line) = self.counted;
        self.counted =
            (self.span.start, line + self.text[from..self.span.start].matches('\n').count() as u32);
        self.counted.1
    }

    /// The source from `start` to the last token taken, on one line.
    fn written_since(&self, start: usize) -> Box<str> {
        self.text[start..self.previous_end.max(start)].split_whitespace().collect::<Vec<_>>().join(" ").into()
    }

    fn detach(&self, term: Term) -> DetachedTerm {
        DetachedTerm { term, variables: self.variables.len() as u32 }
    }
}

/// Parses a whole text as a term.
pub(crate) fn term(text: &str) -> Option<DetachedTerm> {
    let mut parser = Parser::new(text);
    let term = parser.formula().ok()?;
    if parser.token != Token::End {
        return None;
    }
    Some(parser.detach(term))
}

/// Parses a whole text as an event, such as `+b(X)`.
pub(crate) fn event(text: &str) -> Option<(EventKind, DetachedTerm)> {
    let mut parser = Parser::new(text);
    let (kind, term) = parser.trigger().ok()?;
    if parser.token != Token::End {
        return None;
    }
    Some((kind, parser.detach(term)))
}

/// The files that a text includes, each with the byte offset of its directive.
pub(crate) fn includes(text: &str) -> Vec<(usize, String)> {
    let mut parser = Parser::new(text);
    let included =
        |clause| if let Ok(Clause::Include(offset, file)) = clause { Some((offset, file)) } else { None };
    std::iter::from_fn(|| parser.clause()).filter_map(included).collect()
}
