//! Waiting for a side that is away, and saying so once.

use std::time::Duration;

use tokio::time::{Instant, sleep};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(3);
/// A connection that breaks sooner than this belongs to the outage before it.
const STEADY: Duration = Duration::from_secs(5);
const MAX_CAUSES: usize = 4;

#[derive(Default)]
pub struct Retry {
    pause: Duration,
    said: Vec<String>,
    connected_at: Option<Instant>,
}

impl Retry {
    pub fn connected(&mut self) {
        self.connected_at = Some(Instant::now());
    }

    /// Logs a cause that is new in this outage, and pauses for longer each time.
    pub async fn wait(&mut self, cause: String) {
        if self.connected_at.take().is_some_and(|since| since.elapsed() > STEADY) {
            *self = Self::default();
        }
        if self.said.len() < MAX_CAUSES && !self.said.contains(&cause) {
            tracing::warn!("{cause}. The bridge keeps trying");
            self.said.push(cause);
        }
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, MAX_PAUSE);
        sleep(self.pause).await;
    }
}
