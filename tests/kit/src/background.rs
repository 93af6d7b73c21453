//! A runtime of the kit's own, which keeps going whatever the test's runtime is doing.

use std::{
    net::SocketAddr,
    sync::{LazyLock, mpsc},
};

use tokio::{
    net::{TcpListener, TcpStream},
    runtime::{Builder, Runtime},
    task::{AbortHandle, JoinSet},
};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("a runtime"));

/// Runs `work` to its end from code that cannot await, such as `drop`.
pub fn finish(work: impl Future<Output = ()> + Send + 'static) {
    let (done, finished) = mpsc::channel();
    RUNTIME.spawn(async move {
        work.await;
        done.send(())
    });
    let _ = finished.recv();
}

/// A loopback port that hands each connection to a function. Dropping it closes them all.
pub struct Listener {
    pub address: SocketAddr,
    task: AbortHandle,
}

impl Listener {
    pub fn start<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> Self
    where
        F: Future<Output = std::io::Result<()>> + Send + 'static,
    {
        let socket = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port");
        socket.set_nonblocking(true).expect("a non-blocking socket");
        let address = socket.local_addr().expect("a bound socket");
        let task = RUNTIME.spawn(async move {
            let socket = TcpListener::from_std(socket).expect("a listening socket");
            let mut connections = JoinSet::new();
            loop {
                if let Ok((stream, _)) = socket.accept().await {
                    connections.spawn(serve(stream));
                }
                while connections.try_join_next().is_some() {}
            }
        });
        Self { address, task: task.abort_handle() }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}
