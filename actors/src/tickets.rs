//! Which runs this node holds, and whether it has room for another.
//!
//! A run's ticket is taken before its insert and dropped after its last commit. The registry lives outside the actors,
//! so it outlasts their restarts: a live row without a ticket has lost its worker, however that came about.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use config::Limits;
use domain::values::ids::{AccountId, AppId, RunId};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub type Account = (AppId, AccountId);

#[derive(Clone)]
pub struct Tickets(Arc<Registry>);

struct Registry {
    limits: Limits,
    held: Mutex<Held>,
    emptied: Notify,
}

#[derive(Default)]
struct Held {
    runs: HashSet<RunId>,
    bytes: usize,
    ai_places: usize,
    ai_places_by_account: HashMap<Account, usize>,
    closed: bool,
}

pub struct Ticket {
    registry: Arc<Registry>,
    run: RunId,
    bytes: usize,
    ai_place: Option<Account>,
}

impl Tickets {
    pub fn new(limits: Limits) -> Self {
        Self(Arc::new(Registry { limits, held: Mutex::default(), emptied: Notify::new() }))
    }

    /// `ai_place` names the account of a run that needs the provider.
    pub fn take(&self, run: RunId, bytes: usize, ai_place: Option<Account>) -> Option<Ticket> {
        let limits = self.0.limits;
        let mut held = self.0.held.lock();
        if held.closed
            || held.runs.len() >= limits.max_live_runs
            || held.bytes + bytes > limits.max_live_bytes
        {
            return None;
        }
        if let Some(account) = &ai_place {
            // As many may wait as are with the provider, and one account leaves a quarter to the others.
            let places = 2 * limits.ai_concurrency;
            let own = held.ai_places_by_account.get(account).copied().unwrap_or(0);
            if held.ai_places >= places || own >= places * 3 / 4 {
                return None;
            }
            held.ai_places += 1;
            held.ai_places_by_account.insert(account.clone(), own + 1);
        }
        held.runs.insert(run);
        held.bytes += bytes;
        Some(Ticket { registry: self.0.clone(), run, bytes, ai_place })
    }

    pub fn holds(&self, run: RunId) -> bool {
        self.0.held.lock().runs.contains(&run)
    }

    /// The number of live runs, and their bytes.
    pub fn load(&self) -> (usize, usize) {
        let held = self.0.held.lock();
        (held.runs.len(), held.bytes)
    }

    /// From now on there is no room.
    pub fn close(&self) {
        self.0.held.lock().closed = true;
    }

    pub fn is_closed(&self) -> bool {
        self.0.held.lock().closed
    }

    pub async fn all_returned(&self) {
        loop {
            let emptied = self.0.emptied.notified();
            if self.0.held.lock().runs.is_empty() {
                return;
            }
            emptied.await;
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut held = self.registry.held.lock();
        held.runs.remove(&self.run);
        held.bytes -= self.bytes;
        if let Some(account) = self.ai_place.take() {
            held.ai_places -= 1;
            if let Some(own @ 2..) = held.ai_places_by_account.remove(&account) {
                held.ai_places_by_account.insert(account, own - 1);
            }
        }
        if held.runs.is_empty() {
            self.registry.emptied.notify_waiters();
        }
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    const LIMITS: Limits =
        Limits { max_live_runs: 10, max_live_bytes: 100, ai_concurrency: 4, delivery_concurrency: 1 };

    fn take_all(tickets: &Tickets, bytes: usize, account: Option<&str>) -> Vec<Ticket> {
        let place = account.map(|account| (AppId(Uuid::nil()), account.parse().unwrap()));
        std::iter::from_fn(|| tickets.take(RunId(Uuid::new_v4()), bytes, place.clone())).collect()
    }

    #[test]
    fn runs_and_bytes_are_both_limits() {
        let tickets = Tickets::new(LIMITS);
        assert_eq!(take_all(&tickets, 1, None).len(), 10);
        assert_eq!(take_all(&tickets, 25, None).len(), 4);
        assert_eq!(tickets.load(), (0, 0));
    }

    #[test]
    fn a_busy_account_leaves_room_for_others_and_for_rules() {
        let tickets = Tickets::new(LIMITS);
        let held = [Some("bulk"), Some("other"), None].map(|account| take_all(&tickets, 1, account));
        assert_eq!(held.each_ref().map(Vec::len), [6, 2, 2]);

        drop(held);
        assert_eq!(take_all(&tickets, 1, Some("bulk")).len(), 6);
    }
}
