//! Which traces are started.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use opentelemetry_sdk::trace::{IdGenerator, RandomIdGenerator};

const PACED_GAP: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub enum Sampling {
    /// At most ten traces a second, so that the cost does not grow with the tick rate. Holds when the last one began.
    Paced(Mutex<Option<Instant>>),
    /// This share of the traces, from 0 to 1, at random.
    Share(f64),
}

impl Sampling {
    pub fn admits(&self) -> bool {
        match self {
            Self::Paced(last) => {
                let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
                let due = last.is_none_or(|last| last.elapsed() >= PACED_GAP);
                if due {
                    *last = Some(Instant::now());
                }
                due
            }
            Self::Share(share) => {
                let draw = u64::from_be_bytes(RandomIdGenerator::default().new_span_id().to_bytes()) as u32;
                f64::from(draw) < share * 2f64.powi(32)
            }
        }
    }
}
