//! Handles the receipts of one agent's orders, and repeats the orders on a new stream.

use std::{collections::BTreeMap, time::SystemTime};

use ecotone_proto::v1::{Picture, Receipt, ReceiptStatus, order::Kind};

use super::{
    Answer, WorldStream,
    agent::{ActiveMove, Agent, OWN_ORDER, Task},
    avatar::{Avatar, single_picture_order},
    outbox::OwedAnswers,
};
use crate::command::{Action, Command, Failure};

impl Agent {
    pub fn on_receipt(&mut self, receipt: Receipt, world: &mut WorldStream) {
        let id = receipt.order_id;
        let status = receipt.status();
        let is_refused = status == ReceiptStatus::Refused;
        if let (Some(avatar), Some(state)) = (&mut self.avatar, &receipt.state) {
            avatar.update_position(state);
        }
        if self.is_reclaiming && id == OWN_ORDER {
            return if is_refused { self.drop_avatar(&receipt.problem) } else { self.restore(world) };
        }
        let is_next = |task: &mut Task| matches!(task, Task::Run { id: next, .. } if *next == id & !1);
        let is_refused_picture = is_refused && self.remove_pending_picture(id);
        if let Some(Task::Run { command, generation, .. }) = self.sent.pop_front_if(is_next) {
            self.finish_command(command, generation, receipt, world);
        } else if self.active_move.as_ref().is_some_and(|active_move| active_move.id == id) {
            if is_refused {
                self.outbox.report_error(Failure::of("moveTo", receipt.problem));
            }
            self.end_move(status != ReceiptStatus::Replaced);
        } else if is_refused_picture {
            self.outbox.report_error(Failure::of("image", receipt.problem));
        } else if is_refused && id == OWN_ORDER {
            tracing::warn!("{}: its avatar is not quite as it was: {}", self.name, receipt.problem);
        }
    }

    fn finish_command(
        &mut self,
        command: Command,
        generation: u64,
        receipt: Receipt,
        world: &mut WorldStream,
    ) {
        let id = receipt.order_id;
        let status = receipt.status();
        let Some(state) = receipt.state.filter(|_| status != ReceiptStatus::Refused) else {
            let failure = Failure::of(command.name, receipt.problem);
            if failure.is_move() {
                self.send_positions(OwedAnswers::one(generation));
            }
            return self.outbox.report_error(failure);
        };
        self.outbox.on_success();
        let avatar = self.avatar.get_or_insert_with(|| {
            tracing::info!("{} has the {} {:?}", self.name, state.r#type, state.label);
            let is_artifact = matches!(command.action, Action::CreateArtifact(_));
            Avatar { state: state.clone(), is_artifact, periods: BTreeMap::new(), generation: None }
        });
        avatar.state = state;
        match command.action {
            Action::Create(_) => {
                let is_restarted = avatar.generation.replace(generation) != Some(generation)
                    && status == ReceiptStatus::Existed;
                if is_restarted && let Some(kind) = world.type_named(&avatar.state.r#type) {
                    for order in avatar.reset_cameras(kind) {
                        self.order(OWN_ORDER, order, world);
                    }
                }
                self.send_positions(OwedAnswers::one(generation));
            }
            // An odd id is that of the look behind the move, so the move is under way.
            Action::Move(target) if id % 2 == 1 => {
                self.active_move = Some(ActiveMove { id: id - 1, target, generation, deferred: Vec::new() });
            }
            // The avatar was at the target already.
            Action::Move(_) => self.send_positions(OwedAnswers::one(generation)),
            Action::SetPicturePeriod { camera, period_seconds: Some(seconds) } => {
                avatar.periods.insert(camera, seconds);
            }
            Action::SetPicturePeriod { camera, period_seconds: None } => {
                avatar.periods.remove(&camera);
            }
            _ => {}
        }
    }

    fn end_move(&mut self, is_answered: bool) {
        let Some(ActiveMove { generation, deferred, .. }) = self.active_move.take() else { return };
        if is_answered {
            self.send_positions(OwedAnswers::one(generation));
        }
        for owed in deferred {
            self.send_positions(owed);
        }
    }

    /// Returns whether the outbox had room for the picture.
    pub fn on_picture(&mut self, picture: Picture, taken: SystemTime) -> bool {
        let is_periodic = !self.remove_pending_picture(picture.order_id);
        self.outbox.push_picture(Answer::Picture {
            camera: picture.camera,
            jpeg: picture.jpeg,
            taken,
            is_periodic,
        })
    }

    /// Returns whether a single picture was awaited for this order.
    fn remove_pending_picture(&mut self, order_id: u32) -> bool {
        let Some(index) = self.pending_pictures.iter().position(|&(id, _)| id == order_id) else {
            return false;
        };
        self.pending_pictures.remove(index);
        true
    }

    /// Puts the commands that have no receipt back in the queue.
    pub fn on_world_lost(&mut self) {
        self.is_reclaiming = false;
        while let Some(task) = self.sent.pop_back() {
            // A picture can come before its receipt, and must not be asked for again.
            if let Task::Run { command: Command { action: Action::TakePicture { .. }, .. }, id, .. } = task
                && !self.remove_pending_picture(id)
            {
                continue;
            }
            self.waiting.push_front(task);
        }
    }

    pub fn reclaim_avatar(&mut self, world: &mut WorldStream) {
        if let Some(avatar) = &self.avatar {
            self.order(OWN_ORDER, avatar.create(), world);
            self.is_reclaiming = true;
        }
    }

    fn restore(&mut self, world: &mut WorldStream) {
        self.is_reclaiming = false;
        for kind in self.avatar.iter().flat_map(Avatar::restoring_orders) {
            self.order(OWN_ORDER, kind, world);
        }
        for &(id, camera) in &self.pending_pictures {
            self.order(id, single_picture_order(camera), world);
        }
        if let Some(active_move) = &self.active_move {
            self.order(active_move.id, Kind::MoveTo(active_move.target), world);
        }
    }

    fn drop_avatar(&mut self, problem: &str) {
        let problem = format!("the world is back, but without this avatar: {problem}");
        self.outbox.report_error(Failure::of("create", problem));
        self.end_move(true);
        self.pending_pictures.clear();
        self.avatar = None;
        self.is_reclaiming = false;
    }
}
