//! Spans. Each is a `tracing` span, which `tracing-opentelemetry` exports. With tracing off, a span costs one branch.
//!
//! The spans go to a subscriber of their own and not to the global one. So they never show in the console log, the
//! log's level cannot turn them off, and a program that hosts minds can install whatever subscriber it likes.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanContext, TraceContextExt};
use opentelemetry::{Context, Value};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracer;
use tracing::{Dispatch, Level};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use crate::delivery::DeliveryLog;
use crate::sampling::Sampling;

/// Starts traces. The default is off, and makes inert spans.
#[derive(Clone, Debug, Default)]
pub struct Tracer(Option<Arc<SpanSource>>);

/// A timed piece of work, which ends when it is dropped. The default is inert.
#[derive(Debug, Default)]
pub struct Span(Option<Box<RecordingSpan>>);

/// What all spans of a process share.
#[derive(Debug)]
struct SpanSource {
    /// The subscriber that exports the spans.
    subscriber: Dispatch,
    sampling: Sampling,
    delivery: Arc<DeliveryLog>,
}

/// A span that will be exported.
#[derive(Debug)]
struct RecordingSpan {
    span: tracing::Span,
    source: Arc<SpanSource>,
}

impl Tracer {
    pub(crate) fn new(tracer: SdkTracer, sampling: Sampling, delivery: Arc<DeliveryLog>) -> Self {
        // A span has only the attributes that `docs/tracing.md` lists.
        let exporter = tracing_opentelemetry::layer()
            .with_tracer(tracer)
            .with_location(false)
            .with_target(false)
            .with_threads(false)
            .with_tracked_inactivity(false);
        // Without a filter, this subscriber would wake up every dependency's `trace!` calls in the whole process.
        let filter = Targets::new().with_target(module_path!(), Level::INFO);
        let subscriber = Dispatch::new(tracing_subscriber::registry().with(exporter).with(filter));
        Self(Some(Arc::new(SpanSource { subscriber, sampling, delivery })))
    }

    /// Whether spans are exported at all.
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Starts a trace, if sampling admits one.
    pub fn root(&self, name: &'static str) -> Span {
        match &self.0 {
            Some(source) if source.sampling.admits() => self.always(name),
            _ => Span::default(),
        }
    }

    /// Starts a trace, whatever sampling says.
    pub fn always(&self, name: &'static str) -> Span {
        self.0.as_ref().map(|source| source.start(name, Context::new())).unwrap_or_default()
    }

    /// Starts a child of another process's span. It is inert if the W3C `traceparent` is empty, malformed
    /// or unsampled.
    pub fn continued(&self, name: &'static str, traceparent: &str) -> Span {
        let Some(source) = self.0.as_ref().filter(|_| !traceparent.is_empty()) else {
            return Span::default();
        };
        let carrier = HashMap::from([("traceparent".to_owned(), traceparent.to_owned())]);
        let parent = TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier);
        if parent.span().span_context().is_sampled() { source.start(name, parent) } else { Span::default() }
    }
}

impl Span {
    /// Whether this span will be exported.
    pub fn is_recording(&self) -> bool {
        self.0.is_some()
    }

    /// Starts a part of this span's work, which may outlive it. It is inert if this span is.
    pub fn child(&self, name: &'static str) -> Span {
        let Some(parent) = &self.0 else { return Span::default() };
        parent.source.start(name, Context::new().with_remote_span_context(parent.ids()))
    }

    /// Sets an attribute. OTLP's integers are signed, so a value above `i64::MAX` is sent as decimal text.
    pub fn number(&mut self, key: &'static str, value: u64) {
        self.set(key, || i64::try_from(value).map_or_else(|_| value.to_string().into(), Value::I64));
    }

    /// Sets an attribute, which is formatted only if this span is recording.
    pub fn text(&mut self, key: &'static str, value: impl Display) {
        self.set(key, || value.to_string().into());
    }

    /// The W3C context by which another process continues this span. It is empty if the span is inert.
    pub fn traceparent(&self) -> String {
        let Some(recording) = &self.0 else { return String::new() };
        let context = recording.ids();
        format!("00-{}-{}-01", context.trace_id(), context.span_id())
    }

    fn set(&mut self, key: &'static str, value: impl FnOnce() -> Value) {
        if let Some(recording) = &mut self.0 {
            recording.span.set_attribute(key, value());
        }
    }
}

impl SpanSource {
    fn start(self: &Arc<Self>, name: &'static str, parent: Context) -> Span {
        // The parent is given to OpenTelemetry only. `tracing` would keep a parent open until its last child had
        // closed, and a `decision` can outlive its `tick` by minutes.
        let new_span = || tracing::info_span!(parent: None, "span", otel.name = name);
        let span = tracing::dispatcher::with_default(&self.subscriber, new_span);
        match span.set_parent(parent) {
            Ok(()) => Span(Some(Box::new(RecordingSpan { span, source: self.clone() }))),
            // The program was built with `tracing`'s spans compiled out.
            Err(_) => Span::default(),
        }
    }
}

impl RecordingSpan {
    /// The ids of the span and of its trace.
    fn ids(&self) -> SpanContext {
        self.span.context().span().span_context().clone()
    }
}

impl Drop for RecordingSpan {
    fn drop(&mut self) {
        self.source.delivery.span_ended();
    }
}
