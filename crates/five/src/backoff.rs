//! Exponential backoff between attempts to reconnect. Each cause of an outage is logged once.

use std::time::Duration;

use tokio::time::{Instant, sleep};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(3);
/// A connection that breaks sooner than this does not reset the backoff.
const MIN_STABLE_CONNECTION: Duration = Duration::from_secs(5);
/// The most causes that are logged in one outage.
const MAX_CAUSES: usize = 4;

#[derive(Default)]
pub struct Backoff {
    pause: Duration,
    logged_causes: Vec<String>,
    connected_at: Option<Instant>,
}

impl Backoff {
    pub fn connected(&mut self) {
        self.connected_at = Some(Instant::now());
    }

    /// Logs a cause that is new in this outage, and pauses for longer each time.
    pub async fn wait(&mut self, cause: String) {
        if self.connected_at.take().is_some_and(|since| since.elapsed() > MIN_STABLE_CONNECTION) {
            *self = Self::default();
        }
        if self.logged_causes.len() < MAX_CAUSES && !self.logged_causes.contains(&cause) {
            tracing::warn!("{cause}. The bridge keeps trying");
            self.logged_causes.push(cause);
        }
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, MAX_PAUSE);
        sleep(self.pause).await;
    }
}
