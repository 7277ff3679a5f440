//! What one agent believes.

use std::collections::VecDeque;

use crate::{
    Limits,
    limits::{Outcome, over_limit},
    term::{Closed, Form, Key, List, Literal, Term, key},
};

#[derive(Debug)]
pub(crate) struct Belief {
    /// It has a source, or else no annotations at all, which stands for `source(self)` alone.
    pub literal: Closed,
    /// How many rules of its predicate are tried before it.
    pub rank: u32,
    first: u32,
    /// In seconds.
    pub fades_at: f64,
}

/// A hash of a number or an atom, which lets a query skip most beliefs unseen. 0 for anything else.
#[inline]
pub(crate) fn first_argument_hash(term: &Term) -> u32 {
    match &term.0 {
        Form::Number(value) => (value.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32 | 1,
        Form::Atom(name) => key(name, 0, false) as u32 | 1,
        _ => 0,
    }
}

impl Belief {
    #[inline]
    pub fn may_start_with(&self, hash: u32) -> bool {
        (self.first == hash) | (self.first == 0) | (hash == 0)
    }

    fn size(&self) -> u64 {
        self.literal.term.shape().size.into()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Beliefs {
    /// Of the predicates that have any, in the order in which they got their first.
    keys: Vec<Key>,
    /// For each of `keys`, the newest first.
    groups: Vec<VecDeque<Belief>>,
    count: usize,
    size: u64,
    /// No belief fades sooner, if any does.
    pub next_fading: Option<f64>,
}

impl Beliefs {
    #[inline]
    fn group(&self, key: Key) -> Option<usize> {
        self.keys.iter().position(|&known| known == key)
    }

    #[inline]
    pub fn under(&self, key: Key) -> Option<&VecDeque<Belief>> {
        self.group(key).map(|group| &self.groups[group])
    }

    pub fn all(&self) -> impl Iterator<Item = &Belief> + Clone {
        self.groups.iter().flatten()
    }

    /// Adds a belief ahead of the others, or with a `rank` after them. If it is held already, it gains the new
    /// annotations and fades at the new time. Returns what is news, if anything is.
    pub fn add(
        &mut self,
        new: Closed,
        rank: Option<u32>,
        fades_at: f64,
        limits: &Limits,
    ) -> Outcome<Option<Closed>> {
        let Some(literal) = new.term.literal() else { return Ok(None) };
        if fades_at.is_finite() {
            self.next_fading = Some(self.next_fading.map_or(fades_at, |next| next.min(fades_at)));
        }
        let (first, group) =
            (literal.arguments.first().map_or(0, first_argument_hash), self.group(literal.key()));
        let is_same = |old: &Literal| old.has_head_of(&literal) && old.arguments == literal.arguments;
        let held = group.and_then(|group| {
            let mut alike = self.groups[group].iter_mut().filter(|old| old.first == first);
            alike.find(|old| old.literal.term.literal().is_some_and(|old| is_same(&old)))
        });
        let too_large = || over_limit(limits.belief_size, "parts in all beliefs");
        if let Some(held) = held {
            held.fades_at = fades_at;
            if held.literal.is_bare() && new.is_bare() {
                return Ok(None);
            }
            let (old, whole) = (held.literal.with_source(), new.with_source());
            let literal = whole.term.literal().unwrap_or(literal);
            let known = old.term.literal().map_or(&[][..], |old| old.annotations.items());
            let added: Vec<_> =
                literal.annotations.items().iter().filter(|one| !known.contains(one)).cloned().collect();
            if added.is_empty() {
                return Ok(None);
            }
            let merged = literal.with_annotations(List::of([known, &added].concat()));
            let size = self.size - held.size() + u64::from(merged.shape().size);
            if size > limits.belief_size {
                return too_large();
            }
            (held.literal, self.size) =
                (Closed { term: merged, variables: held.literal.variables.max(new.variables) }, size);
            return Ok(Some(Closed { term: literal.with_annotations(List::of(added)), ..new }));
        }
        let belief = Belief { literal: new.clone(), rank: rank.unwrap_or(0), first, fades_at };
        if self.count >= limits.beliefs {
            return over_limit(limits.beliefs, "beliefs");
        } else if self.size + belief.size() > limits.belief_size {
            return too_large();
        }
        (self.count, self.size) = (self.count + 1, self.size + belief.size());
        let group = group.unwrap_or_else(|| self.new_group(literal.key()));
        if rank.is_some() {
            self.groups[group].push_back(belief)
        } else {
            self.groups[group].push_front(belief)
        }
        Ok(Some(new))
    }

    /// Puts back the next of [`Beliefs::all`], if it is a literal and there is room.
    pub fn restore(&mut self, literal: Closed, rank: u32, fades_at: f64, limits: &Limits) -> Option<()> {
        let parts = literal.term.literal()?;
        let (key, first) = (parts.key(), parts.arguments.first().map_or(0, first_argument_hash));
        let belief = Belief { literal, rank, first, fades_at };
        (self.count, self.size) = (self.count + 1, self.size + belief.size());
        let group = self.group(key).unwrap_or_else(|| self.new_group(key));
        self.groups[group].push_back(belief);
        (self.count <= limits.beliefs && self.size <= limits.belief_size).then_some(())
    }

    fn new_group(&mut self, key: Key) -> usize {
        self.keys.push(key);
        self.groups.push(VecDeque::with_capacity(1));
        self.keys.len() - 1
    }

    /// Takes these annotations from a belief, and drops it if no source is left; or with `None`, drops it whole.
    pub fn remove(&mut self, key: Key, place: usize, annotations: Option<&[Term]>) -> Option<Closed> {
        let group = self.group(key)?;
        let belief = self.groups[group].get_mut(place)?;
        self.size -= belief.size();
        if let Some((old, gone)) = belief.literal.term.literal().zip(annotations) {
            let kept = || old.annotations.items().iter().filter(|one| !gone.contains(one));
            if kept().any(|one| one.unary("source").is_some()) {
                let lost = Closed { term: old.with_annotations(List::of(gone.into())), ..belief.literal };
                belief.literal.term = old.with_annotations(List::of(kept().cloned().collect()));
                self.size += belief.size();
                return Some(lost);
            }
        }
        let belief = self.groups[group].remove(place)?;
        self.count -= 1;
        if self.groups[group].is_empty() {
            self.keys.remove(group);
            self.groups.remove(group);
        }
        Some(belief.literal)
    }

    /// Drops those that `is_gone` picks by their place in [`Beliefs::all`], and returns them.
    pub fn remove_all(&mut self, mut is_gone: impl FnMut(usize, &Belief) -> bool) -> Vec<Closed> {
        let (mut gone, mut places) = (Vec::new(), 0..);
        for group in &mut self.groups {
            group.retain(|belief| {
                let goes = is_gone(places.next().unwrap_or_default(), belief);
                gone.extend(goes.then(|| belief.literal.clone()));
                !goes
            });
        }
        let mut groups = self.groups.iter();
        self.keys.retain(|_| groups.next().is_some_and(|group| !group.is_empty()));
        self.groups.retain(|group| !group.is_empty());
        (self.count, self.size) = (self.count - gone.len(), self.all().map(Belief::size).sum());
        gone
    }

    /// Drops and returns those whose time has come.
    pub fn fade(&mut self, now: f64) -> Vec<Closed> {
        if self.next_fading.is_none_or(|next| next > now) {
            return Vec::new();
        }
        let faded = self.remove_all(|_, belief| belief.fades_at <= now);
        self.next_fading =
            self.all().map(|belief| belief.fades_at).filter(|at| at.is_finite()).reduce(f64::min);
        faded
    }
}
