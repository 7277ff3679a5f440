//! Agents with no world. They only print, wait and talk.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Agent, Deliberation, Environment, Limits, Message, Program, Term};

/// How long a message or an external action takes, in seconds.
const DELAY_SECONDS: f64 = 0.001;
/// The most messages that may wait for one agent.
const MAX_MAIL: usize = 100_000;
/// How often one agent shows the same warning.
const MAX_REPEATS: u8 = 5;
/// The most distinct warnings whose repeats are counted. Beyond that, counting starts afresh.
const MAX_DISTINCT_WARNINGS: usize = 1000;

/// What an agent with no world has to show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// From `.print`.
    Print(String),
    /// A failure that no plan handled, or a limit.
    Warning(String),
    /// An external action. With no world it does nothing, and succeeds.
    Action(String),
    /// A choice of plan, if reasons were asked for.
    Reason(Deliberation),
}

/// Some agents and their simulated clock, which skips to the next time at which anything happens.
#[derive(Debug)]
pub struct Society {
    seed: u64,
    limits: Limits,
    explained: bool,
    names: Vec<String>,
    members: Vec<Member>,
    /// The simulated time in seconds, or `None` once nothing is left to do.
    now: Option<f64>,
}

#[derive(Debug)]
struct Member {
    program: Program,
    agent: Agent,
    draws: u64,
    warned: FxHashMap<String, u8>,
    inbox: Vec<Delivery>,
    /// The ticket of the action that it has asked for.
    acting: Option<u64>,
}

#[derive(Debug)]
enum Delivery {
    From(usize, Message),
    Undelivered(Term, String),
}

impl Society {
    /// An empty society. The seed and an agent's name decide the agent's random numbers.
    pub fn new(seed: u64, limits: Limits) -> Self {
        Self { seed, limits, explained: false, names: Vec::new(), members: Vec::new(), now: Some(0.0) }
    }

    /// Asks for [`Output::Reason`].
    pub fn explain(&mut self) {
        self.explained = true;
    }

    /// Agents take their turns in the order in which they were added.
    pub fn add(&mut self, name: &str, program: Program) {
        self.names.push(name.into());
        self.members.push(Member {
            program,
            agent: Agent::default(),
            draws: 0,
            warned: FxHashMap::default(),
            inbox: Vec::new(),
            acting: None,
        });
    }

    /// Gives each agent a turn at the present time, and moves the clock on. `show` gets an agent's name and its
    /// output. Returns false, and does nothing, if nothing is left to do within `seconds` of the start.
    pub fn step(&mut self, seconds: f64, show: &mut dyn FnMut(&str, Output)) -> bool {
        let Some(now) = self.now.filter(|&now| now <= seconds) else { return false };
        let mut sent: Vec<Vec<Delivery>> = self.members.iter().map(|_| Vec::new()).collect();
        for (index, member) in self.members.iter_mut().enumerate() {
            let names = &self.names[..];
            let mut environment = MemberEnvironment {
                index,
                names,
                now,
                seed: self.seed,
                draws: &mut member.draws,
                warned: &mut member.warned,
                sent: &mut sent,
                show,
                explained: self.explained,
                stopped: false,
            };
            let mut turn = member.agent.turn(&member.program, &self.limits, &mut environment);
            if let Some(ticket) = member.acting {
                turn.finish_action(ticket, None);
            }
            for delivery in member.inbox.drain(..) {
                match delivery {
                    Delivery::From(sender, message) => turn.receive(&Term::atom(&names[sender]), &message),
                    Delivery::Undelivered(to, conversation) => turn.undelivered(to, &conversation, "gone"),
                }
            }
            turn.run();
            if environment.stopped {
                self.now = None;
                return true;
            }
            let request = member.agent.request(None);
            member.acting = request.map(|request| request.ticket);
            if let Some(request) = request {
                show(&names[index], Output::Action(request.action.to_string()));
            }
        }
        for (member, sent) in self.members.iter_mut().zip(sent) {
            member.inbox = sent;
        }
        let is_busy = self.members.iter().any(|member| member.acting.is_some() || !member.inbox.is_empty());
        let alarms = self.members.iter().filter_map(|member| member.agent.next_alarm());
        let next_delivery = if is_busy { Some(now + DELAY_SECONDS) } else { None };
        self.now = alarms.chain(next_delivery).reduce(f64::min).map(|next| next.max(now.next_up()));
        true
    }
}

/// The environment of one member.
struct MemberEnvironment<'a> {
    index: usize,
    names: &'a [String],
    now: f64,
    seed: u64,
    draws: &'a mut u64,
    warned: &'a mut FxHashMap<String, u8>,
    sent: &'a mut [Vec<Delivery>],
    show: &'a mut dyn FnMut(&str, Output),
    explained: bool,
    stopped: bool,
}

impl Environment for MemberEnvironment<'_> {
    fn name(&self) -> Term {
        Term::atom(&self.names[self.index])
    }

    fn now(&self) -> f64 {
        self.now
    }

    fn random(&mut self) -> f64 {
        *self.draws += 1;
        let stream = xxh3_64_with_seed(self.names[self.index].as_bytes(), self.seed);
        (xxh3_64_with_seed(&self.draws.to_le_bytes(), stream) >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn print(&mut self, text: String) {
        (self.show)(&self.names[self.index], Output::Print(text));
    }

    fn warn(&mut self, text: String) {
        if self.warned.len() > MAX_DISTINCT_WARNINGS {
            self.warned.clear();
        }
        let times = self.warned.entry(text.clone()).or_default();
        *times = times.saturating_add(1);
        let text = match (*times).cmp(&MAX_REPEATS) {
            Ordering::Less => text,
            Ordering::Equal => format!("this will not be shown again: {text}"),
            Ordering::Greater => return,
        };
        (self.show)(&self.names[self.index], Output::Warning(text));
    }

    fn send(&mut self, to: Option<&Term>, message: Message) -> Result<(), String> {
        if self.sent.iter().any(|waiting| waiting.len() >= MAX_MAIL) {
            return Err(format!("{MAX_MAIL} messages are waiting for one agent already"));
        }
        let Some(to) = to else {
            let others = self.sent.iter_mut().enumerate().filter(|&(other, _)| other != self.index);
            for (_, waiting) in others {
                waiting.push(Delivery::From(self.index, message.clone()));
            }
            return Ok(());
        };
        let name = to.plain();
        match self.names.iter().position(|known| *known == name) {
            Some(other) => self.sent[other].push(Delivery::From(self.index, message)),
            None if name == "self" => self.sent[self.index].push(Delivery::From(self.index, message)),
            None => {
                self.warn(format!("there is no agent called {to} to send to"));
                self.sent[self.index].push(Delivery::Undelivered(to.clone(), message.conversation));
            }
        }
        Ok(())
    }

    fn everybody(&self) -> Option<Vec<Term>> {
        Some(self.names.iter().map(|name| Term::atom(name)).collect())
    }

    fn stop(&mut self) -> bool {
        self.stopped = true;
        true
    }

    fn wants_reasons(&self) -> bool {
        self.explained
    }

    fn explain(&mut self, deliberation: Deliberation) {
        (self.show)(&self.names[self.index], Output::Reason(deliberation));
    }
}
