//! Fair turns at whatever several agents want in one tick.

use ecotone_contract::{AgentId, Stream};

use super::{Kernel, StreamPurpose};

impl Kernel {
    /// Sorts bids into the order in which they are settled. It is drawn from the seed and the bidders' ids, so it does
    /// not depend on threads or on where agents are stored.
    pub fn order_bids<T>(&self, bids: &mut [T], bidder: impl Fn(&T) -> AgentId) {
        bids.sort_by_cached_key(|bid| {
            let id = bidder(bid);
            (self.streams.stream(id.0, self.clock.tick, StreamPurpose::Precedence).bits(), id)
        });
    }

    /// The random numbers that decide a bid of this agent at this tick.
    pub fn contest_stream(&self, bidder: AgentId) -> Stream {
        self.streams.stream(bidder.0, self.clock.tick, StreamPurpose::Contest)
    }
}
