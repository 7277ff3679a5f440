//! Copies of clients' memories, for checkpoints. Nothing waits for them: they are logged whenever they come.

use ecotone_proto::v1::{self, NoticeKind};
use ecotone_recording::internal::Entry;

use super::Session;
use crate::{ClientId, client::is_small};

impl Session {
    pub(super) fn ask_for_copies(&mut self) {
        let tick = self.world.tick();
        self.clients.values_mut().for_each(|client| client.ask_for_copies(tick));
    }

    pub(super) fn take_copies(&mut self, id: ClientId, answer: v1::Copies) {
        let Some(client) = self.clients.get_mut(&id) else { return };
        let Some((as_of, room)) = &mut client.open_copies else {
            let text = "no CopyRequest is awaiting an answer".into();
            return client.notify(NoticeKind::StaleAnswer, self.world.tick(), text);
        };
        let fits = |memory: &v1::Memory| {
            room.checked_sub(memory.data.len())
                .filter(|_| is_small(memory))
                .map(|left| *room = left)
                .is_some()
        };
        let memories = answer.memories.into_iter().filter(fits).map(v1::Memory::into_parts).collect();
        self.world.note(|| Entry::Copies { client: id, as_of: *as_of, is_last: !answer.more, memories });
        client.open_copies.take_if(|_| !answer.more);
    }
}
