//! Prometheus metrics. They name no client and no agent.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

pub(crate) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// The parts of a tick, in their order.
#[derive(Clone, Copy)]
pub(crate) enum TickPhase {
    ShareOut,
    Perceive,
    Wait,
    Act,
    Publish,
}

#[derive(Clone, Copy)]
pub(crate) enum TrafficKind {
    ToAgents,
    FromAgents,
    ToViewers,
}

/// The current values of the counters and gauges, read when Prometheus scrapes.
pub(crate) struct MetricValues {
    pub ticks: u64,
    pub server_decisions: u64,
    pub remote_decisions: u64,
    pub missed_deadlines: u64,
    pub clients: usize,
    pub populations: Vec<u64>,
    pub unsent_batches: usize,
    pub unanswered_batches: usize,
    pub moving_agents: usize,
}

pub(crate) struct Metrics {
    registry: Registry,
    phases: Vec<Histogram>,
    bytes: Vec<Counter>,
    /// These two are in the order in which [`Metrics::update`] lists their values.
    totals: Vec<Counter>,
    gauges: Vec<Gauge>,
}

type Labels = Vec<(&'static str, String)>;

/// Registers a metric, and returns its series for each list of values of `keys`.
fn family<M: Clone, const N: usize>(
    registry: &mut Registry,
    (name, help): (&str, &str),
    make: fn() -> M,
    keys: [&'static str; N],
    values: &[[&str; N]],
) -> Vec<M>
where
    Family<Labels, M>: Metric,
{
    let family = Family::new_with_constructor(make);
    registry.register(name, help, family.clone());
    // The library does not escape label values.
    let escaped = |value: &str| value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    let labels = |values: &[&str; N]| keys.into_iter().zip(values.map(escaped)).collect::<Labels>();
    values.iter().map(|values| family.get_or_create(&labels(values)).clone()).collect()
}

/// Registers a metric that has no labels.
fn single<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> Vec<M> {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    vec![metric]
}

impl Metrics {
    pub fn new<'a>(species: impl Iterator<Item = &'a str>) -> Arc<Self> {
        let mut all = Registry::with_prefix("ecotone");
        let species: Vec<_> = species.map(|name| [name]).collect();
        let phases = family(
            &mut all,
            ("tick_phase_seconds", "Real time in each part of a tick"),
            || Histogram::new(exponential_buckets(1e-5, 4.0, 11)),
            ["phase"],
            &[["share_out"], ["perceive"], ["wait"], ["act"], ["publish"]],
        );
        let bytes = family(
            &mut all,
            ("bytes", "The size of the messages of streams"),
            Counter::default,
            ["direction", "service"],
            &[["sent", "agent"], ["received", "agent"], ["sent", "viewer"]],
        );
        let totals = [
            single(&mut all, "ticks", "Steps of the world"),
            family(
                &mut all,
                ("decisions", "Decisions taken in"),
                Counter::default,
                ["minds"],
                &[["server"], ["remote"]],
            ),
            single(&mut all, "missed_deadlines", "Times that the world went on without an answer"),
        ];
        let queues = [["unsent_batches"], ["unanswered_batches"], ["moving_agents"], ["operator_changes"]];
        let gauges = [
            single(&mut all, "clients", "Agent processes that are connected"),
            family(
                &mut all,
                ("queue_depth", "What is waiting, over all clients"),
                Gauge::default,
                ["queue"],
                &queues,
            ),
            family(&mut all, ("population", "Living animals"), Gauge::default, ["species"], &species),
        ];
        Arc::new(Self { registry: all, phases, bytes, totals: totals.concat(), gauges: gauges.concat() })
    }

    pub fn time(&self, phase: TickPhase, took: Duration) {
        self.phases[phase as usize].observe(took.as_secs_f64());
    }

    pub fn count(&self, traffic: TrafficKind, message: &impl prost::Message) {
        self.bytes[traffic as usize].inc_by(message.encoded_len() as u64);
    }

    pub fn update(&self, metric_values: &MetricValues, operator_changes: usize) {
        let totals = [
            metric_values.ticks,
            metric_values.server_decisions,
            metric_values.remote_decisions,
            metric_values.missed_deadlines,
        ];
        for (counter, total) in self.totals.iter().zip(totals) {
            counter.inner().store(total, Ordering::Relaxed);
        }
        let sizes = [
            metric_values.clients,
            metric_values.unsent_batches,
            metric_values.unanswered_batches,
            metric_values.moving_agents,
            operator_changes,
        ];
        let values =
            sizes.map(|size| size as u64).into_iter().chain(metric_values.populations.iter().copied());
        for (gauge, value) in self.gauges.iter().zip(values) {
            gauge.set(value as i64);
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = encode(&mut text, &self.registry);
        text
    }
}
