//! Sending and receiving messages.

use super::{
    Turn,
    failure::Failure,
    intention::{ActiveIntention, Asker, Awaited, Event, PendingEvent, source},
};
use crate::{
    Message,
    builtin::{Effect, UNSUPPORTED_PERFORMATIVES},
    error::{EvalResult, mistake},
    program::Focus,
    solver::ABSOLUTE,
    syntax,
    term::{DetachedTerm, EventKind, List, Term},
};

/// What a message costs, in steps, beside its length.
const STEPS_PER_MESSAGE: usize = 200;

fn is_question(performative: &str) -> bool {
    matches!(performative, "ask" | "askOne" | "askAll")
}

/// Gives a literal, or each literal of a list, `sender` as its source. Its earlier sources become annotations of that
/// source.
fn from_sender(content: &Term, sender: &Term) -> Term {
    let Some(literal) = content.literal() else {
        let each = |items: &[Term]| Term::list(items.iter().map(|item| from_sender(item, sender)).collect());
        return content.as_items().map_or(content.clone(), each);
    };
    let (mut earlier, mut others): (Vec<_>, Vec<_>) =
        literal.annotations.items().iter().cloned().partition(|one| one.unary("source").is_some());
    earlier.retain(|one| one.unary("source") != Some(&Term::atom("self")));
    let own = source(sender.clone());
    others.push(own.literal().map_or(own.clone(), |own| own.with_annotations(List::of(earlier))));
    literal.with_annotations(List::of(others))
}

