//! A blob's terms. Each is written once, after its parts, so that what was shared stays shared and reading needs no
//! recursion. The heads of compounds have a table of their own, which comes first.

use std::{collections::HashMap, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    CHANGES,
    bytes::{Reader, Writer},
};
use crate::{
    limits::DEEPEST_TERM,
    syntax,
    term::{Arguments, Compound, Form, Head, Kind, List, Term},
};

/// Sources are put on a term after its depth has been checked.
const DEEPEST_HELD: u16 = DEEPEST_TERM + 4;

/// What an entry starts with. A compound adds the place of its head to `FIRST_HEAD`.
const NUMBER: u32 = 0;
const ATOM: u32 = 1;
const TEXT: u32 = 2;
const VARIABLE: u32 = 3;
const LIST: u32 = 4;
const LIST_WITH_TAIL: u32 = 5;
/// It keeps the whole list, whose size it is charged for.
const REST_OF_LIST: u32 = 6;
const FIRST_HEAD: u32 = 7;

/// What a head starts with.
const LITERAL: u8 = 0;
const QUALIFIED: u8 = 1;
const TRIGGER: u8 = 2;
const BUILT_IN: u8 = 3;

/// Distinct runs of bytes, in the order in which they were first entered.
#[derive(Default)]
struct Entries {
    places: HashMap<Vec<u8>, u32>,
    bytes: Vec<u8>,
}

impl Entries {
    fn enter(&mut self, Writer(entry): Writer) -> u32 {
        let next = self.places.len() as u32;
        *self.places.entry(entry).or_insert_with_key(|entry| {
            self.bytes.extend(entry);
            next
        })
    }
}

#[derive(Default)]
pub(super) struct TableWriter {
    heads: Entries,
    terms: Entries,
    /// These two only save going through a shared term or name again. The bytes would be the same without them.
    terms_by_address: FxHashMap<usize, u32>,
    heads_by_address: FxHashMap<(usize, u8, usize, [bool; 2]), u32>,
}

impl TableWriter {
    pub fn write(self, out: &mut Writer) {
        for entries in [self.heads, self.terms] {
            out.count(entries.places.len());
            out.0.extend(entries.bytes);
        }
    }

    /// The term must live as long as the table does.
    pub fn place_of(&mut self, term: &Term) -> u32 {
        let mut entry = Writer::default();
        match &term.0 {
            Form::Number(value) => {
                entry.whole(NUMBER);
                entry.real(*value);
            }
            Form::Atom(name) => return self.letters(ATOM, name),
            Form::Text(text) => return self.letters(TEXT, text),
            Form::Variable(number) => {
                entry.whole(VARIABLE);
                entry.whole(*number);
            }
            Form::List(list) => return self.list(list),
            Form::Compound(compound) => {
                return self.once(Arc::as_ptr(compound).addr(), |table| table.compound(compound));
            }
        }
        self.terms.enter(entry)
    }

    fn once(&mut self, address: usize, entry: impl FnOnce(&mut Self) -> Writer) -> u32 {
        if let Some(&place) = self.terms_by_address.get(&address) {
            return place;
        }
        let entry = entry(self);
        let place = self.terms.enter(entry);
        self.terms_by_address.insert(address, place);
        place
    }

    fn letters(&mut self, code: u32, text: &str) -> u32 {
        let mut entry = Writer::default();
        let write = move || {
            entry.whole(code);
            entry.text(text);
            entry
        };
        // A short name lies within its term, and may have the address of the list that holds it.
        if text.len() > size_of::<Term>() {
            self.once(text.as_ptr().addr(), |_| write())
        } else {
            self.terms.enter(write())
        }
    }

    fn list(&mut self, list: &List) -> u32 {
        let (items, skipped) = list.whole();
        let whole = self.once(items.as_ptr().addr(), |table| {
            let mut entry = Writer::default();
            entry.whole(if list.tail().is_some() { LIST_WITH_TAIL } else { LIST });
            entry.count(items.len());
            items.iter().chain(list.tail()).for_each(|part| entry.whole(table.place_of(part)));
            entry
        });
        if skipped == 0 {
            return whole;
        }
        let mut entry = Writer::default();
        [REST_OF_LIST, whole, skipped].into_iter().for_each(|number| entry.whole(number));
        self.terms.enter(entry)
    }

    fn compound(&mut self, Compound { head, arguments, annotations, .. }: &Compound) -> Writer {
        let code = match head.kind {
            Kind::Literal => LITERAL,
            Kind::Qualified => QUALIFIED,
            Kind::Trigger(_) => TRIGGER,
            _ => BUILT_IN,
        };
        let (arity, flags) = (arguments.len(), [head.negated, !annotations.is_empty()]);
        let known = self.heads_by_address.entry((head.name.as_ptr().addr(), code, arity, flags));
        let place = *known.or_insert_with(|| {
            let mut pattern = Writer::default();
            pattern.byte(code);
            pattern.text(&head.name);
            pattern.count(arity);
            flags.into_iter().for_each(|flag| pattern.flag(flag));
            self.heads.enter(pattern)
        });
        let mut entry = Writer::default();
        entry.whole(FIRST_HEAD + place);
        arguments.iter().for_each(|argument| entry.whole(self.place_of(argument)));
        if !annotations.is_empty() {
            entry.whole(self.list(annotations));
        }
        entry
    }
}

