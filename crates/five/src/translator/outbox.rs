//! One agent's answers on their way to XMPP. Only errors and periodic pictures may be dropped.

use std::{collections::VecDeque, time::SystemTime};

use ecotone_proto::v1::Vector;

use crate::command::Failure;

/// Beyond it, positions are still counted, and repeat the latest.
const MAX_ANSWERS: usize = 1024;
const MAX_PERIODIC_PICTURES: usize = 4;
/// With no success between them. A bot that answers every error then has nothing left to answer.
pub const MAX_ERRORS_IN_A_ROW: u32 = 200;
/// With no failure for so long, errors are sent again.
const CALM_SECONDS: u32 = 60;
/// How long an agent has to come back after the XMPP server has.
const MAX_TRIALS: u32 = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Position(Vector),
    Picture { camera: u32, jpeg: Vec<u8>, taken: SystemTime, is_periodic: bool },
    Error(Failure),
}

/// So many positions, owed to one life of an agent.
#[derive(Clone, Copy)]
pub struct Debt {
    pub life: u64,
    count: u64,
}

impl Debt {
    pub fn one(life: u64) -> Self {
        Self { life, count: 1 }
    }

    pub fn add(&mut self, later: Self) {
        *self = Self { life: later.life, count: self.count + later.count };
    }
}

/// When an XMPP server restarts, the bridge may be back before an agent is, and the server returns what it
/// cannot deliver. So until the agent is known to be there, one position a second is sent on trial.
#[derive(Default)]
enum Reach {
    #[default]
    There,
    Doubtful,
    /// It counts as delivered once a whole second has brought no bounce.
    Trying {
        position: Vector,
        seconds: u32,
    },
    Bounced,
}

#[derive(Default)]
pub struct Outbox {
    name: String,
    /// Each with how many times to send it.
    answers: VecDeque<(Answer, Debt)>,
    /// What is owed to earlier lives would be a surplus for this one.
    first_life: u64,
    /// That of the answer that was taken last.
    taken_life: u64,
    errors_in_a_row: u32,
    calm_seconds: u32,
    reach: Reach,
    trials: u32,
}

impl Outbox {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn pay(&mut self, debt: Debt, position: Vector) {
        if debt.life < self.first_life {
            return;
        }
        let is_full = self.answers.len() >= MAX_ANSWERS;
        let answer = Answer::Position(position);
        match self.answers.iter_mut().rfind(|(earlier, _)| is_full && matches!(earlier, Answer::Position(_)))
        {
            Some((earlier, owed)) => {
                *earlier = answer;
                owed.add(debt);
            }
            None => self.answers.push_back((answer, debt)),
        }
    }

    pub fn complain(&mut self, failure: Failure) {
        (self.errors_in_a_row, self.calm_seconds) = (self.errors_in_a_row.saturating_add(1), 0);
        if self.errors_in_a_row == MAX_ERRORS_IN_A_ROW + 1 {
            tracing::warn!("{}: no more of its errors are reported until a command succeeds", self.name);
        }
        if self.errors_in_a_row <= MAX_ERRORS_IN_A_ROW && self.answers.len() < MAX_ANSWERS {
            let problem = failure.problem.replace(char::is_control, " ");
            tracing::warn!("{}: {} failed: {problem}", self.name, failure.command.unwrap_or("a message"));
            self.answers.push_back((Answer::Error(failure), Debt::one(self.first_life)));
        }
    }

    /// Whether there was room for this picture. There always is for one that was asked for singly.
    pub fn offer(&mut self, picture: Answer) -> bool {
        let is_periodic = matches!(picture, Answer::Picture { is_periodic: true, .. });
        let has_room = !is_periodic || self.pictures(true) < MAX_PERIODIC_PICTURES;
        self.answers.extend(has_room.then_some((picture, Debt::one(self.first_life))));
        has_room
    }

    /// How many single pictures wait.
    pub fn snaps(&self) -> usize {
        self.pictures(false)
    }

    fn pictures(&self, periodic: bool) -> usize {
        let counts = |(answer, _): &&(Answer, Debt)| match answer {
            Answer::Picture { is_periodic, .. } => *is_periodic == periodic,
            _ => false,
        };
        self.answers.iter().filter(counts).count()
    }

    pub fn forget_before(&mut self, life: u64) {
        self.first_life = life;
        self.answers.retain(|(answer, debt)| debt.life >= life || !matches!(answer, Answer::Position(_)));
    }

    pub fn is_ready(&self) -> bool {
        !self.answers.is_empty() && matches!(self.reach, Reach::There | Reach::Doubtful)
    }

    pub fn take(&mut self) -> Option<Answer> {
        if !self.is_ready() {
            return None;
        }
        let (answer, Debt { life, count }) = self.answers.pop_front()?;
        self.taken_life = life;
        if count > 1 {
            self.answers.push_front((answer.clone(), Debt { life, count: count - 1 }));
        }
        if let (Reach::Doubtful, Answer::Position(position)) = (&self.reach, &answer) {
            self.reach = Reach::Trying { position: *position, seconds: 0 };
        }
        Some(answer)
    }

    /// Undoes the last `take`.
    pub fn put_back(&mut self, answer: Answer) {
        if self.taken_life >= self.first_life {
            self.answers.push_front((answer, Debt::one(self.taken_life)));
        }
    }

    pub fn on_success(&mut self) {
        self.errors_in_a_row = 0;
    }

    pub fn on_heard(&mut self) {
        self.reach = Reach::There;
    }

    pub fn on_xmpp_lost(&mut self) {
        (self.reach, self.trials) = (Reach::Doubtful, 0);
    }

    pub fn on_bounce(&mut self) {
        if let Reach::Trying { position, .. } = self.reach {
            self.trials += 1;
            self.reach = if self.trials < MAX_TRIALS { Reach::Bounced } else { Reach::There };
            self.put_back(Answer::Position(position));
        }
    }

    pub fn on_second(&mut self) {
        self.calm_seconds = self.calm_seconds.saturating_add(1);
        if self.calm_seconds == CALM_SECONDS {
            self.errors_in_a_row = 0;
        }
        match &mut self.reach {
            Reach::Trying { seconds: seconds @ 0, .. } => *seconds = 1,
            Reach::Trying { .. } => self.reach = Reach::There,
            Reach::Bounced => self.reach = Reach::Doubtful,
            Reach::There | Reach::Doubtful => {}
        }
    }
}
