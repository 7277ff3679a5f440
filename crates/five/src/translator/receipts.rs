//! What the world says to one agent's orders, and taking them up again on a new stream.

use std::{collections::BTreeMap, time::SystemTime};

use ecotone_proto::v1::{Picture, Receipt, ReceiptStatus, order::Kind};

use super::{
    Answer, World,
    agent::{Agent, Journey, OWN_ORDER, Task},
    avatar::{Avatar, snap},
    outbox::Debt,
};
use crate::command::{Action, Command, Failure};

impl Agent {
    pub fn on_receipt(&mut self, receipt: Receipt, world: &mut World) {
        let (id, status) = (receipt.order_id, receipt.status());
        let is_refused = status == ReceiptStatus::Refused;
        if let (Some(avatar), Some(state)) = (&mut self.avatar, &receipt.state) {
            avatar.note_place(state);
        }
        if self.is_taking_back && id == OWN_ORDER {
            return if is_refused { self.give_up(&receipt.problem) } else { self.restore(world) };
        }
        let is_next = |task: &mut Task| matches!(task, Task::Run { id: next, .. } if *next == id & !1);
        let refused_snap = self.snaps.iter().position(|&(snap, _)| is_refused && snap == id);
        let refused_snap = refused_snap.map(|place| self.snaps.remove(place));
        if let Some(Task::Run { command, life, .. }) = self.sent.pop_front_if(is_next) {
            self.conclude(command, life, receipt, world);
        } else if self.journey.as_ref().is_some_and(|journey| journey.id == id) {
            if is_refused {
                self.outbox.complain(Failure::of("moveTo", receipt.problem));
            }
            self.end_journey(status != ReceiptStatus::Replaced);
        } else if refused_snap.is_some() {
            self.outbox.complain(Failure::of("image", receipt.problem));
        } else if is_refused && id == OWN_ORDER {
            tracing::warn!("{}: its avatar is not quite as it was: {}", self.name, receipt.problem);
        }
    }

    fn conclude(&mut self, command: Command, life: u64, receipt: Receipt, world: &mut World) {
        let (id, status) = (receipt.order_id, receipt.status());
        let Some(state) = receipt.state.filter(|_| status != ReceiptStatus::Refused) else {
            let failure = Failure::of(command.name, receipt.problem);
            if failure.is_of_a_move() {
                self.pay(Debt::one(life));
            }
            return self.outbox.complain(failure);
        };
        self.outbox.on_success();
        let avatar = self.avatar.get_or_insert_with(|| {
            tracing::info!("{} has the {} {:?}", self.name, state.r#type, state.label);
            let is_artifact = matches!(command.action, Action::CreateArtifact(_));
            Avatar { state: state.clone(), is_artifact, periods: BTreeMap::new(), life: None }
        });
        avatar.state = state;
        match command.action {
            Action::Create(_) => {
                let is_restarted =
                    avatar.life.replace(life) != Some(life) && status == ReceiptStatus::Existed;
                let kind = world.type_named(&avatar.state.r#type).filter(|_| is_restarted);
                for order in kind.map(|kind| avatar.renew_cameras(kind)).unwrap_or_default() {
                    self.order(OWN_ORDER, order, world);
                }
                self.pay(Debt::one(life));
            }
            Action::Move(target) if id % 2 == 1 => {
                self.journey = Some(Journey { id: id - 1, target, life, debts: Vec::new() });
            }
            // It was there already.
            Action::Move(_) => self.pay(Debt::one(life)),
            Action::Film { camera, period_seconds: Some(seconds) } => {
                _ = avatar.periods.insert(camera, seconds)
            }
            Action::Film { camera, period_seconds: None } => _ = avatar.periods.remove(&camera),
            _ => {}
        }
    }

    fn end_journey(&mut self, is_answered: bool) {
        if let Some(Journey { life, debts, .. }) = self.journey.take() {
            is_answered.then(|| Debt::one(life)).into_iter().chain(debts).for_each(|debt| self.pay(debt));
        }
    }

    /// Whether there was room for it.
    pub fn on_picture(&mut self, picture: Picture, taken: SystemTime) -> bool {
        let asked = self.snaps.iter().position(|&(id, _)| id == picture.order_id);
        let is_periodic = asked.map(|place| self.snaps.remove(place)).is_none();
        self.outbox.offer(Answer::Picture { camera: picture.camera, jpeg: picture.jpeg, taken, is_periodic })
    }

    /// Whatever has no receipt waits again.
    pub fn on_world_lost(&mut self) {
        self.is_taking_back = false;
        while let Some(task) = self.sent.pop_back() {
            if let Task::Run { command: Command { action: Action::Snap { .. }, .. }, id, .. } = task {
                // A picture can come before its receipt.
                let Some(place) = self.snaps.iter().position(|snap| snap.0 == id) else { continue };
                self.snaps.remove(place);
            }
            self.waiting.push_front(task);
        }
    }

    pub fn take_back(&mut self, world: &mut World) {
        if let Some(avatar) = &self.avatar {
            self.order(OWN_ORDER, avatar.create(), world);
            self.is_taking_back = true;
        }
    }

    fn restore(&mut self, world: &mut World) {
        self.is_taking_back = false;
        let outfit = self.avatar.iter().flat_map(Avatar::outfit).map(|kind| (OWN_ORDER, kind));
        let snaps = self.snaps.iter().map(|&(id, camera)| (id, snap(camera)));
        let journey = self.journey.iter().map(|journey| (journey.id, Kind::MoveTo(journey.target)));
        outfit.chain(snaps).chain(journey).for_each(|(id, kind)| self.order(id, kind, world));
    }

    fn give_up(&mut self, problem: &str) {
        let problem = format!("the world is back, but without this avatar: {problem}");
        self.outbox.complain(Failure::of("create", problem));
        self.end_journey(true);
        self.snaps.clear();
        (self.avatar, self.is_taking_back) = (None, false);
    }
}
