//! Sends batches of spans over OTLP, on threads that the simulation does not share.

use std::error::Error;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use ecotone_proto::internal::{read_pem, root_cause};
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
use tonic::codegen::http::HeaderMap;
use tonic::metadata::MetadataMap;
use tonic::transport::ClientTlsConfig;

use crate::delivery::DeliveryLog;
use crate::environment::Variable;
use crate::settings::{Protocol, Settings};

type Otlp = opentelemetry_otlp::SpanExporter;
type Failure = Box<dyn Error + Send + Sync>;

/// The OTLP exporter, with the runtime that it needs and the SDK's batching thread lacks.
#[derive(Debug)]
pub struct Exporter {
    otlp: Otlp,
    runtime: Runtime,
    timeout: Duration,
    network_error: LastError,
    delivery: Arc<DeliveryLog>,
}

/// An HTTP client that keeps the cause of a failed request, which the OTLP exporter reduces to "network error". It also
/// overwrites the headers, since the exporter percent-decodes only some values.
#[derive(Debug)]
struct ErrorKeepingClient {
    client: Box<dyn HttpClient>,
    headers: HeaderMap,
    network_error: LastError,
}

#[derive(Clone, Debug, Default)]
struct LastError(Arc<Mutex<Option<String>>>);

impl Exporter {
    pub fn new(settings: &Settings, delivery: Arc<DeliveryLog>) -> Result<Self, String> {
        let blame = |error: &dyn Error| format!("{}: {}", settings.endpoint_variable, root_cause(error));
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
    let client = Box::new(HyperClient::new(connector.build(), client_timeout(settings), None));
    let builder = Otlp::builder().with_http().with_protocol(opentelemetry_otlp::Protocol::HttpBinary);
    let builder = builder.with_http_client(ErrorKeepingClient {
        client,
        headers: settings.headers.clone(),
        network_error,
    });
    Ok(builder.with_endpoint(settings.endpoint.to_string()).with_timeout(client_timeout(settings)).build()?)
}

fn over_grpc(settings: &Settings, roots: Option<RootCertStore>) -> Result<Otlp, Failure> {
    let headers = settings.headers.clone();
    let mut builder = Otlp::builder().with_tonic().with_interceptor(move |mut request: tonic::Request<()>| {
        let mut all = std::mem::take(request.metadata_mut()).into_headers();
        all.extend(headers.clone());
        *request.metadata_mut() = MetadataMap::from_headers(all);
        Ok(request)
    });
    if is_https(settings) {
        builder = builder.with_tls_config(match roots {
            Some(roots) => ClientTlsConfig::new().trust_anchors(roots.roots),
            None => ClientTlsConfig::new().with_native_roots(),
        });
    }
    Ok(builder.with_endpoint(settings.endpoint.to_string()).with_timeout(client_timeout(settings)).build()?)
}

fn is_https(settings: &Settings) -> bool {
    settings.endpoint.scheme_str() == Some("https")
}

/// The time limit for the HTTP and gRPC clients. It is longer than the exporter's, so that every timeout gets the same
/// message.
fn client_timeout(settings: &Settings) -> Duration {
    settings.timeout * 2
}

fn read_roots(file: &Variable) -> Result<RootCertStore, String> {
    let refuse = |why: &dyn Display| format!("{}: cannot read `{}`: {why}", file.name, file.value);
    let pem = read_pem(file.value.as_ref(), "CERTIFICATE").map_err(|error| refuse(&error))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
    if roots.is_empty() { Err(refuse(&"it is not a PEM file of certificates")) } else { Ok(roots) }
}

#[async_trait::async_trait]
impl HttpClient for ErrorKeepingClient {
    async fn send_bytes(&self, mut request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        request.headers_mut().extend(self.headers.clone());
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