/// A term that has been read, and what must be known to tell where it may be used.
pub(super) struct Entry {
    pub term: Term,
    pub extent: Extent,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// One more than its highest variable, or else 0.
    pub variables: u32,
    pub has_variable_zero: bool,
    /// Its parts if nothing were shared. Sixteen bytes of a string or of a name are one.
    weight: u64,
}

impl Extent {
    fn of_name(name: &str) -> Self {
        Self { weight: 1 + name.len() as u64 / 16, ..Self::default() }
    }

    fn include(&mut self, part: &Entry) -> Term {
        self.variables = self.variables.max(part.extent.variables);
        self.has_variable_zero |= part.extent.has_variable_zero;
        self.weight = self.weight.saturating_add(part.extent.weight);
        part.term.clone()
    }
}

/// All but the parts of a compound.
struct Pattern {
    head: Head,
    arity: usize,
    is_annotated: bool,
}

impl Pattern {
    fn read(input: &mut Reader) -> Option<Self> {
        let (code, name, arity) = (input.byte()?, input.text()?, input.count()?);
        let (negated, is_annotated) = (input.flag()?, input.flag()?);
        let kind = match (code, arity) {
            (LITERAL, _) => Kind::Literal,
            (QUALIFIED, 1) if name.is_empty() => Kind::Qualified,
            _ if negated || is_annotated => return None,
            (TRIGGER, 1) => Kind::Trigger(CHANGES.into_iter().find(|change| change.sign() == name)?),
            (BUILT_IN, _) => syntax::built_in(name, arity)?,
            _ => return None,
        };
        Some(Self { head: Head::new(kind, name.into(), arity, negated), arity, is_annotated })
    }
}

pub(super) struct Table(Vec<Entry>);

impl Table {
    /// With sharing a few bytes could stand for a vast term, so none may weigh more than `heaviest`.
    pub fn read(input: &mut Reader, heaviest: u64) -> Option<Self> {
        let patterns: Vec<_> = (0..input.count()?).map(|_| Pattern::read(input)).collect::<Option<_>>()?;
        let mut table = Self(Vec::new());
        for _ in 0..input.count()? {
            let entry = table.read_entry(input, &patterns)?;
            if entry.extent.weight > heaviest || entry.term.shape().depth > DEEPEST_HELD {
                return None;
            }
            table.0.push(entry);
        }
        Some(table)
    }

    /// The one whose place comes next.
    pub fn entry(&self, input: &mut Reader) -> Option<&Entry> {
        self.0.get(input.whole::<usize>()?)
    }

    fn read_entry(&self, input: &mut Reader, patterns: &[Pattern]) -> Option<Entry> {
        let mut extent = Extent::of_name("");
        let term = match input.whole()? {
            NUMBER => Term::number(input.finite()?),
            code @ (ATOM | TEXT) => {
                let text = input.text()?;
                extent = Extent::of_name(text);
                if code == ATOM { Term::atom(text) } else { Term::text(text) }
            }
            VARIABLE => {
                let number: u32 = input.whole()?;
                (extent.variables, extent.has_variable_zero) = (number.checked_add(1)?, number == 0);
                Term::variable(number)
            }
            code @ (LIST | LIST_WITH_TAIL) => {
                let count = input.count()?;
                let mut part = || Some(extent.include(self.entry(input)?));
                let items = (0..count).map(|_| part()).collect::<Option<_>>()?;
                let tail = if code == LIST { None } else { Some(part()?) };
                Term(Form::List(List::ending(items, tail)))
            }
            REST_OF_LIST => {
                let (whole, skipped) = (self.entry(input)?, input.whole::<usize>()?);
                let Form::List(list) = &whole.term.0 else { return None };
                extent = whole.extent;
                (skipped < list.items().len()).then(|| list.after(skipped))?
            }
            code => return self.read_compound(input, patterns.get((code - FIRST_HEAD) as usize)?),
        };
        Some(Entry { term, extent })
    }

    fn read_compound(&self, input: &mut Reader, pattern: &Pattern) -> Option<Entry> {
        let mut extent = Extent::of_name(&pattern.head.name);
        let mut part = || Some(extent.include(self.entry(input)?));
        let arguments: Arguments = (0..pattern.arity).map(|_| part()).collect::<Option<_>>()?;
        let annotations = if pattern.is_annotated { part()?.0 } else { Form::List(List::EMPTY) };
        let Form::List(annotations) = annotations else { return None };
        if pattern.head.kind == Kind::Qualified && !matches!(arguments[0].0, Form::Variable(_)) {
            return None;
        }
        Some(Entry { term: Term::compound(pattern.head.clone(), arguments, annotations), extent })
    }
}
