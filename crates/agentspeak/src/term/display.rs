//! Writes terms so that they can be read again.

use std::fmt::{self, Display, Formatter, Write};

use super::{Compound, Form, HeadKind, List, Operator, Term};
use crate::syntax::is_plain_atom;

impl Display for Term {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Number(value) if value.abs() >= 1e21 || (*value != 0.0 && value.abs() < 1e-7) => {
                write!(out, "{value:e}")
            }
            Form::Number(value) => write!(out, "{value}"),
            Form::Atom(name) => atom(out, name),
            Form::Text(text) => quoted(out, text, '"'),
            Form::Variable(index) => write!(out, "_{index}"),
            Form::List(list) => list.fmt(out),
            Form::Compound(compound) => compound.fmt(out),
        }
    }
}

impl Display for List {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_char('[')?;
        joined(out, self.items(), ",")?;
        if let Some(tail) = self.tail() {
            write!(out, "|{tail}")?;
        }
        out.write_char(']')
    }
}

impl Display for Compound {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { head, arguments, annotations, .. } = self;
        if head.negated {
            out.write_char('~')?;
        }
        match head.kind {
            HeadKind::Qualified => joined(out, arguments, "")?,
            HeadKind::Trigger(_) => write!(out, "{{ {}{} }}", head.name, arguments[0])?,
            HeadKind::Not | HeadKind::Operator(Operator::Negate) => {
                write!(out, "({} {})", head.name, arguments[0])?
            }
            HeadKind::And | HeadKind::Or | HeadKind::Relation(_) | HeadKind::Operator(_) => {
                bracketed(out, arguments, &format!(" {} ", head.name))?;
            }
            kind => {
                if kind == HeadKind::Literal {
                    atom(out, &head.name)?;
                } else {
                    out.write_str(&head.name)?;
                }
                if !arguments.is_empty() {
                    bracketed(out, arguments, ",")?;
                }
            }
        }
        if annotations.is_empty() { Ok(()) } else { annotations.fmt(out) }
    }
}

fn joined(out: &mut Formatter<'_>, terms: &[Term], separator: &str) -> fmt::Result {
    for (index, term) in terms.iter().enumerate() {
        if index > 0 {
            out.write_str(separator)?;
        }
        write!(out, "{term}")?;
    }
    Ok(())
}

fn bracketed(out: &mut Formatter<'_>, terms: &[Term], separator: &str) -> fmt::Result {
    out.write_char('(')?;
    joined(out, terms, separator)?;
    out.write_char(')')
}

fn atom(out: &mut Formatter<'_>, name: &str) -> fmt::Result {
    if is_plain_atom(name) { out.write_str(name) } else { quoted(out, name, '\'') }
}

fn quoted(out: &mut Formatter<'_>, text: &str, quote: char) -> fmt::Result {
    out.write_char(quote)?;
    for character in text.chars() {
        match character {
            '\n' => out.write_str("\\n"),
            _ if character == quote || character == '\\' => write!(out, "\\{character}"),
            _ => out.write_char(character),
        }?;
    }
    out.write_char(quote)
}
