//! What the `OTEL_*` variables ask for.
//!
//! Most values that cannot be used give way to the default. Those that say where spans go, and whom to trust with
//! them, turn tracing off instead: the default would send spans and headers where the user did not ask.

use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry_sdk::trace::{BatchConfig, BatchConfigBuilder};
use tonic::codegen::http::{HeaderMap, HeaderName, HeaderValue};
use tonic::transport::Uri;

use crate::environment::{Environment, Variable};
use crate::sampling::Sampling;

const DEFAULT_TIMEOUT_MS: u32 = 10_000;
/// Limited, since the queue's memory is allocated at the start.
const MAX_QUEUE: u32 = 1_000_000;
/// These would change what is sent, and have no effect here.
const UNSUPPORTED: [&str; 9] = [
    "OTEL_CONFIG_FILE",
    "OTEL_EXPERIMENTAL_CONFIG_FILE",
    "OTEL_ATTRIBUTE_COUNT_LIMIT",
    "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT",
    "OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT",
    "OTEL_EXPORTER_OTLP_CLIENT_KEY",
    "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE",
    "OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY",
    "OTEL_EXPORTER_OTLP_TRACES_CLIENT_CERTIFICATE",
];

pub struct Settings {
    pub protocol: Protocol,
    pub endpoint: Uri,
    /// The variable to blame if the endpoint cannot be used.
    pub endpoint_variable: String,
    /// A PEM file of authorities to trust instead of the system's.
    pub certificate: Option<Variable>,
    pub headers: HeaderMap,
    pub timeout: Duration,
    pub batches: BatchConfig,
    pub sampling: Sampling,
    /// The resource's attributes. Of two with the same key, the later wins.
    pub resource: Vec<KeyValue>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Http,
    Grpc,
}

impl Settings {
    /// Gives `None` if tracing is off, and an error if it is asked for but has nowhere to go.
    pub fn read(environment: &Environment) -> Result<Option<Self>, String> {
        if !asks_for_traces(environment) {
            return Ok(None);
        }
        let protocol = protocol(environment);
        let (endpoint, endpoint_variable) = endpoint(environment, protocol)?;
        warn_of_unsupported(environment);
        Ok(Some(Self {
            protocol,
            endpoint,
            endpoint_variable,
            certificate: environment.otlp("CERTIFICATE").next(),
            headers: headers(environment),
            timeout: timeout(environment),
            batches: batches(environment),
            sampling: sampling(environment),
            resource: resource(environment),
        }))
    }
}

fn asks_for_traces(environment: &Environment) -> bool {
    let exporters = environment.get("OTEL_TRACES_EXPORTER");
    let has_endpoint = environment.otlp("ENDPOINT").next().is_some();
    if (exporters.is_none() && !has_endpoint) || environment.is_true(environment.get("OTEL_SDK_DISABLED")) {
        return false;
    }
    let Some(exporters) = exporters else { return true };
    let has = |wanted: &str| exporters.items().any(|item| item.eq_ignore_ascii_case(wanted));
    let is_on = has("otlp") && !has("none");
    for item in exporters.items().filter(|item| !["otlp", "none"].contains(&&*item.to_lowercase())) {
        let outcome = if is_on { "it is ignored" } else { "no traces are sent" };
        environment.warn(format!("{}: `{item}` is not otlp or none, so {outcome}", exporters.name));
    }
    is_on
}

fn protocol(environment: &Environment) -> Protocol {
    for variable in environment.otlp("PROTOCOL") {
        match &*variable.value.to_lowercase() {
            "http/protobuf" => return Protocol::Http,
            "grpc" => return Protocol::Grpc,
            // A collector takes both at one URL.
            "http/json" => {
                environment
                    .warn(format!("{}: http/json is not supported, so http/protobuf is used", variable.name));
                return Protocol::Http;
            }
            _ => environment.ignore(&variable, "http/protobuf or grpc"),
        }
    }
    Protocol::Http
}

/// An error does not quote the URL, which may hold a key.
fn endpoint(environment: &Environment, protocol: Protocol) -> Result<(Uri, String), String> {
    let port = if protocol == Protocol::Grpc { 4317 } else { 4318 };
    let Variable { name, value } = environment.otlp("ENDPOINT").next().unwrap_or_else(|| Variable {
        name: "OTEL_EXPORTER_OTLP_ENDPOINT".to_owned(),
        value: format!("http://localhost:{port}"),
    });
    let url = match protocol {
        Protocol::Http if !name.contains("TRACES") => format!("{}/v1/traces", value.trim_end_matches('/')),
        Protocol::Grpc if !value.contains("://") => {
            let insecure = environment.is_true(environment.otlp("INSECURE").next());
            format!("{}://{value}", if insecure { "http" } else { "https" })
        }
        _ => value,
    };
    if url.split('/').nth(2).is_some_and(|authority| authority.contains('@')) {
        return Err(format!(
            "{name}: a user and password belong in OTEL_EXPORTER_OTLP_HEADERS, not in the URL"
        ));
    }
    match url.parse().ok().filter(is_web_address) {
        Some(endpoint) => Ok((endpoint, name)),
        None => Err(format!("{name}: it is not a URL such as http://localhost:{port}")),
    }
}

