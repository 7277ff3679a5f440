//! What identifies a run in the protocol's messages.

use ecotone_proto::v1;
use ecotone_world::World;

/// The facts about a run that do not change during it.
#[derive(Clone, Debug)]
pub(crate) struct RunInfo {
    pub id: String,
    pub epoch: u32,
    /// As in `DescribeResponse`.
    pub origin: String,
    pub world: v1::WorldInfo,
}

impl RunInfo {
    pub fn new(id: &str, epoch: u32, world: &World) -> Self {
        Self { id: id.into(), epoch, origin: String::new(), world: (&world.info()).into() }
    }

    pub fn moment(&self, tick: u64) -> v1::Moment {
        v1::Moment { run_id: self.id.clone(), epoch: self.epoch, tick }
    }
}
