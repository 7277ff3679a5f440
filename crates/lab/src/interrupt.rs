//! Asks long work to stop.

use tokio::sync::watch;

/// A flag that all its clones share. The caller decides what raises it, such as Ctrl-C.
#[derive(Clone, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    /// Asks the work to stop.
    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    /// Whether anybody has asked.
    pub fn is_raised(&self) -> bool {
        *self.0.borrow()
    }

    /// Ends once the flag is raised.
    pub async fn wait(self) {
        // The channel cannot close, since `self` is a sender.
        _ = self.0.subscribe().wait_for(|&raised| raised).await;
    }
}
