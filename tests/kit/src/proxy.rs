//! A loopback TCP proxy that breaks on request.

use std::{
    io,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    sync::watch,
};

use crate::{background::Listener, contains};

/// PostgreSQL's "ready for a query, and in no transaction": whatever came before it is committed.
const COMMITTED: &[u8] = b"Z\0\0\0\x05I";
const CHUNK: usize = 64 * 1024;

pub struct Proxy {
    listener: Listener,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    link: watch::Sender<Link>,
    /// Changes whenever the open connections are to end.
    cuts: watch::Sender<()>,
    doomed_commit: Mutex<Option<String>>,
    lost_commits: AtomicUsize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Link {
    #[default]
    Open,
    Cut,
    Hung,
}

impl Proxy {
    /// Forwards to the first of `target` that answers.
    pub fn start(target: impl Into<Arc<[SocketAddr]>>) -> Self {
        let (target, shared) = (target.into(), Arc::<Shared>::default());
        let state = shared.clone();
        let listener = Listener::start(move |client| state.clone().serve(client, target.clone()));
        Self { listener, shared }
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    /// Closes every connection, and each new one at once.
    pub fn cut(&self) {
        self.shared.link.send_replace(Link::Cut);
        self.shared.cuts.send_replace(());
    }

    /// Keeps connections open and accepts new ones, but holds back every byte.
    pub fn hang(&self) {
        self.shared.link.send_replace(Link::Hung);
    }

    pub fn restore(&self) {
        self.shared.link.send_replace(Link::Open);
    }

    /// Lets the next PostgreSQL transaction that sends `marker` commit, then closes instead of answering.
    pub fn lose_commit_of(&self, marker: &str) {
        *self.shared.doomed_commit.lock() = Some(marker.to_owned());
    }

    pub fn lost_commits(&self) -> usize {
        self.shared.lost_commits.load(Ordering::SeqCst)
    }
}

impl Shared {
    async fn serve(self: Arc<Self>, client: TcpStream, target: Arc<[SocketAddr]>) -> io::Result<()> {
        let mut cuts = self.cuts.subscribe();
        if *self.link.borrow() == Link::Cut {
            return Ok(());
        }
        tokio::select! {
            ended = self.relay(client, &target) => ended,
            _ = cuts.changed() => Ok(()),
        }
    }

    async fn relay(&self, mut client: TcpStream, target: &[SocketAddr]) -> io::Result<()> {
        let mut server = TcpStream::connect(target).await?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let mut link = self.link.subscribe();
        let (mut question, mut answer) = (vec![0; CHUNK], vec![0; CHUNK]);
        let mut doomed = false;
        loop {
            let (bytes, destination) = tokio::select! {
                read = client.read(&mut question) => {
                    let bytes = &question[..read?];
                    doomed |= self.doomed_commit.lock().take_if(|marker| contains(bytes, marker)).is_some();
                    (bytes, &mut server)
                }
                read = server.read(&mut answer) => {
                    let bytes = &answer[..read?];
                    if doomed && bytes.ends_with(COMMITTED) {
                        self.lost_commits.fetch_add(1, Ordering::SeqCst);
                        return Ok(());
                    }
                    (bytes, &mut client)
                }
            };
            let _ = link.wait_for(|link| *link == Link::Open).await;
            if bytes.is_empty() {
                return Ok(());
            }
            destination.write_all(bytes).await?;
        }
    }
}
