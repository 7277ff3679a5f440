//! Sends batches of spans over OTLP, on threads that the simulation does not share.

use std::error::Error;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ecotone_proto::{read_pem, root_cause};
use hyper_rustls::{ConfigBuilderExt, HttpsConnectorBuilder};
use opentelemetry_http::hyper::HyperClient;
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{WithExportConfig, WithHttpConfig, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::trace::{SpanData, SpanExporter};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::runtime::{Builder, Runtime};
use tonic::transport::ClientTlsConfig;

use crate::TelemetryError;
use crate::delivery::Delivery;
use crate::settings::{Protocol, Settings, Variable};

type Otlp = opentelemetry_otlp::SpanExporter;
type Failure = Box<dyn Error + Send + Sync>;

/// The OTLP exporter, with the runtime that it needs and the SDK's batching thread lacks.
#[derive(Debug)]
pub struct Exporter {
    otlp: Otlp,
    runtime: Runtime,
    timeout: Duration,
    network_error: LastError,
    delivery: Arc<Delivery>,
}

/// Keeps the cause of a failed request, which the OTLP exporter reduces to "network error".
#[derive(Debug)]
struct WatchedClient {
    client: Box<dyn HttpClient>,
    network_error: LastError,
}

#[derive(Clone, Debug, Default)]
struct LastError(Arc<Mutex<Option<String>>>);

impl Exporter {
    pub fn new(settings: &Settings, delivery: Arc<Delivery>) -> Result<Self, TelemetryError> {
        let blame = |error: &dyn Error| TelemetryError::new(&settings.endpoint_variable, root_cause(error));
        let roots = settings.certificate.as_ref().map(read_roots).transpose()?;
        let runtime =
            Builder::new_multi_thread().worker_threads(1).thread_name("traces").enable_all().build();
        let runtime = runtime.map_err(|error| blame(&error))?;
        let network_error = LastError::default();
        let built = {
            let _inside = runtime.enter();
            match settings.protocol {
                Protocol::Http => over_http(settings, roots, network_error.clone()),
                Protocol::Grpc => over_grpc(settings, roots),
            }
        };
        match built {
            Ok(otlp) => Ok(Self { otlp, runtime, timeout: settings.timeout, network_error, delivery }),
            Err(error) => {
                // A plain drop panics if the caller is inside a runtime.
                runtime.shutdown_background();
                Err(blame(&*error))
            }
        }
    }
}

impl SpanExporter for Exporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let spans = batch.len();
        let sent = self
            .runtime
            .block_on(async { tokio::time::timeout(self.timeout, self.otlp.export(batch)).await });
        let cause = match (sent, self.network_error.replace(None)) {
            (Ok(Ok(())), _) => {
                self.delivery.export_succeeded(spans);
                return Ok(());
            }
            (_, Some(cause)) | (Ok(Err(OTelSdkError::InternalFailure(cause))), None) => cause,
            (Ok(Err(error)), None) => error.to_string(),
            (Err(_), None) => format!("no answer in {:?}", self.timeout),
        };
        self.delivery.export_failed(&cause);
        Err(OTelSdkError::InternalFailure(cause))
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}

fn over_http(
    settings: &Settings,
    roots: Option<RootCertStore>,
    network_error: LastError,
) -> Result<Otlp, Failure> {
    #[allow(deprecated, reason = "tonic uses ring too, and the alternative needs cmake")]
    let tls = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()?;
    let tls = match roots {
        None if is_https(settings) => tls.with_native_roots()?,
        roots => tls.with_root_certificates(roots.unwrap_or_else(RootCertStore::empty)),
    };
    let connector = HttpsConnectorBuilder::new()
        .with_tls_config(tls.with_no_client_auth())
        .https_or_http()
        .enable_http1();
    let client = Box::new(HyperClient::new(connector.build(), backstop(settings), None));
    let builder = Otlp::builder().with_http().with_protocol(opentelemetry_otlp::Protocol::HttpBinary);
    let builder = builder.with_http_client(WatchedClient { client, network_error });
    Ok(builder.with_endpoint(settings.endpoint.to_string()).with_timeout(backstop(settings)).build()?)
}

fn over_grpc(settings: &Settings, roots: Option<RootCertStore>) -> Result<Otlp, Failure> {
    let mut builder = Otlp::builder().with_tonic();
    if is_https(settings) {
        builder = builder.with_tls_config(match roots {
            Some(roots) => ClientTlsConfig::new().trust_anchors(roots.roots),
            None => ClientTlsConfig::new().with_native_roots(),
        });
    }
    Ok(builder.with_endpoint(settings.endpoint.to_string()).with_timeout(backstop(settings)).build()?)
}

fn is_https(settings: &Settings) -> bool {
    settings.endpoint.scheme_str() == Some("https")
}

/// The clients' own time limit. It is longer than ours, so that a timeout always reads the same.
fn backstop(settings: &Settings) -> Duration {
    settings.timeout * 2
}

fn read_roots(file: &Variable) -> Result<RootCertStore, TelemetryError> {
    let pem = read_pem(file.value.as_ref(), "CERTIFICATE")
        .map_err(|error| TelemetryError::new(&file.name, format!("cannot read `{}`: {error}", file.value)))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
    if roots.is_empty() { Err(file.is_not("a PEM file of certificates")) } else { Ok(roots) }
}

#[async_trait::async_trait]
impl HttpClient for WatchedClient {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let response = self.client.send_bytes(request).await;
        self.network_error.replace(response.as_ref().err().map(|error| root_cause(&**error)));
        response
    }
}

impl LastError {
    fn replace(&self, cause: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), cause)
    }
}
