//! The order of terms: numbers, strings, lists, literals, formulas and then variables.

use std::cmp::Ordering;

use super::{Form, Term};

impl Term {
    fn rank(&self) -> u8 {
        match &self.0 {
            Form::Number(_) => 0,
            Form::Text(_) => 1,
            Form::List(_) => 2,
            _ if self.literal().is_some() => 3,
            Form::Atom(_) | Form::Compound(_) => 4,
            Form::Variable(_) => 5,
        }
    }
}

impl Ord for Term {
    /// A shorter list comes first. Literals go by sign, arity, name, arguments and then annotations.
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Some(ours), Some(theirs)) = (self.literal(), other.literal()) {
            let [our_head, their_head] =
                [ours, theirs].map(|one| (one.negated, one.arguments.len(), one.name));
            return our_head.cmp(&their_head).then_with(|| ours.arguments.cmp(theirs.arguments)).then_with(
                || {
                    let [ours, theirs] = [ours, theirs].map(|one| {
                        let mut set: Vec<_> = one.annotations.items().iter().collect();
                        set.sort();
                        set
                    });
                    ours.cmp(&theirs)
                },
            );
        }
        self.rank().cmp(&other.rank()).then_with(|| match (&self.0, &other.0) {
            (Form::Number(ours), Form::Number(theirs)) => ours.total_cmp(theirs),
            (Form::Text(ours), Form::Text(theirs)) => ours.cmp(theirs),
            (Form::Variable(ours), Form::Variable(theirs)) => ours.cmp(theirs),
            (Form::List(ours), Form::List(theirs)) => {
                let [ours, theirs] =
                    [ours, theirs].map(|list| (list.items().len(), list.items(), list.tail()));
                ours.cmp(&theirs)
            }
            (Form::Compound(ours), Form::Compound(theirs)) => {
                (&ours.head.name, &ours.arguments).cmp(&(&theirs.head.name, &theirs.arguments))
            }
            _ => Ordering::Equal,
        })
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Form::Number(ours), Form::Number(theirs)) => ours == theirs,
            (Form::Atom(ours), Form::Atom(theirs)) => ours == theirs,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Term {}
