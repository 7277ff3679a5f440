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
    limits::DEEPEST_TERM,
    term::{Change, Closed, Name, Term},
};

/// A message, and the byte that it is about.
type Complaint = (usize, String);
type Parsed<T> = Result<T, Complaint>;

pub(crate) struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token<'a>,
    span: Range<usize>,
    /// Where the token before ended.
    taken: usize,
    nesting: u16,
    /// A byte, and its line from 1. Lines are counted on from there.
    counted: (usize, u32),
    /// Those of the clause in hand. Each `_` is a new one.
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
            taken: 0,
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
        let token;
        self.taken = self.span.end;
        (token, self.span) = self.lexer.next();
        std::mem::replace(&mut self.token, token)
    }

    fn is_at(&self, symbol: &str) -> bool {
        matches!(self.token, Token::Symbol(found) if found == symbol)
    }

    fn takes(&mut self, symbol: &str) -> bool {
        let found = self.is_at(symbol);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.takes(symbol) { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    fn complain<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err((self.span.start, message.into()))
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        match &self.token {
            Token::Bad(why) => self.complain(why),
            Token::Symbol("::") => self.complain("namespaces (`::`) are not supported"),
            Token::Symbol("<:") => self.complain("goal conditions (`<:`) are not supported"),
            Token::Symbol(fork @ ("|&|" | "|||")) => self
                .complain(format!("fork and join (`{fork}`) is not supported; start an intention with `!!`")),
            Token::End => Err((self.taken, format!("expected {wanted}, but the file ends"))),
            _ => {
                let found: String = self.text[self.span.clone()].chars().take(40).collect();
                self.complain(format!("expected {wanted}, but found `{found}`"))
            }
        }
    }

    /// Every recursion of the parser goes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == DEEPEST_TERM {
            return self.too_deep();
        }
        self.nesting += 1;
        let result = stacker::maybe_grow(64 << 10, 1 << 20, || parse(self));
        self.nesting -= 1;
        result
    }

    fn too_deep<T>(&self) -> Parsed<T> {
        self.complain(format!("this is nested more than {DEEPEST_TERM} deep"))
    }

    /// Of the token in hand.
    fn line(&mut self) -> u32 {
        let (from, line) = self.counted;
        self.counted =
            (self.span.start, line + self.text[from..self.span.start].matches('\n').count() as u32);
        self.counted.1
    }

    /// The source from `start` to the last token taken, on one line.
    fn written_since(&self, start: usize) -> Box<str> {
        self.text[start..self.taken.max(start)].split_whitespace().collect::<Vec<_>>().join(" ").into()
    }

    fn close(&self, term: Term) -> Closed {
        Closed { term, variables: self.variables.len() as u32 }
    }
}

/// The term that a whole text is, if it is one.
pub(crate) fn term(text: &str) -> Option<Closed> {
    let mut parser = Parser::new(text);
    let term = parser.formula().ok().filter(|_| parser.token == Token::End)?;
    Some(parser.close(term))
}

/// The event that a whole text is, such as `+b(X)`.
pub(crate) fn event(text: &str) -> Option<(Change, Closed)> {
    let mut parser = Parser::new(text);
    let (change, term) = parser.trigger().ok().filter(|_| parser.token == Token::End)?;
    Some((change, parser.close(term)))
}

/// The files that a text includes, each with the place where it says so.
pub(crate) fn includes(text: &str) -> Vec<(usize, String)> {
    let mut parser = Parser::new(text);
    let included =
        |clause| if let Ok(Clause::Include(offset, file)) = clause { Some((offset, file)) } else { None };
    std::iter::from_fn(|| parser.clause()).filter_map(included).collect()
}
