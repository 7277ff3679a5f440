//! Spans, which cost a branch when tracing is off.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{Span as _, TraceContextExt, Tracer as _};
use opentelemetry::{Context, KeyValue, Value};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracer;

use crate::delivery::Delivery;
use crate::sampling::Sampling;

/// Starts traces. The default is off, and makes inert spans.
#[derive(Clone, Debug, Default)]
pub struct Tracer(Option<Arc<Source>>);

/// A timed piece of work, which ends when it is dropped. The default is inert.
#[derive(Debug, Default)]
pub struct Span(Option<Box<Recording>>);

#[derive(Debug)]
struct Source {
    tracer: SdkTracer,
    sampling: Sampling,
    delivery: Arc<Delivery>,
}

#[derive(Debug)]
struct Recording {
    span: opentelemetry_sdk::trace::Span,
    source: Arc<Source>,
}

impl Tracer {
    pub(crate) fn new(tracer: SdkTracer, sampling: Sampling, delivery: Arc<Delivery>) -> Self {
        Self(Some(Arc::new(Source { tracer, sampling, delivery })))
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
        self.0.as_ref().map(|source| source.start(name, &Context::new())).unwrap_or_default()
    }

    /// Starts a child of another process's span. It is inert if the W3C `traceparent` is empty, malformed
    /// or unsampled.
    pub fn continued(&self, name: &'static str, traceparent: &str) -> Span {
        let Some(source) = self.0.as_ref().filter(|_| !traceparent.is_empty()) else {
            return Span::default();
        };
        let carrier = HashMap::from([("traceparent".to_owned(), traceparent.to_owned())]);
        let parent = TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier);
        if parent.span().span_context().is_sampled() { source.start(name, &parent) } else { Span::default() }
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
        let context = Context::new().with_remote_span_context(parent.span.span_context().clone());
        parent.source.start(name, &context)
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
        let context = recording.span.span_context();
        format!("00-{}-{}-01", context.trace_id(), context.span_id())
    }

    fn set(&mut self, key: &'static str, value: impl FnOnce() -> Value) {
        if let Some(recording) = &mut self.0 {
            recording.span.set_attribute(KeyValue::new(key, value()));
        }
    }
}

impl Source {
    fn start(self: &Arc<Self>, name: &'static str, parent: &Context) -> Span {
        let span = self.tracer.start_with_context(name, parent);
        Span(Some(Box::new(Recording { span, source: self.clone() })))
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.source.delivery.span_ended();
    }
}
