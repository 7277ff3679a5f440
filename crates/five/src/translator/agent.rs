//! One agent's commands on their way to the world.

use std::collections::VecDeque;

use ecotone_proto::v1::{Create, Nothing, Order, Vector, order::Kind};

use super::{
    World,
    avatar::{Avatar, film, snap},
    outbox::{Debt, Outbox},
};
use crate::command::{Action, Command, Failure};

pub const MAX_WAITING: usize = 1024;
/// Of commands without a receipt. It is each agent's share of the stream.
const MAX_SENT: usize = 16;
/// Of single pictures on their way. The world has one allowance for all of the bridge's.
const MAX_SNAPS: usize = 4;
const MAX_NAME_BYTES: usize = 256;
const ARTIFACT_TYPE: &str = "THArtifact";
/// The id of the bridge's own orders, whose receipts say only where the avatar is.
pub const OWN_ORDER: u32 = 0;

pub enum Task {
    /// The id is even, and the next is that of the look that follows a move.
    Run { command: Command, id: u32, life: u64 },
    /// The positions of moves that failed.
    Pay(Debt),
}

/// A move that the world has accepted.
pub struct Journey {
    pub id: u32,
    pub target: Vector,
    pub life: u64,
    /// For later moves that failed. They must not overtake its own answer.
    pub debts: Vec<Debt>,
}

#[derive(Default)]
pub struct Agent {
    pub name: String,
    /// Its latest full JID.
    pub address: String,
    /// Rises whenever `address` changes, as it does when the agent is started again.
    life: u64,
    last_id: u32,
    pub waiting: VecDeque<Task>,
    pub sent: VecDeque<Task>,
    pub avatar: Option<Avatar>,
    /// Whether it waits to hear that a new stream has the avatar.
    pub is_taking_back: bool,
    pub journey: Option<Journey>,
    /// The order and the camera of each single picture that has not come.
    pub snaps: Vec<(u32, u32)>,
    pub outbox: Outbox,
    pub awaits_turn: bool,
}

impl Agent {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), outbox: Outbox::new(name), ..Self::default() }
    }

    pub fn is_stranger(&self) -> bool {
        self.avatar.is_none() && self.waiting.is_empty() && self.sent.is_empty() && !self.awaits_turn
    }

    pub fn receive(&mut self, from: &str, command: Result<Command, Failure>) {
        if self.address != from {
            (self.address, self.life) = (from.into(), self.life + 1);
        }
        self.outbox.on_heard();
        let (life, is_full) = (self.life, self.waiting.len() >= MAX_WAITING);
        let failure = match command {
            Err(failure) => failure,
            Ok(command) if is_full => {
                Failure::of(command.name, format!("{MAX_WAITING} commands wait for the world already"))
            }
            Ok(command) => {
                if matches!(command.action, Action::Create(_)) {
                    self.outbox.forget_before(life);
                }
                self.last_id = self.last_id.checked_add(2).unwrap_or(2);
                return self.waiting.push_back(Task::Run { command, id: self.last_id, life });
            }
        };
        if failure.is_of_a_move() {
            match self.waiting.back_mut() {
                Some(Task::Pay(debt)) if is_full || debt.life == life => debt.add(Debt::one(life)),
                _ => self.waiting.push_back(Task::Pay(Debt::one(life))),
            }
        }
        self.outbox.complain(failure);
    }

    /// Gives the world what it can, and answers what needs no world.
    pub fn advance(&mut self, mut world: Option<&mut World>) {
        loop {
            while let Some(&Task::Pay(debt)) = self.sent.front() {
                self.sent.pop_front();
                self.pay(debt);
            }
            // What follows a create depends on how that ends.
            let is_creating = matches!(
                self.sent.back(),
                Some(Task::Run {
                    command: Command { action: Action::Create(_) | Action::CreateArtifact(_), .. },
                    ..
                })
            );
            if is_creating || self.is_taking_back || self.sent.len() >= MAX_SENT {
                return;
            }
            let Some(task) = self.waiting.pop_front() else { return };
            if let Task::Run { command, id, life } = &task {
                if let Some(problem) = self.objection(&command.action) {
                    self.fail(Failure::of(command.name, problem), *life);
                    continue;
                }
                let is_snap = matches!(command.action, Action::Snap { .. });
                let must_wait = is_snap && self.snaps.len() + self.outbox.snaps() >= MAX_SNAPS;
                match world.as_deref_mut().filter(|_| !must_wait) {
                    Some(world) => self.give(&command.action, *id, world),
                    None => return self.waiting.push_front(task),
                }
            }
            self.sent.push_back(task);
        }
    }

    fn objection(&self, action: &Action) -> Option<&'static str> {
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

    fn fail(&mut self, failure: Failure, life: u64) {
        if failure.is_of_a_move() {
            self.sent.push_back(Task::Pay(Debt::one(life)));
        }
        self.outbox.complain(failure);
    }

    fn give(&mut self, action: &Action, id: u32, world: &mut World) {
        let kind = match *action {
            Action::Create(ref create) => {
                self.avatar.as_ref().map_or(Kind::Create(create.clone()), Avatar::create)
            }
            Action::CreateArtifact(_) if self.avatar.is_some() => Kind::Look(Nothing {}),
            Action::CreateArtifact(ref create) => Kind::Create(self.artifact(create, world)),
            Action::Move(target) => {
                // A move has no receipt until it ends. That of a look behind it shows that it was not
                // refused.
                self.order(id, Kind::MoveTo(target), world);
                return self.order(id + 1, Kind::Look(Nothing {}), world);
            }
            Action::Adjust(change) => Kind::Adjust(change),
            Action::Snap { camera } => {
                self.snaps.push((id, camera));
                snap(camera)
            }
            Action::Film { camera, period_seconds } => film(camera, period_seconds),
            Action::Paint(colour) => Kind::Colour(colour),
            Action::Show(ref text) => Kind::Show(text.clone()),
        };
        self.order(id, kind, world);
    }

    fn artifact(&self, create: &Create, world: &World) -> Create {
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

    pub fn order(&self, id: u32, kind: Kind, world: &mut World) {
        world.orders.push_back(Order { id, avatar: self.name.clone(), kind: Some(kind) });
    }

    /// So that it is known where to make it again, should the world end in the middle of a long move.
    pub fn look_if_moving(&self, world: &mut World) {
        if self.journey.is_some() && !self.is_taking_back {
            self.order(OWN_ORDER, Kind::Look(Nothing {}), world);
        }
    }

    /// Answers with the current position: now, or when the move under way has ended.
    pub fn pay(&mut self, debt: Debt) {
        let Some(Journey { debts, .. }) = &mut self.journey else {
            let position = self.avatar.as_ref().and_then(|avatar| avatar.state.position);
            return self.outbox.pay(debt, position.unwrap_or_default());
        };
        let is_full = debts.len() >= MAX_SENT;
        match debts.last_mut() {
            Some(last) if is_full || last.life == debt.life => last.add(debt),
            _ => debts.push(debt),
        }
    }
}
