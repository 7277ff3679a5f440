//! Counts the spans that reach the collector, and tells the user when they do not.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tonic::transport::Uri;

const WARNING_GAP: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct DeliveryLog {
    /// The endpoint without its query, which may hold a key.
    collector: String,
    ended: AtomicUsize,
    delivered: AtomicUsize,
    warnings: Mutex<Warnings>,
}

#[derive(Debug, Default)]
struct Warnings {
    last_at: Option<Instant>,
    /// Whether the user was last told that the collector is down.
    said_down: bool,
}

impl DeliveryLog {
    pub fn new(endpoint: &Uri) -> Self {
        let url = endpoint.to_string();
        Self {
            collector: url.split('?').next().unwrap_or_default().to_owned(),
            ended: AtomicUsize::new(0),
            delivered: AtomicUsize::new(0),
            warnings: Mutex::default(),
        }
    }

    pub fn span_ended(&self) {
        self.ended.fetch_add(1, Relaxed);
    }

    pub fn export_succeeded(&self, spans: usize) {
        self.delivered.fetch_add(spans, Relaxed);
        if std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner).said_down) {
            tracing::warn!("the trace collector at {} is back", self.collector);
        }
    }

    pub fn export_failed(&self, cause: &str) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if warnings.last_at.is_none_or(|last| last.elapsed() >= WARNING_GAP) {
            *warnings = Warnings { last_at: Some(Instant::now()), said_down: true };
            tracing::warn!("cannot send traces to {}: {cause}; going on without them", self.collector);
        }
    }

    pub fn lost(&self) -> usize {
        self.ended.load(Relaxed).saturating_sub(self.delivered.load(Relaxed))
    }

    /// Warns of any spans that did not arrive. `flushed` says whether the last flush finished in time.
    pub fn report_losses(&self, flushed: bool) {
        let lost = self.lost();
        let ended = self.ended.load(Relaxed);
        if lost == 0 {
            return;
        }
        let explained = self.warnings.lock().unwrap_or_else(PoisonError::into_inner).last_at.is_some();
        let cause = match (explained, flushed) {
            (true, _) => "",
            (false, false) => ": no answer in time",
            (false, true) => ": the queue was full; sample fewer, or raise OTEL_BSP_MAX_QUEUE_SIZE",
        };
        tracing::warn!("lost {lost} of {ended} spans for the trace collector at {}{cause}", self.collector);
    }
}
