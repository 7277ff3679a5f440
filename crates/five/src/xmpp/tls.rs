//! Which XMPP servers to trust. FIVE's users mostly run servers with self-signed certificates.

use std::{fmt, path::Path, sync::Arc};

use tokio_rustls::{
    TlsConnector,
    rustls::{
        CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
        client::{
            WebPkiServerVerifier,
            danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        },
        crypto::{CryptoProvider, ring, verify_tls12_signature, verify_tls13_signature},
        pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    },
};

use crate::BridgeError;

#[derive(Clone, Debug)]
pub enum Trust {
    /// Anything on loopback, and elsewhere the system's authorities.
    Standard,
    /// These certificates, and those that they signed.
    Only(Vec<CertificateDer<'static>>),
    AnyCertificate,
}

impl Trust {
    pub fn new(certificate: Option<&Path>, insecure: bool) -> Result<Self, BridgeError> {
        let Some(path) = certificate else {
            return Ok(if insecure { Self::AnyCertificate } else { Self::Standard });
        };
        let refuse = |why: &dyn fmt::Display| {
            BridgeError::BadSetting(format!("cannot read the certificate {}: {why}", path.display()))
        };
        let text = ecotone_proto::internal::read_pem(path, "CERTIFICATE").map_err(|why| refuse(&why))?;
        let certificates: Result<_, _> = CertificateDer::pem_slice_iter(text.as_bytes()).collect();
        certificates.map(Self::Only).map_err(|why| refuse(&why))
    }

    /// The trust that applies to a server, given whether it was reached on loopback.
    pub fn at(&self, is_loopback: bool) -> &Self {
        if is_loopback && matches!(self, Self::Standard) { &Self::AnyCertificate } else { self }
    }

    pub fn connector(&self) -> Result<TlsConnector, Error> {
        #[allow(deprecated, reason = "gRPC uses ring too, and the other provider needs a large C build")]
        let provider = Arc::new(ring::default_provider());
        let verifier = Verifier { trust: self.clone(), provider: provider.clone() };
        let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = config.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        Ok(Arc::new(config.with_no_client_auth()).into())
    }
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let mut roots = RootCertStore::empty();
        match &self.trust {
            Trust::AnyCertificate => return Ok(ServerCertVerified::assertion()),
            // Most self-signed certificates claim to be authorities, and the usual check refuses those as a server's
            // own.
            Trust::Only(known) if known.contains(certificate) => return Ok(ServerCertVerified::assertion()),
            Trust::Only(known) => roots.add_parsable_certificates(known.iter().cloned()),
            Trust::Standard => {
                roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs)
            }
        };
        let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), self.provider.clone()).build();
        usual.map_err(|_| CertificateError::UnknownIssuer)?.verify_server_cert(
            certificate,
            chain,
            name,
            ocsp,
            now,
        )
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verify_unless_any_is_trusted(|| {
            verify_tls12_signature(
                message,
                certificate,
                signed,
                &self.provider.signature_verification_algorithms,
            )
        })
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verify_unless_any_is_trusted(|| {
            verify_tls13_signature(
                message,
                certificate,
                signed,
                &self.provider.signature_verification_algorithms,
            )
        })
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

impl Verifier {
    /// Skips `verify` if any certificate is accepted. A signature then proves nothing, and the check would refuse X.509
    /// version 1.
    fn verify_unless_any_is_trusted(
        &self,
        verify: impl FnOnce() -> Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        if matches!(self.trust, Trust::AnyCertificate) {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            verify()
        }
    }
}
