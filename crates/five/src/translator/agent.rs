//! One agent's commands on their way to the world.

use std::collections::VecDeque;

use ecotone_proto::v1::{Create, Nothing, Order, Vector, order::Kind};

use super::{
    WorldStream,
    avatar::{Avatar, periodic_pictures_order, single_picture_order},
    outbox::{Outbox, OwedAnswers},
};
use crate::command::{Action, Command, Failure};

/// The most commands of one agent that may wait to be sent to the world.
pub const MAX_WAITING: usize = 1024;
/// The most commands of one agent that may await a receipt, so that no agent fills the stream.
const MAX_SENT: usize = 16;
/// The most single pictures of one agent that may be on their way. The world has one allowance for the whole bridge.
const MAX_PENDING_PICTURES: usize = 4;
const MAX_NAME_BYTES: usize = 256;
const ARTIFACT_TYPE: &str = "THArtifact";
/// The id of the bridge's own orders, whose receipts say only where the avatar is.
pub const OWN_ORDER: u32 = 0;

pub enum Task {
    /// A command for the world. Its id is even. The next id is for the look that follows a move.
    Run { command: Command, id: u32, generation: u64 },
    /// Answers moves that failed, in their turn among the commands.
    SendPositions(OwedAnswers),
}

/// A move that the world has accepted.
pub struct ActiveMove {
    pub id: u32,
    pub target: Vector,
    pub generation: u64,
    /// The answers to later moves that failed. They must not overtake this move's answer.
    pub deferred: Vec<OwedAnswers>,
}

#[derive(Default)]
pub struct Agent {
    pub name: String,
    /// The agent's latest full JID.
    pub address: String,
    /// Rises whenever `address` changes, as it does when the agent is started again.
    generation: u64,
    last_id: u32,
    /// Commands that have not been sent to the world.
    pub waiting: VecDeque<Task>,
    /// Commands that have been sent, and have no receipt yet.
    pub sent: VecDeque<Task>,
    pub avatar: Option<Avatar>,
    /// Whether the agent waits for a new stream to confirm that it has the avatar.
    pub is_reclaiming: bool,
    pub active_move: Option<ActiveMove>,
    /// The order id and the camera of each single picture that has not come yet.
    pub pending_pictures: Vec<(u32, u32)>,
    pub outbox: Outbox,
    /// Whether the agent is in the translator's queue of those with something to send.
    pub is_queued: bool,
}

