//! Sends traces to an OpenTelemetry collector, as the standard `OTEL_*` variables ask.
//!
//! This is the only crate that knows OpenTelemetry, and it knows nothing of worlds or agents. Ending a
//! [`Span`] never blocks: it joins a bounded queue that another thread exports, or is counted as lost.

mod delivery;
mod export;
mod sampling;
mod settings;
mod span;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::{Sampler, SdkTracerProvider};

use crate::delivery::Delivery;
use crate::export::Exporter;
use crate::settings::Settings;
pub use crate::span::{Span, Tracer};

/// The longest that a collector can delay the end of a process.
const FLUSH_LIMIT: Duration = Duration::from_secs(2);

/// Owns the exporter. Dropping it flushes for at most two seconds, and warns of any spans that were lost.
#[derive(Debug, Default)]
pub struct Telemetry {
    tracer: Tracer,
    pipeline: Option<(SdkTracerProvider, Arc<Delivery>)>,
}

/// An `OTEL_*` variable that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{variable}: {cause}")]
pub struct TelemetryError {
    variable: String,
    cause: String,
}

impl Telemetry {
    /// Starts exporting if the environment asks for it, and otherwise starts nothing. It needs no tokio
    /// runtime, and may be called inside one.
    pub fn from_env(default_service_name: &str) -> Result<Self, TelemetryError> {
        Self::from_variables(default_service_name, &|name| std::env::var(name).ok())
    }

    /// The source of this process's spans.
    pub fn tracer(&self) -> Tracer {
        self.tracer.clone()
    }

    fn from_variables(
        default_service_name: &str,
        lookup: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, TelemetryError> {
        let Some(settings) = Settings::read(lookup)? else { return Ok(Self::default()) };
        let delivery = Arc::new(Delivery::new(&settings.endpoint));
        let resource = Resource::builder_empty()
            .with_service_name(default_service_name.to_owned())
            .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
            .with_detectors(&[Box::new(TelemetryResourceDetector), Box::new(EnvResourceDetector::new())])
            .with_attributes(settings.service_name.clone().map(|name| KeyValue::new("service.name", name)))
            .build();
        // `Tracer` samples before it makes a span, so that a span that is left out costs nothing.
        let provider = SdkTracerProvider::builder()
            .with_sampler(Sampler::AlwaysOn)
            .with_resource(resource)
            .with_batch_exporter(Exporter::new(&settings, delivery.clone())?)
            .build();
        let tracer = Tracer::new(provider.tracer("ecotone"), settings.sampling, delivery.clone());
        Ok(Self { tracer, pipeline: Some((provider, delivery)) })
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some((provider, delivery)) = &self.pipeline {
            // A flush can succeed although spans were lost before it. Only the counts tell.
            let flushed = provider.shutdown_with_timeout(FLUSH_LIMIT).is_ok();
            delivery.report_losses(flushed);
        }
    }
}

impl TelemetryError {
    fn new(variable: &str, cause: impl ToString) -> Self {
        Self { variable: variable.to_owned(), cause: cause.to_string() }
    }
}
