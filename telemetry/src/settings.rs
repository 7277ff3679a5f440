//! Reads the `OTEL_*` variables, and refuses values that the SDK would silently ignore.
//!
//! The SDK itself reads the headers, the resource attributes and `OTEL_BSP_*`.

use std::time::Duration;

use tonic::transport::Uri;

use crate::TelemetryError;
use crate::sampling::Sampling;

const DEFAULT_TIMEOUT_MS: u32 = 10_000;

pub struct Settings {
    pub protocol: Protocol,
    pub endpoint: Uri,
    /// The variable to blame if the endpoint cannot be used.
    pub endpoint_variable: String,
    /// A PEM file of authorities to trust instead of the system's.
    pub certificate: Option<Variable>,
    pub timeout: Duration,
    pub sampling: Sampling,
    pub service_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Http,
    Grpc,
}

/// A variable that is set, and not empty.
pub struct Variable {
    pub name: String,
    pub value: String,
}

struct Environment<'a>(&'a dyn Fn(&str) -> Option<String>);

impl Settings {
    /// Gives `None` if tracing is off.
    pub fn read(lookup: &dyn Fn(&str) -> Option<String>) -> Result<Option<Self>, TelemetryError> {
        let environment = Environment(lookup);
        if !environment.asks_for_traces()? {
            return Ok(None);
        }
        for name in ["OTEL_BSP_SCHEDULE_DELAY", "OTEL_BSP_MAX_QUEUE_SIZE", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE"] {
            environment.get(name).map(|variable| variable.count()).transpose()?;
        }
        let protocol = environment.protocol()?;
        let (endpoint, endpoint_variable) = environment.endpoint(protocol)?;
        let timeout_ms =
            environment.otlp("TIMEOUT").map_or(Ok(DEFAULT_TIMEOUT_MS), |timeout| timeout.count())?;
        Ok(Some(Self {
            protocol,
            endpoint,
            endpoint_variable,
            certificate: environment.otlp("CERTIFICATE"),
            timeout: Duration::from_millis(timeout_ms.into()),
            sampling: environment.sampling()?,
            service_name: environment.get("OTEL_SERVICE_NAME").map(|name| name.value),
        }))
    }
}

impl Environment<'_> {
    fn asks_for_traces(&self) -> Result<bool, TelemetryError> {
        if self.get("OTEL_SDK_DISABLED").is_some_and(|disabled| disabled.is("true")) {
            return Ok(false);
        }
        match self.get("OTEL_TRACES_EXPORTER") {
            None => Ok(self.otlp("ENDPOINT").is_some()),
            Some(exporter) if exporter.is("otlp") => Ok(true),
            Some(exporter) if exporter.is("none") => Ok(false),
            Some(exporter) => Err(exporter.is_not("otlp or none")),
        }
    }

    fn protocol(&self) -> Result<Protocol, TelemetryError> {
        match self.otlp("PROTOCOL") {
            None => Ok(Protocol::Http),
            Some(protocol) if protocol.is("http/protobuf") => Ok(Protocol::Http),
            Some(protocol) if protocol.is("grpc") => Ok(Protocol::Grpc),
            Some(protocol) => Err(protocol.is_not("http/protobuf or grpc")),
        }
    }

    fn endpoint(&self, protocol: Protocol) -> Result<(Uri, String), TelemetryError> {
        let port = if protocol == Protocol::Grpc { 4317 } else { 4318 };
        let given = self.otlp("ENDPOINT").unwrap_or_else(|| Variable {
            name: "OTEL_EXPORTER_OTLP_ENDPOINT".to_owned(),
            value: format!("http://localhost:{port}"),
        });
        let url = match protocol {
            Protocol::Http if !given.name.contains("TRACES") => {
                format!("{}/v1/traces", given.value.trim_end_matches('/'))
            }
            Protocol::Grpc if !given.value.contains("://") => {
                let insecure = self.otlp("INSECURE").is_some_and(|insecure| insecure.is("true"));
                format!("{}://{}", if insecure { "http" } else { "https" }, given.value)
            }
            _ => given.value.clone(),
        };
        if url.split('/').nth(2).is_some_and(|authority| authority.contains('@')) {
            let cause = "a user and password in the URL are not sent: use OTEL_EXPORTER_OTLP_HEADERS";
            return Err(TelemetryError::new(&given.name, cause));
        }
        match url.parse().ok().filter(is_web_address) {
            Some(endpoint) => Ok((endpoint, given.name)),
            None => Err(given.is_not(&format!("a URL such as http://localhost:{port}"))),
        }
    }

    /// A child always follows its parent, so a `parentbased_` sampler is the same as the plain one.
    fn sampling(&self) -> Result<Sampling, TelemetryError> {
        let Some(sampler) = self.get("OTEL_TRACES_SAMPLER") else { return Ok(Sampling::Paced(None.into())) };
        let share = match sampler.value.to_lowercase().trim_start_matches("parentbased_") {
            "always_on" => 1.0,
            "always_off" => 0.0,
            "traceidratio" => self.get("OTEL_TRACES_SAMPLER_ARG").map_or(Ok(1.0), |ratio| ratio.share())?,
            _ => {
                return Err(
                    sampler.is_not("always_on, always_off or traceidratio, with or without parentbased_")
                );
            }
        };
        Ok(Sampling::Share(share))
    }

    /// An exporter's setting: the one for traces, or else the one for all signals.
    fn otlp(&self, setting: &str) -> Option<Variable> {
        self.get(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
            .or_else(|| self.get(&format!("OTEL_EXPORTER_OTLP_{setting}")))
    }

    fn get(&self, name: &str) -> Option<Variable> {
        let value = self.0(name)?.trim().to_owned();
        (!value.is_empty()).then(|| Variable { name: name.to_owned(), value })
    }
}

impl Variable {
    fn is(&self, word: &str) -> bool {
        self.value.eq_ignore_ascii_case(word)
    }

    fn count(&self) -> Result<u32, TelemetryError> {
        self.value
            .parse()
            .ok()
            .filter(|&count| count > 0)
            .ok_or_else(|| self.is_not("a whole number above 0"))
    }

    fn share(&self) -> Result<f64, TelemetryError> {
        let share = self.value.parse().ok().filter(|share| (0.0..=1.0).contains(share));
        share.ok_or_else(|| self.is_not("a number from 0 to 1"))
    }

    pub fn is_not(&self, expected: &str) -> TelemetryError {
        TelemetryError::new(&self.name, format!("`{}` is not {expected}", self.value))
    }
}

fn is_web_address(url: &Uri) -> bool {
    let (Some("http" | "https"), Some(authority)) = (url.scheme_str(), url.authority()) else { return false };
    let port_is_valid = authority.port().is_some() || authority.as_str() == authority.host();
    !authority.host().is_empty() && port_is_valid
}
