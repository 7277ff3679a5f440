//! Changes of belief, and the events that they raise.

use super::{
    CLOCK_SLACK, Turn,
    intention::{Event, Intention, source},
};
use crate::{
    Rows,
    limits::{Outcome, mistake},
    program::Focus,
    solver::BOUND,
    term::{Change, Closed, Key, List, Term},
};

impl Turn<'_> {
    pub(super) fn start(&mut self, scratch: &mut Intention) -> Outcome<()> {
        let program = self.program;
        self.agent.seen = program.watched.iter().map(|_| Rows::default()).collect();
        for (belief, rank) in &program.beliefs {
            self.aside(|turn, scratch| turn.add(scratch, belief, BOUND, Focus::New, Some(*rank)));
        }
        program.goals.iter().try_for_each(|goal| {
            let base = scratch.bindings.allocate(goal.variables);
            let goal = self.event(scratch, Change::Achieve, &goal.term, base)?;
            self.raise(Event::new(goal.change, goal.literal), 0)
        })
    }

    /// Raises events for the beliefs that have faded, and for the watched percepts that have come or gone.
    pub(super) fn look(&mut self) {
        for faded in self.agent.beliefs.fade(self.now + CLOCK_SLACK) {
            self.aside(|turn, _| turn.raise(Event::new(Change::Forgotten, faded), 0));
        }
        for (place, (percept, name)) in self.program.watched.iter().enumerate() {
            let mut now = Rows::default();
            self.environment.perceive(*percept, &mut now);
            if now.iter().eq(self.agent.seen[place].iter()) {
                continue;
            }
            let before = std::mem::take(&mut self.agent.seen[place]);
            for (change, rows, others) in
                [(Change::Forgotten, &before, &now), (Change::Believed, &now, &before)]
            {
                for row in rows.iter().filter(|row| others.iter().all(|other| other != *row)) {
                    let mut event = Event::new(change, Term::structure(name, row.iter().cloned()).into());
                    let is_awaited = self.agent.intentions.iter().any(|one| one.awaited().is_some());
                    if let Some(literal) = event.literal.term.literal()
                        && (self.predicate_of(&event).reads_annotations || is_awaited || self.is_explained)
                    {
                        event.literal.term = literal.annotated(source(Term::atom("percept")));
                    }
                    self.aside(|turn, _| turn.raise(event, 0));
                }
            }
            self.agent.seen[place] = now;
        }
    }

    /// A belief goes ahead of the others, unless it has a `rank`. The annotation `fades(Seconds)` is not kept.
    pub(super) fn add(
        &mut self,
        intention: &mut Intention,
        belief: &Term,
        base: u32,
        focus: Focus,
        rank: Option<u32>,
    ) -> Outcome<()> {
        let mut event = self.event(intention, Change::Believed, belief, base)?;
        let mut fades_at = f64::INFINITY;
        if let Some(literal) = event.literal.term.literal()
            && let Some(span) = literal.annotations.items().iter().find_map(|one| one.unary("fades"))
        {
            let Some(seconds) = span.as_number().filter(|&seconds| seconds > 0.0) else {
                return mistake(format!("`fades` takes a number of seconds above 0, and not {span}"));
            };
            fades_at = self.now + seconds;
            let others = literal.annotations.items().iter().filter(|one| one.unary("fades").is_none());
            event.literal.term = literal.with_annotations(List::of(others.cloned().collect()));
        }
        let belief = if event.literal.is_bare() { event.literal } else { event.literal.with_source() };
        let held = belief.term.literal().and_then(|literal| self.agent.beliefs.under(literal.key()));
        let work = held.map_or(0, |held| held.len() / 16) + belief.term.shape().size as usize;
        self.solver(intention).spend(work)?;
        match self.agent.beliefs.add(belief, rank, fades_at, self.limits)? {
            Some(news) => self.announce(intention, Event::new(Change::Believed, news), focus),
            None => Ok(()),
        }
    }

    /// Takes the pattern's annotations from the first belief that it fits, and binds its variables.
    pub(super) fn remove(
        &mut self,
        intention: &mut Intention,
        pattern: &Term,
        base: u32,
        focus: Focus,
    ) -> Outcome<()> {
        let mut solver = self.solver(intention);
        let given = solver.resolve(pattern, base)?;
        let Some(literal) = given.literal() else { return mistake(format!("{given} is not a literal")) };
        let is_bare = literal.annotations.is_empty();
        let pattern = std::cell::LazyCell::new(|| Closed::from(given.clone()).with_source().term);
        let (mut found, held) = (None, solver.agent.beliefs.under(literal.key()));
        let first = literal.arguments.first().map_or(0, super::first_argument_hash);
        solver.spend(held.map_or(0, |held| held.len() / 16))?;
        let alike = held.into_iter().flatten().enumerate().filter(|(_, belief)| belief.may_start_with(first));
        solver.first_of(alike, |solver, (place, belief)| {
            let is_plain = is_bare && belief.literal.is_bare();
            found = solver
                .fits(if is_plain { &given } else { &pattern }, BOUND, &belief.literal)?
                .then_some((place, is_plain));
            Ok(found.is_some())
        })?;
        let Some((place, is_plain)) = found else { return Ok(()) };
        let annotations = (!is_plain)
            .then(|| pattern.literal())
            .flatten()
            .map(|pattern| pattern.annotations.items().into());
        let gone = annotations.map(|all| solver.close(&Term::list(all), BOUND)).transpose()?;
        let gone =
            gone.as_ref().filter(|(gone, _)| gone.variables == 0).and_then(|(gone, _)| gone.term.as_items());
        self.forget(intention, literal.key(), place, gone, focus)
    }

    #[inline]
    fn forget(
        &mut self,
        intention: &mut Intention,
        key: Key,
        place: usize,
        annotations: Option<&[Term]>,
        focus: Focus,
    ) -> Outcome<()> {
        let lost = self.agent.beliefs.remove(key, place, annotations);
        lost.map_or(Ok(()), |lost| self.announce(intention, Event::new(Change::Forgotten, lost), focus))
    }

    /// The first half of `-+`: one belief with the same name and source goes, whatever its arguments.
    pub(super) fn remove_any_like(&mut self, intention: &mut Intention, belief: &Term) -> Outcome<()> {
        let Some(literal) = belief.literal() else { return Ok(()) };
        let first =
            self.agent.beliefs.under(literal.key()).and_then(|held| held.front()?.literal.term.literal());
        // With no annotations on either side the first fits, and no pattern need be built.
        if literal.annotations.is_empty()
            && first.is_some_and(|first| first.annotations.is_empty() && first.has_head_of(&literal))
        {
            return self.forget(intention, literal.key(), 0, None, Focus::New);
        }
        let mark = intention.bindings.mark();
        let base = intention.bindings.allocate(literal.arguments.len() as u32);
        let sources = literal.annotations.items().iter().filter(|one| one.unary("source").is_some());
        let pattern = literal.rebuilt(
            (base..).take(literal.arguments.len()).map(Term::variable).collect(),
            List::of(sources.cloned().collect()),
        );
        self.remove(intention, &pattern, BOUND, Focus::New)?;
        intention.bindings.undo(mark);
        Ok(())
    }

    /// Drops every belief that the pattern fits, whatever its sources.
    pub(super) fn abolish(&mut self, intention: &mut Intention, pattern: &Term, base: u32) -> Outcome<()> {
        let (mut solver, mut fits) = (self.solver(intention), Vec::new());
        for belief in solver.agent.beliefs.all() {
            let mark = solver.bindings.mark();
            solver.spend(1)?;
            fits.push(solver.fits(pattern, base, &belief.literal)?);
            solver.bindings.undo(mark);
        }
        let gone: Vec<Closed> = self.agent.beliefs.remove_all(|place, _| fits[place]);
        gone.into_iter()
            .try_for_each(|lost| self.announce(intention, Event::new(Change::Forgotten, lost), Focus::New))
    }

    fn announce(&mut self, intention: &mut Intention, event: Event, focus: Focus) -> Outcome<()> {
        self.may_be_satisfied |= self.agent.intentions.iter().any(|one| one.awaited().is_some());
        if focus == Focus::New {
            return self.raise(event, intention.steps);
        }
        self.end_waits_for(&event);
        self.pursue(intention, event)
    }
}