fn is_web_address(url: &Uri) -> bool {
    let (Some("http" | "https"), Some(authority)) = (url.scheme_str(), url.authority()) else { return false };
    let port_is_valid = authority.port().is_some() || authority.as_str() == authority.host();
    !authority.host().is_empty() && port_is_valid
}

fn warn_of_unsupported(environment: &Environment) {
    for variable in UNSUPPORTED.into_iter().filter_map(|name| environment.get(name)) {
        environment.warn(format!("{}: it is not supported, so it is ignored", variable.name));
    }
    if let Some(variable) = environment.otlp("COMPRESSION").next().filter(|variable| !variable.is("none")) {
        environment.ignore(&variable, "supported");
    }
    if let Some(variable) = environment.get("OTEL_PROPAGATORS")
        && !variable.items().any(|item| item.eq_ignore_ascii_case("tracecontext"))
    {
        environment.ignore(&variable, "tracecontext");
    }
}

/// The headers for all signals may be another collector's secrets, so they are never mixed with those for traces.
fn headers(environment: &Environment) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let Some(variable) = environment.otlp("HEADERS").next() else { return headers };
    for (index, pair) in variable.pairs().enumerate() {
        match pair
            .and_then(|(key, value)| HeaderName::try_from(key).ok().zip(HeaderValue::try_from(value).ok()))
        {
            Some((key, mut value)) => {
                value.set_sensitive(true);
                headers.insert(key, value);
            }
            None => environment.warn(format!(
                "{}: item {} is not a header written as KEY=VALUE, so it is ignored",
                variable.name,
                index + 1
            )),
        }
    }
    headers
}

/// The exporter's timeout or the batch processor's, whichever is shorter. Zero is no limit.
fn timeout(environment: &Environment) -> Duration {
    let read = |variable: Variable| {
        let milliseconds = environment.whole(&variable, 0..=u32::MAX)?;
        Some(if milliseconds == 0 { u32::MAX } else { milliseconds })
    };
    let exporter = environment.otlp("TIMEOUT").find_map(read).unwrap_or(DEFAULT_TIMEOUT_MS);
    let processor = environment.get("OTEL_BSP_EXPORT_TIMEOUT").and_then(read).unwrap_or(u32::MAX);
    Duration::from_millis(exporter.min(processor).into())
}

/// Sets every value, since the SDK would otherwise read the variables itself, and accept a queue of any size.
fn batches(environment: &Environment) -> BatchConfig {
    let read = |name, range| environment.whole(&environment.get(name)?, range);
    let delay = read("OTEL_BSP_SCHEDULE_DELAY", 0..=u32::MAX).unwrap_or(5000);
    let queue = read("OTEL_BSP_MAX_QUEUE_SIZE", 1..=MAX_QUEUE).unwrap_or(2048);
    let batch = read("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 1..=u32::MAX).unwrap_or(512);
    BatchConfigBuilder::default()
        // With no delay at all, its thread would spin.
        .with_scheduled_delay(Duration::from_millis(delay.max(1).into()))
        .with_max_queue_size(queue as usize)
        .with_max_export_batch_size(batch.min(queue) as usize)
        .build()
}

/// A child always follows its parent, so a `parentbased_` sampler is the same as the plain one.
fn sampling(environment: &Environment) -> Sampling {
    let Some(sampler) = environment.get("OTEL_TRACES_SAMPLER") else { return Sampling::Paced(None.into()) };
    match sampler.value.to_lowercase().trim_start_matches("parentbased_") {
        "always_on" => Sampling::Share(1.0),
        "always_off" => Sampling::Share(0.0),
        "traceidratio" => Sampling::Share(ratio(environment).unwrap_or(1.0)),
        _ => {
            environment
                .ignore(&sampler, "always_on, always_off or traceidratio, with or without parentbased_");
            Sampling::Paced(None.into())
        }
    }
}

fn ratio(environment: &Environment) -> Option<f64> {
    let variable = environment.get("OTEL_TRACES_SAMPLER_ARG")?;
    let ratio = variable.value.parse().ok().filter(|ratio| (0.0..=1.0).contains(ratio));
    if ratio.is_none() {
        environment.ignore(&variable, "a number from 0 to 1");
    }
    ratio
}

fn resource(environment: &Environment) -> Vec<KeyValue> {
    let mut attributes = Vec::new();
    if let Some(variable) = environment.get("OTEL_RESOURCE_ATTRIBUTES") {
        match variable.pairs().collect::<Option<Vec<_>>>() {
            Some(pairs) => attributes.extend(pairs.into_iter().map(|(key, value)| KeyValue::new(key, value))),
            None => environment.ignore(&variable, "a list such as KEY=VALUE,KEY=VALUE"),
        }
    }
    attributes
        .extend(environment.get("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name.value)));
    attributes
}
