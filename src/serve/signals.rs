//! What each signal asks for.

use std::io;

use tokio::{
    select,
    signal::unix::{Signal, SignalKind, signal},
};
use tracing::info;

pub enum Order {
    Recover,
    RedeliverDead,
    Reload,
    Stop,
}

pub struct Signals {
    user1: Signal,
    user2: Signal,
    hangup: Signal,
    terminate: Signal,
    interrupt: Signal,
}

impl Signals {
    /// From here on, none of them kills the process.
    pub fn listen() -> io::Result<Self> {
        // Past a limit on file size, a write should fail as it does on a full disk.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        Ok(Self {
            user1: signal(SignalKind::user_defined1())?,
            user2: signal(SignalKind::user_defined2())?,
            hangup: signal(SignalKind::hangup())?,
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
        })
    }

    pub async fn next(&mut self) -> Order {
        let (signal, order) = select! {
            _ = self.user1.recv() => ("SIGUSR1", Order::Recover),
            _ = self.user2.recv() => ("SIGUSR2", Order::RedeliverDead),
            _ = self.hangup.recv() => ("SIGHUP", Order::Reload),
            _ = self.terminate.recv() => ("SIGTERM", Order::Stop),
            _ = self.interrupt.recv() => ("SIGINT", Order::Stop),
        };
        info!(%signal, "signal received");
        order
    }
}
