//! The internal actions on lists and strings.

use super::{Solver, Then};
use crate::{
    builtin::Query,
    limits::{Outcome, mistake},
    term::{Form, Term},
};

pub(super) fn length(term: &Term) -> Option<usize> {
    term.as_items().map(<[Term]>::len).or(term.as_text().map(|text| text.chars().count()))
}

fn index(term: &Term) -> Option<usize> {
    term.as_number().filter(|&number| number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

fn set(items: impl Iterator<Item = Term>) -> Term {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items.dedup();
    Term::list(items)
}

impl<'a> Solver<'a> {
    pub(super) fn query_sequences(
        &mut self,
        query: Query,
        name: &str,
        values: &[Term],
        then: Then<'_, 'a>,
    ) -> Outcome<bool> {
        use Query::*;
        let mut each = |solver: &mut Self, argument: &Term, options: &mut dyn Iterator<Item = Term>| {
            solver.first_of(options, |solver, option| {
                solver.spend(option.shape().size as usize / 4)?;
                Ok(solver.gives(argument, option)? && then(solver)?)
            })
        };
        let numbers = |from: f64, to: f64, step: f64| {
            (0..u64::MAX)
                .map(move |count| from + count as f64 * step)
                .take_while(move |&at| (to - at) * step >= 0.0)
                .map(Term::number)
        };
        let items = values.get(1).and_then(Term::as_items);
        let part = |from: usize, to: usize| Term::list(items.unwrap_or_default()[from..to].into());
        match (query, values, items) {
            (Member, [item, _], Some(items)) => each(self, item, &mut items.iter().cloned()),
            (Nth, [place @ Term(Form::Variable(_)), _, item], Some(items)) => {
                let pairs = items
                    .iter()
                    .enumerate()
                    .map(|(place, item)| vec![Term::number(place as f64), item.clone()]);
                each(self, &Term::list(vec![place.clone(), item.clone()]), &mut pairs.map(Term::list))
            }
            (Nth, [place, _, item], Some(items)) if index(place).is_some() => {
                each(self, item, &mut index(place).and_then(|place| items.get(place)).cloned().into_iter())
            }
            (Prefix, [start, _], Some(items)) => {
                each(self, start, &mut (0..=items.len()).rev().map(|to| part(0, to)))
            }
            (Suffix, [end, _], Some(items)) => {
                each(self, end, &mut (0..=items.len()).map(|from| part(from, items.len())))
            }
            (Sublist, [middle, _], Some(items)) => {
                let spans = (0..items.len())
                    .flat_map(|from| (from + 1..=items.len()).rev().map(move |to| (from, to)));
                each(self, middle, &mut spans.chain([(0, 0)]).map(|(from, to)| part(from, to)))
            }
            (Range, [Term(Form::Number(count)), number], _) => {
                each(self, number, &mut numbers(0.0, count - 1.0, 1.0))
            }
            (Range, [number, Term(Form::Number(from)), Term(Form::Number(to))], _) => {
                each(self, number, &mut numbers(*from, *to, 1.0))
            }
            (
                Range,
                [number, Term(Form::Number(from)), Term(Form::Number(to)), Term(Form::Number(step))],
                _,
            ) if *step != 0.0 => each(self, number, &mut numbers(*from, *to, *step)),
            (Substring, [part, whole, place @ ..], _) => {
                let (part, whole) = (part.plain(), whole.plain());
                self.spend(whole.len() * (1 + part.len() / 64) / 4)?;
                let starts = whole
                    .char_indices()
                    .enumerate()
                    .filter(|(_, (byte, _))| whole[*byte..].starts_with(&part));
                let mut places = starts.map(|(place, _)| Term::number(place as f64));
                match place.first() {
                    Some(place) => each(self, place, &mut places),
                    None => Ok((part.is_empty() || places.next().is_some()) && then(self)?),
                }
            }
            (IsEmpty, [term], _) => Ok(length(term) == Some(0) && then(self)?),
            (Min | Max, [list, _], _) if length(list) == Some(0) => Ok(false),
            (_, [given @ .., result], _)
                if !matches!(query, Member | Nth | Prefix | Suffix | Sublist | Range) =>
            {
                self.spend(given.iter().map(|term| term.shape().size as usize).sum())?;
                match self.compute(query, given)? {
                    Some(value) => Ok(self.gives(result, value)? && then(self)?),
                    None => misused(name, values),
                }
            }
            _ => misused(name, values),
        }
    }

    /// The result of an action that has just one, unless it is given the wrong sort of arguments.
    fn compute(&mut self, query: Query, given: &[Term]) -> Outcome<Option<Term>> {
        use Query::*;
        let items = given.last().and_then(Term::as_items);
        let text = given.last().and_then(Term::as_text);
        Ok(match (query, given, items) {
            (Length, [term], _) => length(term).map(|length| Term::number(length as f64)),
            (Concat, [Term(Form::List(_)), ..], _) => given
                .iter()
                .map(Term::as_items)
                .collect::<Option<Vec<_>>>()
                .map(|lists| Term::list(lists.concat())),
            (Concat, _, _) => Some(Term::text(&given.iter().map(Term::plain).collect::<String>())),
            (UpperCase, [term], _) => Some(Term::text(&term.plain().to_uppercase())),
            (LowerCase, [term], _) => Some(Term::text(&term.plain().to_lowercase())),
            (Min, _, Some(items)) => items.iter().min().cloned(),
            (Max, _, Some(items)) => items.iter().max().cloned(),
            (Reverse, _, None) => text.map(|text| Term::text(&text.chars().rev().collect::<String>())),
            (Sort | Reverse | Shuffle, _, Some(items)) => {
                let mut items = items.to_vec();
                match query {
                    Sort => items.sort(),
                    Reverse => items.reverse(),
                    _ => (1..items.len()).for_each(|last| {
                        items.swap(last, (self.environment.random() * (last + 1) as f64) as usize);
                    }),
                }
                Some(Term::list(items))
            }
            (Union | Intersection | Difference, [first, _], Some(second)) => first.as_items().map(|first| {
                let sorted = set(second.iter().cloned());
                let is_shared =
                    |item: &Term| sorted.as_items().unwrap_or_default().binary_search(item).is_ok();
                match query {
                    Union => set(first.iter().chain(second).cloned()),
                    _ => set(first.iter().filter(|item| is_shared(item) == (query == Intersection)).cloned()),
                }
            }),
            (Delete, [Term(Form::Text(part)), Term(Form::Text(whole))], _) => {
                Some(Term::text(&whole.replace(&**part, "")))
            }
            (Delete, [unwanted, _], Some(items)) if unwanted.as_number().is_none() => {
                let mut kept = Vec::new();
                for item in items {
                    let mark = self.bindings.mark();
                    kept.extend((!self.gives(unwanted, item.clone())?).then(|| item.clone()));
                    self.bindings.undo(mark);
                }
                Some(Term::list(kept))
            }
            (Delete, [from, to @ .., _], _) => {
                let to = to.first().map_or(index(from).map(|from| from.saturating_add(1)), index);
                let Some((from, to)) = index(from).zip(to) else { return Ok(None) };
                let stays = |place: &usize| !(from..to).contains(place);
                let list = items
                    .map(|items| (0..items.len()).filter(stays).map(|place| items[place].clone()).collect());
                let letters = text.map(|text| text.chars().enumerate().filter(|(place, _)| stays(place)));
                list.map(Term::list)
                    .or(letters.map(|kept| Term::text(&kept.map(|(_, letter)| letter).collect::<String>())))
            }
            _ => None,
        })
    }
}

fn misused<T>(name: &str, values: &[Term]) -> Outcome<T> {
    let given: String =
        values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ").chars().take(200).collect();
    mistake(format!("`{name}` cannot take these arguments: {given}"))
}