impl Turn<'_> {
    /// Takes in a message. A plan for `+!kqml_received(Sender, Performative, Content, Conversation)` gets it if one
    /// applies. Otherwise it has its usual effect, if its performative has one.
    pub fn receive(&mut self, sender: &Term, message: &Message) {
        self.must_recheck_conditions = true;
        let Message { performative, content, conversation } = message;
        let content = syntax::term(content).unwrap_or_else(|| Term::text(content).into());
        let is_reply = matches!(performative.as_str(), "tell" | "untell");
        if is_reply && self.agent.intentions.iter().any(|one| Self::is_asking(one, conversation)) {
            let term =
                if performative == "tell" { from_sender(&content.term, sender) } else { Term::atom("false") };
            return self.end_question(conversation, |turn, intention, answer| {
                turn.answer(intention, answer, DetachedTerm { term: term.clone(), ..content })
            });
        }
        let mut intention = ActiveIntention::default();
        self.run_guarded(&mut intention, |turn, intention| {
            let parts =
                [sender.clone(), Term::atom(performative), content.term.clone(), Term::atom(conversation)];
            let term = turn.solver(intention).check_size(Term::structure("kqml_received", parts))?;
            let event = Event::new(EventKind::Achieve, DetachedTerm { term, ..content });
            let is_custom = !turn.predicate_of(&event).plans[EventKind::Achieve as usize].is_empty()
                && turn.agent.intentions.len() < turn.limits.intentions;
            if is_custom && turn.select_plan(intention, event)?.is_none() {
                return Ok(());
            }
            let content = turn.solver(intention).attach(content);
            turn.apply_performative(intention, sender, message, &content)
        });
        self.requeue(intention);
    }

    /// Reports that a message did not arrive. A plan that waits for the reply fails. Otherwise there is an event
    /// `+undelivered(To, Conversation, Why)`, which adds no belief.
    pub fn undelivered(&mut self, to: Term, conversation: &str, why: &str) {
        if self.agent.intentions.iter().any(|one| Self::is_asking(one, conversation)) {
            return self.end_question(conversation, |turn, intention, _| {
                let failure = Failure::new("ask_failed", format!("the question did not reach {to}: {why}"));
                turn.fail(intention, Failure { reason: Some(Term::atom(why)), ..failure }, None)
            });
        }
        // A variable of the intention that sent it would mean nothing here.
        let to = if to.shape().open { Term::text(&to.to_string()) } else { to };
        let added = Term::structure("undelivered", [to, Term::atom(conversation), Term::atom(why)]);
        self.run_without_intention(|turn, _| turn.raise(Event::new(EventKind::BeliefAdded, added.into()), 0));
    }

    fn apply_performative(
        &mut self,
        scratch: &mut ActiveIntention,
        sender: &Term,
        message: &Message,
        content: &Term,
    ) -> EvalResult<()> {
        let performative = message.performative.as_str();
        if is_question(performative) {
            let asker = Asker { name: sender.clone(), conversation: message.conversation.clone() };
            return self.answer_question(scratch, asker, performative == "askAll", content);
        }
        let items = content.as_items().unwrap_or(std::slice::from_ref(content));
        for item in items.iter().filter(|item| item.literal().is_some()) {
            let told = from_sender(item, sender);
            match performative {
                "tell" => self.add(scratch, &told, ABSOLUTE, Focus::New, None)?,
                "untell" => self.remove(scratch, &told, ABSOLUTE, Focus::New)?,
                "achieve" | "signal" => {
                    let kind =
                        if performative == "achieve" { EventKind::Achieve } else { EventKind::BeliefAdded };
                    let event = self.event(scratch, kind, &told, ABSOLUTE)?;
                    self.raise(Event::new(kind, event.literal), 0)?;
                }
                "unachieve" => {
                    let goal = self.solver(scratch).detach(item, ABSOLUTE)?.0;
                    self.control_goals(scratch, Effect::DropDesire, &goal)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn answer_question(
        &mut self,
        scratch: &mut ActiveIntention,
        asker: Asker,
        all: bool,
        question: &Term,
    ) -> EvalResult<()> {
        // Only a literal may be asked about: a formula could hold internal actions, which another agent must not run.
        if question.literal().is_none() {
            return self.reply(&asker, "untell", question);
        }
        let mut solver = self.solver(scratch);
        if all {
            let answers = solver
                .find_all(question, question, ABSOLUTE)?
                .into_iter()
                .map(|answer| solver.attach(answer));
            let answers = Term::list(answers.collect());
            return self.reply(&asker, "tell", &answers);
        } else if solver.holds(question, ABSOLUTE)? {
            let answer = solver.resolve(question, ABSOLUTE)?;
            return self.reply(&asker, "tell", &answer);
        }
        let goal = self.event(scratch, EventKind::Test, &from_sender(question, &asker.name), ABSOLUTE)?;
        self.queue(PendingEvent {
            event: Event::new(goal.kind, goal.literal),
            steps: 0,
            suspended: false,
            asker: Some(asker.into()),
        })
    }

    pub(super) fn reply(&mut self, asker: &Asker, performative: &str, content: &Term) -> EvalResult<()> {
        let plain = content.literal().map(|literal| {
            let others =
                literal.annotations.items().iter().filter(|one| one.unary("source") != Some(&asker.name));
            literal.with_annotations(List::of(others.cloned().collect()))
        });
        let content = plain.as_ref().unwrap_or(content).to_string();
        let message =
            Message { performative: performative.into(), content, conversation: asker.conversation.clone() };
        self.environment.send(Some(&asker.name), message).or_else(mistake)
    }

    /// `rest` is the performative, the content, and then for a question the answer and the milliseconds to wait for
    /// it, or for anything else the conversation.
    pub(super) fn send(
        &mut self,
        intention: &mut ActiveIntention,
        to: Option<&Term>,
        rest: &[Term],
    ) -> EvalResult<()> {
        let [performative, content, more @ ..] = rest else { return Ok(()) };
        let performative = match performative.as_structure() {
            Some((name, [])) if !UNSUPPORTED_PERFORMATIVES.contains(&name) => name.to_owned(),
            _ => return mistake(format!("{performative} cannot be sent as a performative")),
        };
        let asks = is_question(&performative) && !more.is_empty();
        let group = to.and_then(Term::as_items);
        if asks && group.is_some() {
            return mistake("waiting for the answers of a list of agents is not supported");
        }
        self.agent.counter += 1;
        let conversation = match more.first() {
            Some(given) if !asks => given.plain(),
            _ => format!("m{}_{}", self.environment.name().plain(), self.agent.counter),
        };
        let content = self.solver(intention).detach(content, ABSOLUTE)?.0.term.to_string();
        let message = Message { performative, content, conversation };
        let recipients = match group {
            Some(group) => group.iter().map(Some).collect(),
            None => vec![to],
        };
        for to in recipients {
            self.solver(intention).count_steps(STEPS_PER_MESSAGE + message.content.len())?;
            self.environment.send(to, message.clone()).or_else(mistake)?;
        }
        if !asks {
            return Ok(());
        }
        let awaited = Awaited::Reply { conversation: message.conversation, answer: more[0].clone() };
        self.begin_wait(intention, awaited, more.get(1), None)
    }

    /// Ends the wait for a reply, and hands `then` the term that was to get it.
    fn end_question(
        &mut self,
        conversation: &str,
        mut then: impl FnMut(&mut Self, &mut ActiveIntention, &Term) -> EvalResult<()>,
    ) {
        self.each_intention(
            |one| Self::is_asking(one, conversation),
            |turn, intention| match turn.end_wait(intention)?.map(|wait| wait.awaited) {
                Some(Awaited::Reply { answer, .. }) => then(turn, intention, &answer),
                _ => Ok(()),
            },
        );
    }

    pub(super) fn answer(
        &mut self,
        intention: &mut ActiveIntention,
        wanted: &Term,
        reply: DetachedTerm,
    ) -> EvalResult<()> {
        let mut solver = self.solver(intention);
        solver.check_size(reply.term.clone())?;
        if solver.try_or_undo(|solver| solver.unify_detached(wanted, ABSOLUTE, &reply))? {
            return Ok(());
        }
        self.fail(
            intention,
            Failure::new("ask_failed", format!("the answer {} does not fit", reply.term)),
            None,
        )
    }
}
