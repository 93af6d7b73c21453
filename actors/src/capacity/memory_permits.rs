//! The memory that requests may take while they are authenticated, read and queued, and while their replies are sent.
//!
//! A request's account is unknown until its body is parsed. So this memory is shared among apps and then among an app's
//! requests, which lets a small request pass its own app's large uploads.

use std::sync::Arc;

use domain::values::ids::AppId;
use parking_lot::Mutex;
use uuid::Uuid;

use super::shares::{AppShares, Pool, Reserve};
use crate::{Limit, Overload};

const BUDGET: usize = 128 << 20;
/// What a request costs before its body is read.
const REQUEST_OVERHEAD: usize = 8 << 10;
/// Against the rest of its app, a request counts as this many of its size, since a flood consists of many. So requests
/// of 1 MiB leave 8 MiB to smaller ones.
const FLOOD_FACTOR: usize = 16;
/// Requests whose key is not yet checked share the memory as if they were one app.
const UNAUTHENTICATED: AppId = AppId(Uuid::nil());

#[derive(Clone)]
pub struct MemoryPermits(Arc<Mutex<AppShares>>);

impl Default for MemoryPermits {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(AppShares::new(Pool::new(
            BUDGET,
            Reserve { one_in: 4, for_apps_one_in: 8 },
        )))))
    }
}

impl MemoryPermits {
    /// A permit for a request without its body. `app` is `None` while the request waits to be authenticated.
    pub fn take(&self, app: Option<AppId>) -> Result<MemoryPermit, Overload> {
        let mut permit =
            MemoryPermit { permits: self.clone(), app: app.unwrap_or(UNAUTHENTICATED), bytes: 0 };
        permit.grow(REQUEST_OVERHEAD).map(|()| permit)
    }
}

/// One request's memory. It travels in the message, so it bounds the queue even after the client has hung up.
pub struct MemoryPermit {
    permits: MemoryPermits,
    app: AppId,
    bytes: usize,
}

impl MemoryPermit {
    /// Counts bytes that are going to wait, such as a body or a reply.
    pub fn grow(&mut self, bytes: usize) -> Result<(), Overload> {
        self.add(bytes, FLOOD_FACTOR * (self.bytes + bytes))
    }

    /// Counts what a body has become once parsed. This may take the room that waiting bodies have to leave, or a flood of
    /// them would have each refused just after the work of parsing it.
    pub fn add_parsed(&mut self, bytes: usize) -> Result<(), Overload> {
        self.add(bytes, self.bytes + bytes)
    }

    fn add(&mut self, bytes: usize, counts_as: usize) -> Result<(), Overload> {
        let mut shares = self.permits.0.lock();
        if !shares.allows(self.app, counts_as, bytes) {
            return Err(Limit::RequestMemory.into());
        }
        shares.add(self.app, bytes);
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for MemoryPermit {
    fn drop(&mut self) {
        self.permits.0.lock().remove(self.app, self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_uploads_leave_memory_for_other_apps_and_for_small_requests() {
        let permits = MemoryPermits::default();
        let [busy, other] = [1, 2].map(|app| Some(AppId(Uuid::from_u128(app))));
        let upload = |app, chunks| {
            let mut permit = permits.take(app).ok()?;
            (0..chunks).try_for_each(|_| permit.grow(16 << 10)).ok().map(|()| permit)
        };

        let stalled: Vec<_> = std::iter::from_fn(|| upload(busy, 64)).collect();

        assert!((100..128).contains(&stalled.len()), "{}", stalled.len());
        assert!(upload(other, 256).is_some() && upload(busy, 2).is_some() && permits.take(None).is_ok());
        let small: Vec<_> = std::iter::from_fn(|| upload(busy, 3)).collect();
        assert!(small.len() > 100, "{}", small.len());
        drop(stalled);
        assert!(upload(busy, 64).is_some());
    }

    #[test]
    fn bodies_that_fill_the_memory_can_still_be_parsed() {
        let (permits, app) = (MemoryPermits::default(), Some(AppId(Uuid::max())));
        let body = || permits.take(app).and_then(|mut permit| permit.grow(1 << 20).map(|()| permit)).ok();
        let mut bodies: Vec<_> = std::iter::from_fn(body).collect();

        assert!(bodies[0].add_parsed(3 << 20).is_ok());
    }
}
