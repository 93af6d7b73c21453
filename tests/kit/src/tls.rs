//! HTTPS in front of a mock.

use std::{net::SocketAddr, path::Path, sync::Arc};

use tempfile::NamedTempFile;
use tokio::{io::copy_bidirectional, net::TcpStream};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{ServerConfig, crypto::aws_lc_rs, pki_types::PrivatePkcs8KeyDer},
};

use crate::background::Listener;

/// Serves `target` over TLS, with a certificate that nobody trusts until told to.
pub struct TlsFront {
    listener: Listener,
    certificate: NamedTempFile,
}

impl TlsFront {
    pub fn start(target: SocketAddr) -> Self {
        let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).expect("a certificate");
        let certificate = NamedTempFile::new().expect("a temporary file");
        std::fs::write(&certificate, issued.cert.pem()).expect("a writable file");
        let key = PrivatePkcs8KeyDer::from(issued.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .expect("a provider that speaks TLS")
            .with_no_client_auth()
            .with_single_cert(vec![issued.cert.der().clone()], key.into())
            .expect("a key that fits its certificate");
        let acceptor = TlsAcceptor::from(Arc::new(config));
        let listener = Listener::start(move |client| {
            let handshake = acceptor.accept(client);
            async move {
                let mut client = handshake.await?;
                copy_bidirectional(&mut client, &mut TcpStream::connect(target).await?).await.map(drop)
            }
        });
        Self { listener, certificate }
    }

    /// Returns `https://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("https://{}", self.listener.address)
    }

    /// A PEM file for `SSL_CERT_FILE`.
    pub fn certificate_file(&self) -> &Path {
        self.certificate.path()
    }
}
