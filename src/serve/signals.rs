//! What each signal asks for.

use std::io;

use tokio::{
    select,
    signal::unix::{Signal, SignalKind, signal},
};
use tracing::info;

pub enum SignalAction {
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
    /// Once this returns, none of these signals kills the process.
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

    pub async fn next(&mut self) -> SignalAction {
        let (signal, action) = select! {
            _ = self.user1.recv() => ("SIGUSR1", SignalAction::Recover),
            _ = self.user2.recv() => ("SIGUSR2", SignalAction::RedeliverDead),
            _ = self.hangup.recv() => ("SIGHUP", SignalAction::Reload),
            _ = self.terminate.recv() => ("SIGTERM", SignalAction::Stop),
            _ = self.interrupt.recv() => ("SIGINT", SignalAction::Stop),
        };
        info!(%signal, "signal received");
        action
    }
}
