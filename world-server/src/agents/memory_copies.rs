//! Copies of clients' memories, for checkpoints. Nothing waits for them: they are logged whenever they come.

use ecotone_proto::v1::{self, NoticeKind};
use ecotone_recording::internal::Entry;

use super::AgentCoordinator;
use crate::{ClientId, agents::client::is_within_limits};

impl AgentCoordinator {
    pub(super) fn ask_for_copies(&mut self) {
        let tick = self.world.tick();
        for client in self.clients.values_mut() {
            client.ask_for_copies(tick);
        }
    }

    pub(super) fn take_copies(&mut self, id: ClientId, answer: v1::Copies) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let Some((as_of, room)) = &mut client.open_copies else {
            let text = "no CopyRequest is awaiting an answer".into();
            client.notify(NoticeKind::StaleAnswer, self.world.tick(), text);
            return;
        };
        let mut memories = Vec::new();
        for memory in answer.memories {
            if is_within_limits(&memory) && memory.data.len() <= *room {
                *room -= memory.data.len();
                memories.push(memory.into_parts());
            }
        }
        self.world.note(|| Entry::Copies { client: id, as_of: *as_of, is_last: !answer.more, memories });
        if !answer.more {
            client.open_copies = None;
        }
    }
}
