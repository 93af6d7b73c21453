//! A loopback TCP proxy that cuts, hangs or delays its connections on request.

use std::{
    io,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpStream,
        tcp::{ReadHalf, WriteHalf},
    },
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

use crate::{background::Listener, contains};

/// PostgreSQL's "ready for a query, and in no transaction": whatever came before it is committed.
const COMMITTED: &[u8] = b"Z\0\0\0\x05I";
const CHUNK_BYTES: usize = 64 * 1024;
const CHUNKS_IN_FLIGHT: usize = 64;

type Matcher = Box<dyn Fn(&[u8]) -> bool + Send>;

pub struct Proxy {
    listener: Listener,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    link: watch::Sender<Link>,
    /// Changes whenever the open connections must close.
    cuts: watch::Sender<()>,
    delay: Mutex<Duration>,
    hang_matcher: Mutex<Option<Matcher>>,
    hung_requests: AtomicUsize,
    commit_to_lose: Mutex<Option<Vec<u8>>>,
    lost_commits: AtomicUsize,
    connections: AtomicUsize,
    /// Connections are numbered from 0, and those below this number never forward anything again.
    hung_for_good: AtomicUsize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Link {
    #[default]
    Open,
    Cut,
    Hung,
}

/// What the proxy does with the bytes that it has just read.
enum Action {
    Forward,
    HoldUntilRestored,
    Close,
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

    /// Hangs the open connections for good, as a firewall that has forgotten them does. New ones work.
    pub fn hang_open_connections(&self) {
        self.shared.hung_for_good.store(self.connections(), Ordering::SeqCst);
    }

    /// Hangs only the connections whose client sends bytes that match.
    pub fn hang_when(&self, matches: impl Fn(&[u8]) -> bool + Send + 'static) {
        *self.shared.hang_matcher.lock() = Some(Box::new(matches));
    }

    /// How often [`Self::hang_when`] has matched.
    pub fn hung_requests(&self) -> usize {
        self.shared.hung_requests.load(Ordering::SeqCst)
    }

    /// Adds latency in each direction, so a round trip takes twice `delay` longer.
    pub fn delay(&self, delay: Duration) {
        *self.shared.delay.lock() = delay;
    }

    /// Ends a cut, a hang or a delay. Bytes that are already delayed still arrive late.
    pub fn restore(&self) {
        self.delay(Duration::ZERO);
        *self.shared.hang_matcher.lock() = None;
        self.shared.link.send_replace(Link::Open);
    }

    /// Lets the next PostgreSQL transaction that sends `marker` commit, then closes instead of answering.
    pub fn lose_commit_of(&self, marker: impl AsRef<[u8]>) {
        *self.shared.commit_to_lose.lock() = Some(marker.as_ref().to_vec());
    }

    pub fn lost_commits(&self) -> usize {
        self.shared.lost_commits.load(Ordering::SeqCst)
    }

    /// How many connections it has accepted so far, including those that have closed.
    pub fn connections(&self) -> usize {
        self.shared.connections.load(Ordering::SeqCst)
    }
}

impl Shared {
    async fn serve(self: Arc<Self>, client: TcpStream, target: Arc<[SocketAddr]>) -> io::Result<()> {
        let number = self.connections.fetch_add(1, Ordering::SeqCst);
        let mut cuts = self.cuts.subscribe();
        if *self.link.borrow() == Link::Cut {
            return Ok(());
        }
        tokio::select! {
            ended = self.relay(number, client, &target) => ended,
            _ = cuts.changed() => Ok(()),
        }
    }

    async fn relay(&self, number: usize, mut client: TcpStream, target: &[SocketAddr]) -> io::Result<()> {
        let mut server = TcpStream::connect(target).await?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
        let loses_commit = AtomicBool::new(false);
        let on_request = |bytes: &[u8]| {
            if self.commit_to_lose.lock().take_if(|marker| contains(bytes, marker)).is_some() {
                loses_commit.store(true, Ordering::SeqCst);
            }
            if self.hang_matcher.lock().as_ref().is_some_and(|matches| matches(bytes)) {
                self.hung_requests.fetch_add(1, Ordering::SeqCst);
                return Action::HoldUntilRestored;
            }
            Action::Forward
        };
        let on_response = |bytes: &[u8]| {
            if loses_commit.load(Ordering::SeqCst) && bytes.ends_with(COMMITTED) {
                self.lost_commits.fetch_add(1, Ordering::SeqCst);
                return Action::Close;
            }
            Action::Forward
        };
        tokio::select! {
            ended = self.forward(number, from_client, to_server, on_request) => ended,
            ended = self.forward(number, from_server, to_client, on_response) => ended,
        }
    }

    /// Copies one direction until it closes. It reads on while earlier bytes wait, so that their delays overlap.
    async fn forward(
        &self,
        number: usize,
        mut from: ReadHalf<'_>,
        mut to: WriteHalf<'_>,
        decide: impl Fn(&[u8]) -> Action,
    ) -> io::Result<()> {
        let (queue, mut queued) = mpsc::channel(CHUNKS_IN_FLIGHT);
        let read = async move {
            let mut buffer = vec![0; CHUNK_BYTES];
            while let Ok(length @ 1..) = from.read(&mut buffer).await {
                let due = Instant::now() + *self.delay.lock();
                _ = queue.send((due, buffer[..length].to_vec())).await;
            }
            Ok(())
        };
        let write = async {
            let mut link = self.link.subscribe();
            let is_open =
                |link: &Link| *link == Link::Open && number >= self.hung_for_good.load(Ordering::SeqCst);
            while let Some((due, bytes)) = queued.recv().await {
                match decide(&bytes) {
                    Action::Forward => {}
                    Action::HoldUntilRestored => {
                        _ = link.wait_for(|_| self.hang_matcher.lock().is_none()).await
                    }
                    Action::Close => return Err(io::Error::from(io::ErrorKind::ConnectionAborted)),
                }
                if due > Instant::now() {
                    sleep_until(due).await;
                }
                _ = link.wait_for(is_open).await;
                to.write_all(&bytes).await?;
            }
            // A hung network does not pass on a close either.
            _ = link.wait_for(is_open).await;
            Ok(())
        };
        tokio::try_join!(read, write).map(drop)
    }
}
