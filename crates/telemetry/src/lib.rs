//! Sends traces to an OpenTelemetry collector, as the standard `OTEL_*` variables ask.
//!
//! This is the only crate that knows OpenTelemetry, and it knows nothing of worlds or agents. A [`Span`] is a `tracing`
//! span. Ending one never blocks: it joins a bounded queue that another thread exports, or is counted as lost.

mod delivery;
mod environment;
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
use opentelemetry_sdk::resource::TelemetryResourceDetector;
use opentelemetry_sdk::trace::{BatchSpanProcessor, Sampler, SdkTracerProvider};

use crate::delivery::DeliveryLog;
use crate::environment::Environment;
use crate::export::Exporter;
use crate::settings::Settings;
pub use crate::span::{Span, Tracer};

/// The longest that a collector can delay the end of a process.
const FLUSH_LIMIT: Duration = Duration::from_secs(2);

/// Owns the exporter. Dropping it flushes for at most two seconds, and warns of any spans that were lost.
#[derive(Debug, Default)]
pub struct Telemetry {
    tracer: Tracer,
    pipeline: Option<(SdkTracerProvider, Arc<DeliveryLog>)>,
}

impl Telemetry {
    /// Starts exporting if the environment asks for it, and otherwise starts nothing. It needs no tokio
    /// runtime, and may be called inside one. A variable that cannot be used gets a warning.
    pub fn from_env(default_service_name: &str) -> Self {
        let lookup = |name: &str| Some(std::env::var_os(name)?.to_string_lossy().into_owned());
        let (telemetry, warnings) = Self::from_variables(default_service_name, &lookup);
        for warning in &warnings {
            tracing::warn!("{warning}");
        }
        telemetry
    }

    /// The source of this process's spans.
    pub fn tracer(&self) -> Tracer {
        self.tracer.clone()
    }

    /// As [`Telemetry::from_env`], but reads variables through `lookup` and returns the warnings.
    fn from_variables(
        default_service_name: &str,
        lookup: &dyn Fn(&str) -> Option<String>,
    ) -> (Self, Vec<String>) {
        let environment = Environment::new(lookup);
        let telemetry = Self::start(default_service_name, &environment).unwrap_or_else(|problem| {
            environment.warn(format!("{problem}; going on without traces"));
            Self::default()
        });
        (telemetry, environment.into_warnings())
    }

    fn start(default_service_name: &str, environment: &Environment) -> Result<Self, String> {
        let Some(settings) = Settings::read(environment)? else { return Ok(Self::default()) };
        let delivery = Arc::new(DeliveryLog::new(&settings.endpoint));
        let exporter = Exporter::new(&settings, delivery.clone())?;
        let resource = Resource::builder_empty()
            .with_service_name(default_service_name.to_owned())
            .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
            .with_detector(Box::new(TelemetryResourceDetector))
            .with_attributes(settings.resource)
            .build();
        // `Tracer` samples before it makes a span, so that a span that is left out costs nothing.
        let provider = SdkTracerProvider::builder()
            .with_sampler(Sampler::AlwaysOn)
            .with_resource(resource)
            .with_span_processor(BatchSpanProcessor::new(exporter, settings.batches))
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
