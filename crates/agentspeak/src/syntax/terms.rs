//! Formulas and terms, from the operator that binds least to the one that binds most.

use std::ops::RangeInclusive;

use smallvec::smallvec;

use super::{Parsed, Parser, Token};
use crate::{
    builtin::{Deed, Function, Query, is_unsupported},
    limits::DEEPEST_TERM,
    term::{Arguments, Change, Form, Head, Kind, List, Operator, Relation, Term},
};

const RELATIONS: [(&str, Relation); 8] = [
    ("=", Relation::Unifies),
    ("==", Relation::Equal),
    ("\\==", Relation::Unequal),
    ("<", Relation::Less),
    ("<=", Relation::AtMost),
    (">", Relation::Greater),
    (">=", Relation::AtLeast),
    ("=..", Relation::Decomposes),
];
const SUMS: [(&str, Operator); 2] = [("+", Operator::Add), ("-", Operator::Subtract)];
const PRODUCTS: [(&str, Operator); 4] = [
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("div", Operator::Quotient),
    ("mod", Operator::Remainder),
];

/// What the parser makes of an operator or an internal action with so many arguments, unless it would refuse it.
pub(crate) fn built_in(name: &str, arity: usize) -> Option<Kind> {
    match (name, arity) {
        ("&", 1..) => Some(Kind::And),
        ("|", 1..) => Some(Kind::Or),
        ("not", 1) => Some(Kind::Not),
        ("-", 1) => Some(Kind::Operator(Operator::Negate)),
        ("**", 2) => Some(Kind::Operator(Operator::Power)),
        _ if name.contains('.') && name != "=.." => match meanings(name) {
            [None, None, None] => Some(Kind::Unknown),
            all => {
                all.into_iter().flatten().find(|(_, arities)| arities.contains(&arity)).map(|(kind, _)| kind)
            }
        },
        (_, 2) => {
            let relations = RELATIONS.iter().map(|&(symbol, relation)| (symbol, Kind::Relation(relation)));
            let operators =
                SUMS.iter().chain(&PRODUCTS).map(|&(symbol, operator)| (symbol, Kind::Operator(operator)));
            relations.chain(operators).find(|(symbol, _)| *symbol == name).map(|(_, kind)| kind)
        }
        _ => None,
    }
}

/// What a name with a dot can be, and with how many arguments.
fn meanings(name: &str) -> [Option<(Kind, RangeInclusive<usize>)>; 3] {
    [
        Function::named(name).map(|(which, arities)| (Kind::Function(which), arities)),
        Query::named(name).map(|(which, arities)| (Kind::Query(which), arities)),
        Deed::named(name).map(|(which, arities)| (Kind::Deed(which), arities)),
    ]
}

