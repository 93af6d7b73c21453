//! The certificates that a URL names, as settings for rustls.

use std::{fs, sync::Arc};

use tokio_rustls::rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
};

use crate::Unsuitable;

type Cause = Box<dyn std::error::Error>;

/// Each certificate or key is the path of a PEM file, or the PEM text itself.
pub struct Trust {
    pub root: String,
    pub checks_host: bool,
    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
}

impl Trust {
    pub(super) fn client_config(&self) -> Result<ClientConfig, Unsuitable> {
        let unreadable =
            |parameter| move |cause: Cause| Unsuitable::UnreadableCertificate(parameter, cause.to_string());
        let provider = Arc::new(aws_lc_rs::default_provider());
        let trusting_only_the_root = || -> Result<_, Cause> {
            let mut roots = RootCertStore::empty();
            certificates(&self.root)?.into_iter().try_for_each(|root| roots.add(root))?;
            let strict =
                WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build()?;
            let builder =
                ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
            Ok(if self.checks_host {
                builder.with_webpki_verifier(strict)
            } else {
                builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyHost(strict)))
            })
        };
        let builder = trusting_only_the_root().map_err(unreadable("sslrootcert"))?;
        let with_identity = || -> Result<_, Cause> {
            match (&self.client_certificate, &self.client_key) {
                (None, None) => Ok(builder.with_no_client_auth()),
                (Some(certificate), Some(key)) => {
                    let key = PrivateKeyDer::from_pem_slice(&pem(key)?)?;
                    Ok(builder.with_client_auth_cert(certificates(certificate)?, key)?)
                }
                _ => Err("each needs the other".into()),
            }
        };
        with_identity().map_err(unreadable("sslcert or sslkey"))
    }
}

fn pem(source: &str) -> Result<Vec<u8>, Cause> {
    Ok(if source.trim_start().starts_with("-----BEGIN") { source.into() } else { fs::read(source)? })
}

fn certificates(source: &str) -> Result<Vec<CertificateDer<'static>>, Cause> {
    Ok(CertificateDer::pem_slice_iter(&pem(source)?).collect::<Result<_, _>>()?)
}

/// The check of `sslmode=verify-ca`: the certificate must be from the root, and may be for any host.
#[derive(Debug)]
struct AnyHost(Arc<WebPkiServerVerifier>);

impl ServerCertVerifier for AnyHost {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        // The host is checked last, so this error means that the chain is sound.
        match self.0.verify_server_cert(certificate, intermediates, host, ocsp, now) {
            Err(Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
            )) => Ok(ServerCertVerified::assertion()),
            verified => verified,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.0.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.0.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_verify_schemes()
    }
}
