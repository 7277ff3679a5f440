//! Reads an agent from bytes that anybody may have written. All that the interpreter takes for granted is checked here.

use super::{CHANGES, VERSION, bytes::Reader, doing, term_table::Table};
use crate::{
    Agent, Limits, Program, Rows,
    agent::{
        beliefs::Beliefs,
        intention::{Asker, Awaited, Event, Frame, Intention, Loop, Pending, Standing, State, Wait},
    },
    solver::{Bindings, Mark},
    term::{Change, Closed, Form, Term},
};

impl Agent {
    /// The agent that [`Agent::pack`] was given, which goes on just as it would have. `None` if the bytes are
    /// malformed, are of another version or program, or hold more than `limits` allow. They need not be trusted.
    pub fn unpack(bytes: &[u8], program: &Program, limits: &Limits) -> Option<Agent> {
        let mut input = Reader(bytes);
        require(input.byte()? == VERSION && input.array()? == program.fingerprint.to_le_bytes())?;
        // Only a term that is built is held to `term_size`. A belief gathers annotations, and a source may spell out
        // a term of any size.
        let heaviest = limits.belief_size.saturating_add(u64::from(limits.term_size) + program.source_bytes);
        let table = Table::read(&mut input, heaviest)?;
        let mut unpacker = Unpacker { input, table, program, limits };
        unpacker.agent().filter(|_| unpacker.input.0.is_empty())
    }
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// Of variables whose value is another, which the solver follows without counting steps. `None` unless each points to
/// an older one, which rules out a ring.
fn longest_chain(values: &[Option<(Term, u32)>]) -> Option<u32> {
    let mut lengths = vec![0];
    for value in values {
        lengths.push(match value {
            Some((Term(Form::Variable(older)), _)) => lengths.get(*older as usize)? + 1,
            _ => 0,
        });
    }
    lengths.into_iter().max()
}

/// Checks an intention's marks, from the outermost inwards. Going back to one must leave every variable that is still
/// named, whether by a value or by a plan.
struct Marks {
    /// For each length of the trail, the highest variable that it binds or that their values name.
    highest_named: Vec<u32>,
    /// What the next mark must keep.
    least: Mark,
    most_variables: u32,
}

impl Marks {
    fn admit(&mut self, mark: Mark) -> Option<Mark> {
        let needed = self.least.variables.max(*self.highest_named.get(mark.bound as usize)?);
        require(mark.bound >= self.least.bound && (needed..=self.most_variables).contains(&mark.variables))?;
        self.least = mark;
        Some(mark)
    }
}

struct Unpacker<'a> {
    input: Reader<'a>,
    table: Table,
    program: &'a Program,
    limits: &'a Limits,
}