impl Parser<'_> {
    pub(super) fn formula(&mut self) -> Parsed<Term> {
        self.nested(|parser| {
            parser.series(Kind::Or, "|", |parser| parser.series(Kind::And, "&", Self::negation))
        })
    }

    fn series(&mut self, kind: Kind, symbol: &str, part: impl Fn(&mut Self) -> Parsed<Term>) -> Parsed<Term> {
        let mut parts: Arguments = smallvec![part(self)?];
        while self.takes(symbol) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 { Ok(parts.remove(0)) } else { self.build(kind, symbol, parts) }
    }

    pub(super) fn negation(&mut self) -> Parsed<Term> {
        if self.takes("not") {
            let denied = self.nested(Self::negation)?;
            return self.build(Kind::Not, "not", smallvec![denied]);
        }
        let left = self.sum()?;
        let Some((symbol, relation)) = RELATIONS.into_iter().find(|(symbol, _)| self.takes(symbol)) else {
            return Ok(left);
        };
        let right = self.sum()?;
        self.build(Kind::Relation(relation), symbol, smallvec![left, right])
    }

    fn sum(&mut self) -> Parsed<Term> {
        self.chain(&SUMS, |parser| parser.chain(&PRODUCTS, Self::power))
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        operand: impl Fn(&mut Self) -> Parsed<Term>,
    ) -> Parsed<Term> {
        let mut left = operand(self)?;
        while let Some(&(symbol, operator)) = operators.iter().find(|(symbol, _)| self.takes(symbol)) {
            let right = operand(self)?;
            left = self.build(Kind::Operator(operator), symbol, smallvec![left, right])?;
        }
        Ok(left)
    }

    fn power(&mut self) -> Parsed<Term> {
        let base = self.simple()?;
        if !self.takes("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::power)?;
        self.build(Kind::Operator(Operator::Power), "**", smallvec![base, exponent])
    }

    fn simple(&mut self) -> Parsed<Term> {
        let term = match &self.token {
            Token::Number(value) => Term::number(*value),
            Token::Text(text) => Term::text(text),
            Token::Symbol("[") => return self.list().and_then(|list| self.shallow(Term(Form::List(list)))),
            Token::Symbol("{") => return self.braced_event(),
            Token::Symbol("(") => return self.bracketed(),
            Token::Symbol("+" | "-") => return self.signed(),
            Token::Word(word) if word.contains('.') => return self.internal(word),
            Token::Word(_) | Token::QuotedAtom(_) | Token::Variable(_) | Token::Symbol("~") => {
                return self.literal();
            }
            _ => return self.unexpected("a term"),
        };
        self.advance();
        Ok(term)
    }

    pub(super) fn bracketed(&mut self) -> Parsed<Term> {
        self.expect("(")?;
        let inner = self.formula()?;
        self.expect(")").map(|()| inner)
    }

    fn signed(&mut self) -> Parsed<Term> {
        let (sign, operand) = (self.advance(), self.nested(Self::simple)?);
        match operand.as_number() {
            _ if sign == Token::Symbol("+") => Ok(operand),
            Some(value) => Ok(Term::number(-value)),
            None => self.build(Kind::Operator(Operator::Negate), "-", smallvec![operand]),
        }
    }

    fn braced_event(&mut self) -> Parsed<Term> {
        let start = self.span.start;
        self.advance();
        match self.nested(Self::trigger) {
            Ok((change, literal)) if self.takes("}") => {
                self.awaited.push(literal.clone());
                self.build(Kind::Trigger(change), change.sign(), smallvec![literal])
            }
            _ => Err((
                start,
                "plans and rules as terms are not supported; braces may hold only an event".into(),
            )),
        }
    }

    pub(super) fn trigger(&mut self) -> Parsed<(Change, Term)> {
        let adds = self.is_at("+");
        if !self.takes("+") && !self.takes("-") {
            return self.unexpected("an event, such as `+!goal` or `+belief`");
        }
        let changes = if self.takes("!") {
            [Change::AchieveFailed, Change::Achieve]
        } else if self.takes("?") {
            [Change::TestFailed, Change::Test]
        } else {
            [Change::Forgotten, Change::Believed]
        };
        Ok((changes[usize::from(adds)], self.literal()?))
    }

    /// A literal, or a variable that stands for one.
    pub(super) fn literal(&mut self) -> Parsed<Term> {
        let negated = self.takes("~");
        let (kind, name, arguments) = match self.token.clone() {
            Token::Word(word) if !word.contains('.') => (Kind::Literal, word.into(), self.arguments()?),
            Token::QuotedAtom(name) => (Kind::Literal, name.into(), self.arguments()?),
            Token::Variable(name) => {
                let count = self.variables.len() as u32;
                let number = if name == "_" { count } else { *self.numbers.entry(name).or_insert(count) };
                self.variables.extend((number == count).then(|| name.into()));
                self.mentions.push(number);
                self.advance();
                if !negated && !self.is_at("[") {
                    return Ok(Term::variable(number));
                }
                (Kind::Qualified, "".into(), smallvec![Term::variable(number)])
            }
            _ => return self.unexpected("a literal, such as `name` or `name(1, X)`"),
        };
        let annotations = if self.is_at("[") { self.list()? } else { List::EMPTY };
        self.shallow(Term::compound(Head::new(kind, name, arguments.len(), negated), arguments, annotations))
    }

    fn internal(&mut self, name: &str) -> Parsed<Term> {
        let start = self.span.start;
        if is_unsupported(name) {
            return self.complain(format!("Jason's `{name}` is not supported"));
        }
        let arguments = self.arguments()?;
        let meanings = meanings(name);
        let fitting = meanings.iter().flatten().find(|(_, arities)| arities.contains(&arguments.len()));
        let kind = match (fitting, meanings.iter().flatten().last()) {
            (Some((kind, _)), _) => *kind,
            (None, Some((_, arities))) => {
                let wanted = match (*arities.start(), *arities.end()) {
                    (least, usize::MAX) => format!("at least {least}"),
                    (least, most) if least == most => least.to_string(),
                    (least, most) => format!("{least} to {most}"),
                };
                return Err((
                    start,
                    format!(
                        "`{name}` with {} arguments is not supported: it takes {wanted}",
                        arguments.len()
                    ),
                ));
            }
            (None, None) => {
                let call = self.build(Kind::Unknown, name, arguments)?;
                self.actions.push((start, call.clone()));
                return Ok(call);
            }
        };
        self.build(kind, name, arguments)
    }

    /// Takes the name in hand, and returns the arguments that follow it.
    fn arguments(&mut self) -> Parsed<Arguments> {
        self.advance();
        let mut arguments = Arguments::new();
        if !self.takes("(") || self.takes(")") {
            return Ok(arguments);
        }
        loop {
            arguments.push(self.formula()?);
            if self.takes(")") {
                return Ok(arguments);
            } else if !self.takes(",") {
                return self.unexpected("`,` or `)`");
            }
        }
    }

    fn list(&mut self) -> Parsed<List> {
        self.expect("[")?;
        let (mut items, mut tail) = (Vec::new(), None);
        while !self.is_at("]") && (items.is_empty() || self.takes(",")) {
            items.push(self.nested(Self::negation)?);
        }
        if self.takes("|") {
            match self.token {
                Token::Variable(_) => tail = Some(self.nested(Self::literal)?),
                Token::Symbol("[") => {
                    let rest = self.nested(Self::list)?;
                    items.extend_from_slice(rest.items());
                    tail = rest.tail().cloned();
                }
                _ => return self.unexpected("a variable or a list after `|`"),
            }
        }
        if self.takes("]") { Ok(List::ending(items, tail)) } else { self.unexpected("`,` or `]`") }
    }

    pub(super) fn build(&self, kind: Kind, name: &str, arguments: Arguments) -> Parsed<Term> {
        self.shallow(Term::of_kind(kind, name, arguments))
    }

    fn shallow(&self, term: Term) -> Parsed<Term> {
        if term.shape().depth > DEEPEST_TERM { self.too_deep() } else { Ok(term) }
    }
}
