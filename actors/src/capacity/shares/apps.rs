//! Sharing a pool among apps.
//!
//! The reserve alone would let an app with many small accounts keep the pool against an app with one large account. So
//! a larger app also leaves each smaller one the capacity to grow, up to an equal share.

use domain::values::ids::AppId;
use foldhash::HashMap;

use super::{Amounts, Pool};

/// What each app holds of a pool.
pub struct AppShares {
    pub(super) pool: Pool,
    pub(super) used: usize,
    pub(super) held: Amounts<AppId>,
    held_back: HashMap<AppId, HeldBack>,
    /// All that was ever taken. It serves as a clock that runs with the pool's turnover.
    taken: u128,
}

/// What is kept for an app that was refused, since its callers come back only after `Retry-After`.
struct HeldBack {
    amount: usize,
    until_taken: u128,
}

impl AppShares {
    pub fn new(pool: Pool) -> Self {
        Self { pool, used: 0, held: Amounts::default(), held_back: HashMap::default(), taken: 0 }
    }

    /// Returns true if a member of `app` who already holds `own` may take `amount` more.
    pub fn allows(&self, app: AppId, own: usize, amount: usize) -> bool {
        let held = self.held.of(&app);
        let for_other_apps = (held / 2).min(self.pool.app_reserve) + self.growth_of_smaller_apps(held, own);
        let available = self.pool.capacity.saturating_sub(self.used + for_other_apps);
        let for_other_accounts = (own / 2).min(self.pool.account_reserve_within(held + available));
        amount + for_other_accounts <= available
    }

    /// A smaller app may grow by half, or to its kept. A kept does not keep out an account that holds nothing.
    fn growth_of_smaller_apps(&self, held: usize, own: usize) -> usize {
        let apps =
            self.held.0.keys().chain(self.held_back.keys().filter(|app| !self.held.0.contains_key(app)));
        let equal_share = self.pool.capacity / apps.clone().count().max(1);
        let growth = |app| {
            let (other, kept) = (self.held.of(app), self.held_back.get(app).filter(|_| own > 0));
            let wanted = kept.map_or(0, |kept| kept.amount).max(other + other / 2);
            if other < held { wanted.min(equal_share).saturating_sub(other) } else { 0 }
        };
        apps.map(growth).sum()
    }

    /// Keeps twice what the app holds for it, until the pool has turned over twice.
    pub fn note_refusal(&mut self, app: AppId) {
        let amount = 2 * self.held.of(&app) + self.pool.app_reserve;
        self.held_back
            .insert(app, HeldBack { amount, until_taken: self.taken + 2 * self.pool.capacity as u128 });
    }

    pub fn add(&mut self, app: AppId, amount: usize) {
        self.used += amount;
        self.held.add(&app, amount);
        self.taken += amount as u128;
        self.held_back.retain(|_, kept| kept.until_taken > self.taken);
    }

    pub fn remove(&mut self, app: AppId, amount: usize) {
        self.used -= amount;
        self.held.remove(&app, amount);
    }
}
