//! TLS to a PostgreSQL server whose CA the URL names.
//!
//! The driver adds `sslrootcert` to the system's CAs, and has no way to leave those out, so any public CA could stand
//! in for the named one. Such a URL's TLS is therefore done here. The driver connects without TLS to a socket that
//! only this process may use, and each of its connections is relayed to the server.

mod trust;

use std::{
    io,
    path::{Path, PathBuf},
    process,
    sync::Arc,
    thread,
    time::Duration,
};

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy, sink, split},
    net::{TcpStream, UnixListener, UnixStream},
    runtime, select,
    time::{sleep, timeout},
};
use tokio_rustls::{TlsConnector, client::TlsStream, rustls::pki_types::ServerName};
use uuid::Uuid;

pub use self::trust::Trust;
use super::Unsuitable;

/// The SQLSTATE with which the tunnel tells the driver that the server's TLS will not do. Its class is "connection
/// exception".
pub const TLS_REFUSED: &str = "08T01";
const CANNOT_CONNECT: &str = "08001";
/// PostgreSQL's SSLRequest message, which a server that offers TLS answers with `S`.
const SSL_REQUEST: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// An accept fails when the process has no file left, and the pause keeps that from becoming a busy loop.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(50);

pub struct Tunnel {
    /// Where the server listens. With `hostaddr` this is not the host that its certificate names.
    pub address: (String, u16),
    pub host: String,
    pub trust: Trust,
}

impl Tunnel {
    /// Starts relaying for the life of the process, and returns `options` with the tunnel in the server's place.
    ///
    /// The tunnel has a thread of its own, so that no busy thread holds up another's queries.
    pub fn open(self, options: PgConnectOptions) -> Result<PgConnectOptions, Unsuitable> {
        let connector = TlsConnector::from(Arc::new(self.trust.client_config()?));
        // The leading zero makes this an abstract socket, which needs no writable folder.
        let folder = PathBuf::from(format!("\0leadscore-{}", Uuid::new_v4()));
        let socket = folder.join(format!(".s.PGSQL.{}", options.get_port()));
        self.spawn(&socket, connector).map_err(Unsuitable::NoTunnel)?;
        Ok(options.socket(folder).ssl_mode(PgSslMode::Disable))
    }

    fn spawn(self, socket: &Path, connector: TlsConnector) -> io::Result<()> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            UnixListener::bind(socket)
        };
        let listener = match listener {
            Ok(listener) => listener,
            Err(error) => {
                // Dropping a runtime inside another one would panic.
                runtime.shutdown_background();
                return Err(error);
            }
        };
        let relay = move || runtime.block_on(Arc::new(self).accept_all(listener, connector));
        thread::Builder::new().name("database-tls".into()).spawn(relay).map(drop)
    }

    async fn accept_all(self: Arc<Self>, listener: UnixListener, connector: TlsConnector) {
        loop {
            match listener.accept().await {
                Ok((driver, _)) if is_this_process(&driver) => {
                    tokio::spawn(self.clone().relay(driver, connector.clone()));
                }
                Ok(_) => {}
                Err(_) => sleep(ACCEPT_BACKOFF).await,
            }
        }
    }

    async fn relay(self: Arc<Self>, mut driver: UnixStream, connector: TlsConnector) -> io::Result<u64> {
        let (mut from_driver, mut to_driver) = driver.split();
        match timeout(CONNECT_TIMEOUT, self.connect(&connector)).await? {
            Ok(server) => {
                let (mut from_server, mut to_server) = split(server);
                // Either side's end closes both, so a server that hangs keeps no socket that the driver has given up.
                select! {
                    copied = copy(&mut from_driver, &mut to_server) => copied,
                    copied = copy(&mut from_server, &mut to_driver) => copied,
                }
            }
            Err(error) => {
                to_driver.write_all(&error_response(&error)).await?;
                // The driver writes before it reads, so closing first would hide the reason from it.
                copy(&mut from_driver, &mut sink()).await
            }
        }
    }

    async fn connect(&self, connector: &TlsConnector) -> io::Result<TlsStream<TcpStream>> {
        let name = ServerName::try_from(self.host.clone()).map_err(io::Error::other)?;
        let mut server = TcpStream::connect(&self.address).await?;
        server.set_nodelay(true)?;
        server.write_all(&SSL_REQUEST).await?;
        if server.read_u8().await? != b'S' {
            return Err(io::Error::other(Unsuitable::DRIVER_SAYS_NO_TLS));
        }
        connector.connect(name, server).await
    }
}

/// Another process must not get to use the client certificate.
fn is_this_process(peer: &UnixStream) -> bool {
    peer.peer_cred().is_ok_and(|peer| peer.pid() == Some(process::id().cast_signed()))
}

/// Words a failure as PostgreSQL's ErrorResponse message, which the driver passes on.
fn error_response(error: &io::Error) -> Vec<u8> {
    let (code, message) = match Unsuitable::of_tls(error) {
        Some(unsuitable) => (TLS_REFUSED, unsuitable.to_string()),
        None => (CANNOT_CONNECT, error.to_string()),
    };
    let fields = format!("SFATAL\0C{code}\0M{message}\0\0");
    [&b"E"[..], &(fields.len() as u32 + 4).to_be_bytes(), fields.as_bytes()].concat()
}