impl Agent {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), outbox: Outbox::new(name), ..Self::default() }
    }

    /// Whether the agent has no avatar and nothing under way, so that forgetting it loses nothing.
    pub fn is_idle(&self) -> bool {
        self.avatar.is_none() && self.waiting.is_empty() && self.sent.is_empty() && !self.is_queued
    }

    pub fn receive(&mut self, from: &str, command: Result<Command, Failure>) {
        if self.address != from {
            self.address = from.into();
            self.generation += 1;
        }
        self.outbox.on_message_received();
        let generation = self.generation;
        let is_full = self.waiting.len() >= MAX_WAITING;
        let failure = match command {
            Err(failure) => failure,
            Ok(command) if is_full => {
                Failure::of(command.name, format!("{MAX_WAITING} commands wait for the world already"))
            }
            Ok(command) => {
                if matches!(command.action, Action::Create(_)) {
                    self.outbox.forget_before(generation);
                }
                self.last_id = self.last_id.checked_add(2).unwrap_or(2);
                self.waiting.push_back(Task::Run { command, id: self.last_id, generation });
                return;
            }
        };
        if failure.is_move() {
            match self.waiting.back_mut() {
                Some(Task::SendPositions(owed)) if is_full || owed.generation == generation => {
                    owed.add(OwedAnswers::one(generation))
                }
                _ => self.waiting.push_back(Task::SendPositions(OwedAnswers::one(generation))),
            }
        }
        self.outbox.report_error(failure);
    }

    /// Sends the world as many waiting commands as the limits allow, and answers those that need no world.
    pub fn advance(&mut self, mut world: Option<&mut WorldStream>) {
        loop {
            while let Some(&Task::SendPositions(owed)) = self.sent.front() {
                self.sent.pop_front();
                self.send_positions(owed);
            }
            // What follows a create depends on how that ends.
            let is_creating = matches!(
                self.sent.back(),
                Some(Task::Run {
                    command: Command { action: Action::Create(_) | Action::CreateArtifact(_), .. },
                    ..
                })
            );
            if is_creating || self.is_reclaiming || self.sent.len() >= MAX_SENT {
                return;
            }
            let Some(task) = self.waiting.pop_front() else { return };
            if let Task::Run { command, id, generation } = &task {
                if let Some(problem) = self.reason_to_refuse(&command.action) {
                    self.fail(Failure::of(command.name, problem), *generation);
                    continue;
                }
                let is_picture = matches!(command.action, Action::TakePicture { .. });
                let must_wait = is_picture
                    && self.pending_pictures.len() + self.outbox.single_pictures() >= MAX_PENDING_PICTURES;
                match world.as_deref_mut() {
                    Some(world) if !must_wait => self.send_command(&command.action, *id, world),
                    _ => return self.waiting.push_front(task),
                }
            }
            self.sent.push_back(task);
        }
    }

    fn reason_to_refuse(&self, action: &Action) -> Option<&'static str> {
        match (action, self.avatar.as_ref().map(|avatar| avatar.is_artifact)) {
            _ if self.name.len() > MAX_NAME_BYTES => Some("a JID of over 256 bytes cannot name an avatar"),
            (Action::Create(_), Some(true)) => Some("this JID has an artifact, so it cannot have an avatar"),
            (Action::CreateArtifact(_), Some(false)) => {
                Some("this JID has an avatar, so it cannot have an artifact")
            }
            (Action::Create(_) | Action::CreateArtifact(_), _) => None,
            (Action::Move(_), Some(true)) => Some("an artifact cannot move"),
            (_, None) => Some("this JID has no avatar: send create first"),
            _ => None,
        }
    }

    fn fail(&mut self, failure: Failure, generation: u64) {
        if failure.is_move() {
            self.sent.push_back(Task::SendPositions(OwedAnswers::one(generation)));
        }
        self.outbox.report_error(failure);
    }

    fn send_command(&mut self, action: &Action, id: u32, world: &mut WorldStream) {
        let kind = match *action {
            Action::Create(ref create) => {
                self.avatar.as_ref().map_or(Kind::Create(create.clone()), Avatar::create)
            }
            Action::CreateArtifact(_) if self.avatar.is_some() => Kind::Look(Nothing {}),
            Action::CreateArtifact(ref create) => Kind::Create(self.artifact(create, world)),
            Action::Move(target) => {
                // A move has no receipt until it ends. The receipt of a look behind it shows that the move was not
                // refused.
                self.order(id, Kind::MoveTo(target), world);
                return self.order(id + 1, Kind::Look(Nothing {}), world);
            }
            Action::AdjustCamera(change) => Kind::Adjust(change),
            Action::TakePicture { camera } => {
                self.pending_pictures.push((id, camera));
                single_picture_order(camera)
            }
            Action::SetPicturePeriod { camera, period_seconds } => {
                periodic_pictures_order(camera, period_seconds)
            }
            Action::SetColour(colour) => Kind::Colour(colour),
            Action::ShowText(ref text) => Kind::Show(text.clone()),
        };
        self.order(id, kind, world);
    }

    fn artifact(&self, create: &Create, world: &WorldStream) -> Create {
        if world.type_named(&create.r#type).is_some() {
            return create.clone();
        }
        tracing::warn!(
            "{}: there is no type {:?}, so its artifact is a {ARTIFACT_TYPE}",
            self.name,
            create.r#type
        );
        Create { r#type: ARTIFACT_TYPE.into(), ..create.clone() }
    }

    pub fn order(&self, id: u32, kind: Kind, world: &mut WorldStream) {
        world.orders.push_back(Order { id, avatar: self.name.clone(), kind: Some(kind) });
    }

    /// Asks where a moving avatar is, so that it can be created again there if the world ends in the middle of a long
    /// move.
    pub fn look_if_moving(&self, world: &mut WorldStream) {
        if self.active_move.is_some() && !self.is_reclaiming {
            self.order(OWN_ORDER, Kind::Look(Nothing {}), world);
        }
    }

    /// Answers with the current position: now, or when the move under way has ended.
    pub fn send_positions(&mut self, owed: OwedAnswers) {
        let Some(ActiveMove { deferred, .. }) = &mut self.active_move else {
            let position = self.avatar.as_ref().and_then(|avatar| avatar.state.position);
            return self.outbox.push_positions(owed, position.unwrap_or_default());
        };
        let is_full = deferred.len() >= MAX_SENT;
        match deferred.last_mut() {
            Some(last) if is_full || last.generation == owed.generation => last.add(owed),
            _ => deferred.push(owed),
        }
    }
}
