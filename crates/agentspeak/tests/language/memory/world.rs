//! One agent in a small seeded world, which posts its messages back to it.

use ecotone_agentspeak::{
    Agent, Deliberation, Environment, Limits, Message, Program, Rows, Sources, Term, Vocabulary,
};
use fastrand::Rng;

pub fn vocabulary() -> Vocabulary {
    let percepts = [("time", 1), ("threat", 2), ("dark", 0)].map(|(name, arity)| (name.into(), arity));
    let mut vocabulary = Vocabulary::default();
    vocabulary.percepts = percepts.into();
    vocabulary
}

pub fn program(text: &str) -> Option<Program> {
    Program::compile(&Sources::of("a.asl", text), &vocabulary()).ok()
}

#[derive(Clone)]
pub struct World {
    turns: u32,
    random: Rng,
    sent: Vec<(Option<Term>, Message)>,
    acting: Option<u64>,
    is_explained: bool,
    /// All that could be seen of the agent.
    pub log: Vec<String>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        let random = Rng::with_seed(seed);
        let is_explained = seed % 2 == 1;
        Self { turns: 0, random, sent: Vec::new(), acting: None, is_explained, log: Vec::new() }
    }

    pub fn turn(&mut self, agent: &mut Agent, program: &Program, limits: &Limits) {
        let sent = std::mem::take(&mut self.sent);
        let acting = self.acting;
        let draw = self.random.u8(..4);
        let mut turn = agent.turn(program, limits, self);
        if let Some(ticket) = acting.filter(|_| draw > 0) {
            turn.finish_action(ticket, (draw == 1).then_some("blocked"));
        }
        for (to, message) in sent.into_iter().take(20) {
            match to.filter(|to| to.as_structure().is_none()) {
                Some(to) => turn.undelivered(to, &message.conversation, "gone"),
                None => turn.receive(&Term::atom("echo"), &message),
            }
        }
        turn.desire(&Term::atom("wish"));
        turn.run();
        let request = agent.request(acting).map(|one| (one.ticket, one.action.to_string(), one.plan));
        self.log.push(format!("{request:?} {:?}", agent.next_alarm()));
        self.acting = request.map(|request| request.0);
        self.turns += 1;
    }
}

impl Environment for World {
    fn name(&self) -> Term {
        Term::atom("a")
    }

    fn now(&self) -> f64 {
        f64::from(self.turns) * 0.1
    }

    fn random(&mut self) -> f64 {
        self.random.f64()
    }

    fn print(&mut self, text: String) {
        self.log.push(text);
    }

    fn warn(&mut self, text: String) {
        self.log.push(format!("warning: {text}"));
    }

    fn send(&mut self, to: Option<&Term>, message: Message) -> Result<(), String> {
        self.log.push(format!("{message:?}"));
        self.sent.push((to.cloned(), message));
        Ok(())
    }

    fn perceive(&mut self, percept: usize, rows: &mut Rows) {
        let number = |number: u32| Term::number(number.into());
        match percept {
            0 => rows.push([Term::number(self.now())]),
            1 => {
                for id in 0..self.turns / 2 % 3 {
                    rows.push([number(id), number(self.turns / 3)]);
                }
            }
            _ if self.turns % 7 > 3 => rows.push([]),
            _ => {}
        }
    }

    fn wants_reasons(&self) -> bool {
        self.is_explained
    }

    fn explain(&mut self, deliberation: Deliberation) {
        self.log.push(deliberation.to_string());
    }
}
