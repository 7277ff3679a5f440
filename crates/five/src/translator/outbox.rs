//! One agent's answers on their way to XMPP. Only errors and periodic pictures may be dropped.

use std::{collections::VecDeque, time::SystemTime};

use ecotone_proto::v1::Vector;

use crate::command::Failure;

/// The most answers that may wait. Further positions are only counted, and are sent as repeats of the latest.
const MAX_ANSWERS: usize = 1024;
const MAX_PERIODIC_PICTURES: usize = 4;
/// The most errors that are sent with no success between them. This ends a loop with a bot that answers every error.
pub const MAX_ERRORS_IN_A_ROW: u32 = 200;
/// After this long with no failure, errors are sent again.
const ERROR_RESET_SECONDS: u32 = 60;
/// The most probes, one a second, for an agent to come back after the XMPP server has.
const MAX_PROBES: u32 = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Position(Vector),
    Picture { camera: u32, jpeg: Vec<u8>, taken: SystemTime, is_periodic: bool },
    Error(Failure),
}

/// A number of answers that are owed to one generation of an agent.
#[derive(Clone, Copy)]
pub struct OwedAnswers {
    pub generation: u64,
    count: u64,
}

impl OwedAnswers {
    pub fn one(generation: u64) -> Self {
        Self { generation, count: 1 }
    }

    pub fn add(&mut self, later: Self) {
        *self = Self { generation: later.generation, count: self.count + later.count };
    }
}

/// Whether messages reach the agent. After an XMPP server restarts, the bridge may be back before an agent is, and the
/// server bounces what it cannot deliver. So until the agent is known to be there, one position a second is sent as a
/// probe.
#[derive(Default)]
enum Reachability {
    #[default]
    Confirmed,
    Unknown,
    /// The position counts as delivered once a whole second has brought no bounce.
    Probing {
        position: Vector,
        seconds: u32,
    },
    Bounced,
}

#[derive(Default)]
pub struct Outbox {
    name: String,
    /// Each answer, with how many times to send it.
    answers: VecDeque<(Answer, OwedAnswers)>,
    /// Positions for earlier generations are dropped, since the restarted agent does not expect them.
    first_generation: u64,
    /// The generation of the answer that was taken last.
    taken_generation: u64,
    errors_in_a_row: u32,
    seconds_since_error: u32,
    reachability: Reachability,
    probes: u32,
}

impl Outbox {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn push_positions(&mut self, owed: OwedAnswers, position: Vector) {
        if owed.generation < self.first_generation {
            return;
        }
        let is_full = self.answers.len() >= MAX_ANSWERS;
        let answer = Answer::Position(position);
        let is_position = |answer: &Answer| matches!(answer, Answer::Position(_));
        if is_full
            && let Some((last, repeats)) = self.answers.iter_mut().rfind(|(answer, _)| is_position(answer))
        {
            *last = answer;
            repeats.add(owed);
        } else {
            self.answers.push_back((answer, owed));
        }
    }

    pub fn report_error(&mut self, failure: Failure) {
        self.errors_in_a_row = self.errors_in_a_row.saturating_add(1);
        self.seconds_since_error = 0;
        if self.errors_in_a_row == MAX_ERRORS_IN_A_ROW + 1 {
            tracing::warn!("{}: no more of its errors are reported until a command succeeds", self.name);
        }
        if self.errors_in_a_row <= MAX_ERRORS_IN_A_ROW && self.answers.len() < MAX_ANSWERS {
            let problem = failure.problem.replace(char::is_control, " ");
            tracing::warn!("{}: {} failed: {problem}", self.name, failure.command.unwrap_or("a message"));
            self.answers.push_back((Answer::Error(failure), OwedAnswers::one(self.first_generation)));
        }
    }

    /// Returns whether there was room for the picture. A single picture always has room.
    pub fn push_picture(&mut self, picture: Answer) -> bool {
        let is_periodic = matches!(picture, Answer::Picture { is_periodic: true, .. });
        let has_room = !is_periodic || self.pictures(true) < MAX_PERIODIC_PICTURES;
        if has_room {
            self.answers.push_back((picture, OwedAnswers::one(self.first_generation)));
        }
        has_room
    }

    /// How many single pictures wait.
    pub fn single_pictures(&self) -> usize {
        self.pictures(false)
    }

    fn pictures(&self, periodic: bool) -> usize {
        let counts = |(answer, _): &&(Answer, OwedAnswers)| match answer {
            Answer::Picture { is_periodic, .. } => *is_periodic == periodic,
            _ => false,
        };
        self.answers.iter().filter(counts).count()
    }

    pub fn forget_before(&mut self, generation: u64) {
        self.first_generation = generation;
        self.answers
            .retain(|(answer, owed)| owed.generation >= generation || !matches!(answer, Answer::Position(_)));
    }

    pub fn is_ready(&self) -> bool {
        !self.answers.is_empty()
            && matches!(self.reachability, Reachability::Confirmed | Reachability::Unknown)
    }

    pub fn take(&mut self) -> Option<Answer> {
        if !self.is_ready() {
            return None;
        }
        let (answer, OwedAnswers { generation, count }) = self.answers.pop_front()?;
        self.taken_generation = generation;
        if count > 1 {
            self.answers.push_front((answer.clone(), OwedAnswers { generation, count: count - 1 }));
        }
        if let (Reachability::Unknown, Answer::Position(position)) = (&self.reachability, &answer) {
            self.reachability = Reachability::Probing { position: *position, seconds: 0 };
        }
        Some(answer)
    }

    /// Undoes the last `take`.
    pub fn put_back(&mut self, answer: Answer) {
        if self.taken_generation >= self.first_generation {
            self.answers.push_front((answer, OwedAnswers::one(self.taken_generation)));
        }
    }

    pub fn on_success(&mut self) {
        self.errors_in_a_row = 0;
    }

    pub fn on_message_received(&mut self) {
        self.reachability = Reachability::Confirmed;
    }

    pub fn on_xmpp_lost(&mut self) {
        self.reachability = Reachability::Unknown;
        self.probes = 0;
    }

    pub fn on_bounce(&mut self) {
        if let Reachability::Probing { position, .. } = self.reachability {
            self.probes += 1;
            self.reachability =
                if self.probes < MAX_PROBES { Reachability::Bounced } else { Reachability::Confirmed };
            self.put_back(Answer::Position(position));
        }
    }

    pub fn on_second(&mut self) {
        self.seconds_since_error = self.seconds_since_error.saturating_add(1);
        if self.seconds_since_error == ERROR_RESET_SECONDS {
            self.errors_in_a_row = 0;
        }
        match &mut self.reachability {
            Reachability::Probing { seconds: seconds @ 0, .. } => *seconds = 1,
            Reachability::Probing { .. } => self.reachability = Reachability::Confirmed,
            Reachability::Bounced => self.reachability = Reachability::Unknown,
            Reachability::Confirmed | Reachability::Unknown => {}
        }
    }
}
