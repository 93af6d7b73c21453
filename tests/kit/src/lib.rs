//! Internal to leadscore: mocks and builders for its tests.
//!
//! The kit depends on no other crate of the workspace, so it cannot share a mistake with the code it tests.
//! Everything here panics on failure, and cleans up when dropped.
//!
//! ```ignore
//! let app = leadscore().ai().start().await;
//! let run_id = app.client().submit(&Request::ai()).await;
//! assert_eq!(app.client().finished(&run_id).await["result"]["scoring_mode"], "hybrid");
//! assert!(app.receiver().delivery_for(&run_id).await.is_signed_with(kit::SIGNING_SECRET));
//! ```

mod background;
mod daemon;
mod database;
mod memory;
mod mock;
mod postgres;
mod proxy;
mod request;
mod timing;
mod tls;
mod wait;

pub use daemon::{App, Builder, Client, Installation, Node, Output, Reply, TestApp};
pub use database::{Session, TestDatabase};
pub use memory::fresh_secret;
pub use mock::{Answer, Call, MockAi, MockReceiver, MockServer, SIGNING_SECRET};
pub use postgres::PostgresServer;
pub use proxy::Proxy;
pub use request::Request;
pub use rustix::process::Signal;
pub use timing::within;
pub use tls::TlsFront;
pub use wait::{WAIT_TIMEOUT, eventually};

/// Returns true if `needle` occurs in `bytes`.
pub fn contains(bytes: impl AsRef<[u8]>, needle: impl AsRef<[u8]>) -> bool {
    memchr::memmem::find(bytes.as_ref(), needle.as_ref()).is_some()
}

/// A fresh UUID, as text.
pub fn uuid() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Says why the current test does nothing here. Unlike `eprintln!`, it shows in a passing run.
pub fn skip(reason: &str) {
    let line = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).expect("standard error");
}

/// Returns from a test that needs PostgreSQL, where the suite runs on SQLite.
#[macro_export]
macro_rules! require_postgres {
    () => {
        if !$crate::TestDatabase::postgres_is_configured() {
            return $crate::skip("LEADSCORE_TEST_DATABASE_URL names no PostgreSQL server");
        }
    };
}

/// Returns from a test that uses [`Builder::own_postgres`], where the suite runs on SQLite or cannot start a server.
#[macro_export]
macro_rules! require_own_postgres {
    () => {
        $crate::require_postgres!();
        if !$crate::PostgresServer::is_installed() {
            return $crate::skip(
                "initdb was not found, so the test cannot start a PostgreSQL server of its own",
            );
        }
    };
}

#[cfg(test)]
mod tests;
