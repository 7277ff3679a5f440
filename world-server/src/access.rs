//! Authentication and TLS: who may call the server, and from where.

use std::{net::SocketAddr, path::Path, sync::Arc};

use ecotone_contract::WorldInfo;
use tonic::{
    Status,
    metadata::MetadataMap,
    transport::{Identity, ServerTlsConfig},
};

use crate::{
    ServerError,
    tokens::{Role, Token, TokenSet},
};

/// What protects a server. The default has neither tokens nor TLS, and so may listen only on loopback.
#[derive(Clone, Debug, Default)]
pub struct Access {
    tokens: Option<Arc<TokenSet>>,
    pub(crate) tls: Option<ServerTlsConfig>,
    insecure: bool,
}

impl Access {
    /// Lets in only those who show a token of this file. The species that it names must be `world`'s.
    pub fn tokens(self, path: &Path, world: &WorldInfo) -> Result<Self, ServerError> {
        Ok(Self { tokens: Some(Arc::new(TokenSet::read(path, world)?)), ..self })
    }

    /// Speaks only TLS, with the certificate chain and the private key in these PEM files.
    pub fn tls(self, certificate: &Path, key: &Path) -> Result<Self, ServerError> {
        let read = |path: &Path, label| {
            ecotone_proto::internal::read_pem(path, label)
                .map_err(|error| ServerError::Access(format!("cannot read {}: {error}", path.display())))
        };
        let identity = Identity::from_pem(read(certificate, "CERTIFICATE")?, read(key, "PRIVATE KEY")?);
        let tls = ServerTlsConfig::new().identity(identity).timeout(std::time::Duration::from_secs(10));
        tonic::transport::Server::builder().tls_config(tls.clone()).map_err(|error| {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            let certificate = certificate.display();
            let key = key.display();
            ServerError::Access(format!(
                "{key} is not an unencrypted key for the certificate {certificate} ({cause})"
            ))
        })?;
        Ok(Self { tls: Some(tls), ..self })
    }

    /// Lets a server with no tokens listen anywhere.
    pub fn insecure(self) -> Self {
        Self { insecure: true, ..self }
    }

    /// Refuses an address that other machines could reach, unless there are tokens or `--insecure`.
    pub(crate) fn check_address(&self, address: SocketAddr) -> Result<(), ServerError> {
        if self.tokens.is_some() || self.insecure || address.ip().to_canonical().is_loopback() {
            return Ok(());
        }
        Err(ServerError::Access(format!(
            "other machines could reach {address}, and nothing would keep them out: give --tokens FILE (`ecotone \
             token` makes one), or --insecure if you trust the network"
        )))
    }

    /// Whether tokens would cross the network unencrypted.
    pub(crate) fn exposes_tokens(&self, address: SocketAddr) -> bool {
        self.tokens.is_some() && self.tls.is_none() && !address.ip().to_canonical().is_loopback()
    }

    /// Checks the caller's token, and returns it if the server has tokens. The token must have the `role` that the call
    /// needs, or be an operator's.
    pub(crate) fn admit(
        &self,
        metadata: &MetadataMap,
        role: Option<Role>,
    ) -> Result<Option<Arc<Token>>, Status> {
        let Some(tokens) = &self.tokens else { return Ok(None) };
        let header =
            metadata.get("authorization").and_then(|value| value.to_str().ok()?.trim().split_once(' '));
        let (_, secret) =
            header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or_else(|| {
                Status::unauthenticated(
                    "this world needs a token, and none was given (--token, or ECOTONE_TOKEN)",
                )
            })?;
        let token = tokens.find(secret.trim().as_bytes());
        let token = token.ok_or_else(|| Status::unauthenticated("it is not one of this world's tokens"))?;
        match role.filter(|&role| role != token.role && token.role != Role::Operator) {
            Some(role) => Err(Status::permission_denied(format!(
                "this needs the role `{role}`, and the token has the role `{}`",
                token.role
            ))),
            None => Ok(Some(token.clone())),
        }
    }
}