impl Unpacker<'_> {
    fn agent(&mut self) -> Option<Agent> {
        let (started, counter) = (self.input.flag()?, self.input.whole()?);
        let seen = self.each(usize::MAX, Self::rows)?;
        require(seen.len() == if started { self.program.watched.len() } else { 0 })?;
        let beliefs = self.beliefs()?;
        let events = self.each(self.limits.events(), Self::pending)?.into();
        let intentions = self.each(self.limits.intentions, |unpacker| unpacker.intention(counter))?.into();
        Some(Agent { intentions, events, beliefs, seen, counter, started })
    }

    fn rows(&mut self) -> Option<Rows> {
        let most = self.limits.term_size as usize;
        Rows::of(self.each(usize::MAX, |unpacker| unpacker.each(most, Self::ground))?)
    }

    fn beliefs(&mut self) -> Option<Beliefs> {
        let (mut beliefs, next_fading) = (Beliefs::default(), self.input.real()?);
        require(next_fading > f64::NEG_INFINITY)?;
        beliefs.next_fading = next_fading.is_finite().then_some(next_fading);
        for _ in 0..self.input.count()? {
            let (literal, rank, fades_at) = (self.closed()?, self.input.whole()?, self.input.real()?);
            require(fades_at >= next_fading)?;
            beliefs.restore(literal, rank, fades_at, self.limits)?;
        }
        Some(beliefs)
    }

    fn pending(&mut self) -> Option<Pending> {
        Some(Pending {
            event: Event::new(self.change()?, self.closed()?),
            steps: self.input.whole()?,
            suspended: self.input.flag()?,
            asker: self.optional(Self::asker)?,
        })
    }

    fn intention(&mut self, last_ticket: u64) -> Option<Intention> {
        let ((bindings, mut marks), mut loops) = (self.bindings()?, Vec::new());
        let frames =
            self.each(self.limits.depth as usize, |unpacker| unpacker.frame(&mut marks, &mut loops))?;
        require(!frames.is_empty())?;
        let variables = marks.admit(bindings.mark())?.variables;
        Some(Intention {
            state: self.state(variables, last_ticket)?,
            suspended: self.input.flag()?,
            standing: self.standing()?,
            steps: self.input.whole()?,
            asker: self.optional(Self::asker)?,
            frames,
            bindings,
            loops,
        })
    }

    /// A value may hold its own variable, as after `X = f(X)`: the solver's limits end that.
    fn bindings(&mut self) -> Option<(Bindings, Marks)> {
        let count = u32::try_from(self.input.count()?).ok()?;
        let mut values: Vec<_> =
            (0..count).map(|_| self.optional(|unpacker| unpacker.value(count))).collect::<Option<_>>()?;
        require(longest_chain(&values)? <= self.limits.term_size.saturating_add(self.limits.depth))?;
        let (mut bindings, mut highest_named, mut highest) = (Bindings::default(), vec![0], 0);
        bindings.allocate(count);
        for _ in 0..values.iter().flatten().count() {
            let variable: u32 = self.input.whole()?;
            let (value, named) = values.get_mut(variable.checked_sub(1)? as usize)?.take()?;
            bindings.bind(variable, value);
            highest = named.max(variable).max(highest);
            highest_named.push(highest);
        }
        let least = Mark { variables: 0, bound: 0 };
        Some((bindings, Marks { highest_named, least, most_variables: count }))
    }

    fn frame(&mut self, marks: &mut Marks, loops: &mut Vec<Loop>) -> Option<Frame> {
        let (mark, change, literal) = (marks.admit(self.mark()?)?, self.change()?, self.closed()?);
        let origins = self.each(literal.variables as usize, |unpacker| {
            unpacker.input.whole().filter(|origin| (1..=mark.variables).contains(origin))
        })?;
        let (number, next): (u32, u32) = (self.input.whole()?, self.input.whole()?);
        let plan = self.program.plans.get(number as usize)?;
        require(plan.change == change && next as usize <= plan.body.len())?;
        marks.least.variables =
            mark.variables.checked_add(literal.variables)?.checked_add(plan.variables.len() as u32)?;
        let frame = Frame {
            event: Event { change, literal, origins: origins.into() },
            plan: number,
            next,
            base: mark.variables.checked_add(1)?,
            mark,
            loops: loops.len() as u32,
            standing: self.standing()?,
        };
        for _ in 0..plan.loops_around(next as usize) {
            let (mark, solutions) = (marks.admit(self.mark()?)?, self.each(usize::MAX, Self::closed)?);
            let size: u64 = solutions.iter().map(|solution| u64::from(solution.term.shape().size)).sum();
            require(size <= self.limits.belief_size)?;
            loops.push(Loop { mark, solutions: solutions.into_iter() });
        }
        Some(frame)
    }

    fn state(&mut self, variables: u32, last_ticket: u64) -> Option<State> {
        let term = |unpacker: &mut Self| unpacker.value(variables).map(|(term, _)| term);
        let awaited = match self.input.byte()? {
            doing::READY => return Some(State::Ready),
            doing::ACTING => {
                // It is only shown, so its variables stand for nothing.
                let (action, ticket) = (self.table.entry(&mut self.input)?.term.clone(), self.input.whole()?);
                require(action.literal().is_some() && ticket <= last_ticket)?;
                return Some(State::Acting { action, ticket });
            }
            doing::AWAITING_TIME => Awaited::Time,
            doing::AWAITING_EVENT => Awaited::Event(self.change()?, term(self)?),
            doing::AWAITING_CONDITION => Awaited::Condition(term(self)?),
            doing::AWAITING_REPLY => {
                Awaited::Reply { conversation: self.input.text()?.into(), answer: term(self)? }
            }
            _ => return None,
        };
        let (began, until, elapsed) = (self.input.finite()?, self.input.real()?, self.optional(term)?);
        (until >= began).then(|| State::Waiting(Wait { awaited, began, until, elapsed }.into()))
    }

    fn asker(&mut self) -> Option<Box<Asker>> {
        Some(Asker { name: self.ground()?, conversation: self.input.text()?.into() }.into())
    }

    fn standing(&mut self) -> Option<Standing> {
        Some(Standing { priority: self.input.real()? as f32, atomic: self.input.flag()? })
    }

    fn mark(&mut self) -> Option<Mark> {
        Some(Mark { variables: self.input.whole()?, bound: self.input.whole()? })
    }

    fn change(&mut self) -> Option<Change> {
        CHANGES.get(usize::from(self.input.byte()?)).copied()
    }

    fn closed(&mut self) -> Option<Closed> {
        let (entry, variables) = (self.table.entry(&mut self.input)?, self.input.whole()?);
        require((entry.extent.variables..=self.limits.term_size).contains(&variables))?;
        Some(Closed { term: entry.term.clone(), variables })
    }

    /// A term of an intention that has so many variables, numbered from 1; and the highest that it names.
    fn value(&mut self, variables: u32) -> Option<(Term, u32)> {
        let entry = self.table.entry(&mut self.input)?;
        let highest = entry.extent.variables.saturating_sub(1);
        (!entry.extent.has_variable_zero && highest <= variables).then(|| (entry.term.clone(), highest))
    }

    fn ground(&mut self) -> Option<Term> {
        self.value(0).map(|(term, _)| term)
    }

    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.input.flag()? { read(self).map(Some) } else { Some(None) }
    }

    /// Room is taken as items are read, and never on the word of their count.
    fn each<T>(&mut self, most: usize, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = self.input.count().filter(|&count| count <= most)?;
        (0..count).map(|_| read(self)).collect()
    }
}
