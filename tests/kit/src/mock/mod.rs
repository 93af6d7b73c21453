//! HTTP servers that stand in for a provider and a receiver.

mod ai;
mod exchange;
mod receiver;
mod server;

pub use ai::MockAi;
pub use exchange::{Answer, Call};
pub use receiver::{MockReceiver, SIGNING_SECRET};
pub use server::MockServer;
