//! Sending and receiving messages.

use super::{
    Turn,
    failure::Failure,
    intention::{Asker, Awaited, Event, Intention, Pending, source},
};
use crate::{
    Message,
    builtin::{Deed, UNSUPPORTED_PERFORMATIVES},
    limits::{Outcome, mistake},
    program::Focus,
    solver::BOUND,
    syntax,
    term::{Change, Closed, List, Term},
};

/// What a message costs, in steps, beside its length.
const POSTAGE: usize = 200;

fn is_question(performative: &str) -> bool {
    matches!(performative, "ask" | "askOne" | "askAll")
}

/// A literal, or each literal of a list, with `sender` as its source. The sources that it had go on the sender.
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
        self.may_be_satisfied = true;
        let Message { performative, content, conversation } = message;
        let content = syntax::term(content).unwrap_or_else(|| Term::text(content).into());
        let is_reply = matches!(performative.as_str(), "tell" | "untell");
        if is_reply && self.agent.intentions.iter().any(|one| Self::is_asking(one, conversation)) {
            let term =
                if performative == "tell" { from_sender(&content.term, sender) } else { Term::atom("false") };
            return self.end_question(conversation, |turn, intention, answer| {
                turn.answer(intention, answer, Closed { term: term.clone(), ..content })
            });
        }
        let mut intention = Intention::default();
        self.guard(&mut intention, |turn, intention| {
            let parts =
                [sender.clone(), Term::atom(performative), content.term.clone(), Term::atom(conversation)];
            let term = turn.solver(intention).checked(Term::structure("kqml_received", parts))?;
            let event = Event::new(Change::Achieve, Closed { term, ..content });
            let is_custom = !turn.predicate_of(&event).plans[Change::Achieve as usize].is_empty()
                && turn.agent.intentions.len() < turn.limits.intentions;
            if is_custom && turn.select(intention, event)?.is_none() {
                return Ok(());
            }
            let content = turn.solver(intention).open(content);
            turn.heed(intention, sender, message, &content)
        });
        self.keep(intention);
    }

    /// Takes word that a message did not arrive. A plan that waits for the reply fails. Otherwise there is an event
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
        let news = Term::structure("undelivered", [to, Term::atom(conversation), Term::atom(why)]);
        self.aside(|turn, _| turn.raise(Event::new(Change::Believed, news.into()), 0));
    }

    fn heed(
        &mut self,
        scratch: &mut Intention,
        sender: &Term,
        message: &Message,
        content: &Term,
    ) -> Outcome<()> {
        let performative = message.performative.as_str();
        if is_question(performative) {
            let asker = Asker { name: sender.clone(), conversation: message.conversation.clone() };
            return self.answer_question(scratch, asker, performative == "askAll", content);
        }
        let items = content.as_items().unwrap_or(std::slice::from_ref(content));
        for item in items.iter().filter(|item| item.literal().is_some()) {
            let told = from_sender(item, sender);
            match performative {
                "tell" => self.add(scratch, &told, BOUND, Focus::New, None)?,
                "untell" => self.remove(scratch, &told, BOUND, Focus::New)?,
                "achieve" | "signal" => {
                    let change = if performative == "achieve" { Change::Achieve } else { Change::Believed };
                    let event = self.event(scratch, change, &told, BOUND)?;
                    self.raise(Event::new(change, event.literal), 0)?;
                }
                "unachieve" => {
                    let goal = self.solver(scratch).close(item, BOUND)?.0;
                    self.control(scratch, Deed::DropDesire, &goal)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn answer_question(
        &mut self,
        scratch: &mut Intention,
        asker: Asker,
        all: bool,
        question: &Term,
    ) -> Outcome<()> {
        // Only a literal: a formula could hold internal actions, which are not another agent's to run.
        if question.literal().is_none() {
            return self.reply(&asker, "untell", question);
        }
        let mut solver = self.solver(scratch);
        if all {
            let answers =
                solver.find_all(question, question, BOUND)?.into_iter().map(|answer| solver.open(answer));
            let answers = Term::list(answers.collect());
            return self.reply(&asker, "tell", &answers);
        } else if solver.holds(question, BOUND)? {
            let answer = solver.resolve(question, BOUND)?;
            return self.reply(&asker, "tell", &answer);
        }
        let goal = self.event(scratch, Change::Test, &from_sender(question, &asker.name), BOUND)?;
        self.queue(Pending {
            event: Event::new(goal.change, goal.literal),
            steps: 0,
            suspended: false,
            asker: Some(asker.into()),
        })
    }

    pub(super) fn reply(&mut self, asker: &Asker, performative: &str, content: &Term) -> Outcome<()> {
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
        intention: &mut Intention,
        to: Option<&Term>,
        rest: &[Term],
    ) -> Outcome<()> {
        let [performative, content, more @ ..] = rest else { return Ok(()) };
        let performative = match performative.as_structure() {
            Some((name, [])) if !UNSUPPORTED_PERFORMATIVES.contains(&name) => name.to_owned(),
            _ => return mistake(format!("{performative} cannot be sent as a performative")),
        };
        let (asks, group) = (is_question(&performative) && !more.is_empty(), to.and_then(Term::as_items));
        if asks && group.is_some() {
            return mistake("waiting for the answers of a list of agents is not supported");
        }
        self.agent.counter += 1;
        let conversation = match more.first() {
            Some(given) if !asks => given.plain(),
            _ => format!("m{}_{}", self.environment.name().plain(), self.agent.counter),
        };
        let content = self.solver(intention).close(content, BOUND)?.0.term.to_string();
        let message = Message { performative, content, conversation };
        for to in group.map_or(vec![to], |group| group.iter().map(Some).collect()) {
            self.solver(intention).spend(POSTAGE + message.content.len())?;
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
        mut then: impl FnMut(&mut Self, &mut Intention, &Term) -> Outcome<()>,
    ) {
        self.each_intention(
            |one| Self::is_asking(one, conversation),
            |turn, intention| match turn.end_wait(intention)?.map(|wait| wait.awaited) {
                Some(Awaited::Reply { answer, .. }) => then(turn, intention, &answer),
                _ => Ok(()),
            },
        );
    }

    pub(super) fn answer(&mut self, intention: &mut Intention, wanted: &Term, reply: Closed) -> Outcome<()> {
        let mut solver = self.solver(intention);
        solver.checked(reply.term.clone())?;
        if solver.attempt(|solver| solver.unify_closed(wanted, BOUND, &reply))? {
            return Ok(());
        }
        self.fail(
            intention,
            Failure::new("ask_failed", format!("the answer {} does not fit", reply.term)),
            None,
        )
    }
}
