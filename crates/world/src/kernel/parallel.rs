//! When and how passes use several threads. Results never depend on it.

use rayon::prelude::*;

/// With fewer agents than this, waking other threads costs more than it saves.
const MIN_PARALLEL_AGENTS: usize = 8192;
/// The least that one thread takes of a pass that does little for each agent.
pub(super) const MIN_BATCH: usize = 8192;

/// Maps `items` in order, on several threads if a world of so many `agents` is worth it.
pub(crate) fn map_in_order<I: Send, T: Send>(
    agents: usize,
    items: impl Iterator<Item = I>,
    work: impl Fn(I) -> T + Sync + Send,
) -> Vec<T> {
    if agents < MIN_PARALLEL_AGENTS || rayon::current_num_threads() == 1 {
        return items.map(work).collect();
    }
    items.collect::<Vec<_>>().into_par_iter().with_max_len(1).map(work).collect()
}
