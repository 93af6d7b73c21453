//! The rule by which a limit is shared, as pure bookkeeping.
//!
//! Whoever takes from a pool must leave free half of what they already hold, up to a reserve. So a lone account gets
//! everything but the reserve, a newcomer always finds something free, and busy accounts level out. The rule is applied
//! to the app, and then to the account within what its app may use. Only current holders, and apps that were
//! refused lately, are remembered.

mod apps;

use std::hash::Hash;

pub use apps::AppShares;
use domain::{
    run::{Priority, RunIdentity},
    values::ids::{AccountId, AppId},
};
use foldhash::HashMap;

/// A smaller pool keeps no reserve, since a single unit would be a third of it or more.
const SMALLEST_WITH_RESERVE: usize = 4;

/// One account's runs of one priority. Bulk runs count apart, so that a rescore leaves its own account's share free.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Workload {
    pub app: AppId,
    pub account: AccountId,
    pub priority: Priority,
}

impl Workload {
    pub fn of(run: &RunIdentity, priority: Priority) -> Self {
        Self { app: run.app_id, account: run.account_id.clone(), priority }
    }

    pub fn is_bulk(&self) -> bool {
        self.priority == Priority::Bulk
    }
}

/// A limit and its reserves.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    capacity: usize,
    /// What a busy app leaves to other apps.
    app_reserve: usize,
    /// What a busy account leaves to the other accounts of its app, on top of that.
    account_reserve: usize,
}

/// What a pool keeps back, as fractions of its capacity.
pub struct Reserve {
    pub one_in: usize,
    /// The part of it that is for other apps.
    pub for_apps_one_in: usize,
}

impl Pool {
    pub fn new(capacity: usize, Reserve { one_in, for_apps_one_in }: Reserve) -> Self {
        let reserve = if capacity < SMALLEST_WITH_RESERVE { 0 } else { capacity.div_ceil(one_in) };
        let app_reserve = reserve.min(capacity / for_apps_one_in);
        Self { capacity, app_reserve, account_reserve: reserve - app_reserve }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The most that one account can hold.
    pub fn largest_share(&self) -> usize {
        self.capacity - self.app_reserve - self.account_reserve
    }

    /// The account reserve shrinks with the part of the pool that the app may use.
    fn account_reserve_within(&self, app_share: usize) -> usize {
        let whole = (self.capacity - self.app_reserve).max(1) as u128;
        let scaled = (self.account_reserve as u128 * app_share as u128).div_ceil(whole);
        self.account_reserve.min(scaled as usize)
    }
}

/// What each app, and each of its accounts, holds of a pool.
pub struct Shares {
    apps: AppShares,
    workloads: Amounts<Workload>,
    bulk: Amounts<AppId>,
}

impl Shares {
    pub fn new(pool: Pool) -> Self {
        Self { apps: AppShares::new(pool), workloads: Amounts::default(), bulk: Amounts::default() }
    }

    pub fn allows(&self, workload: &Workload, amount: usize) -> bool {
        let mut own = self.held_by(workload);
        if workload.is_bulk() {
            // The app's other bulk work counts too, so that many small rescores cannot use up the reserve.
            own = own.midpoint(self.bulk.of(&workload.app));
        }
        self.apps.allows(workload.app, own, amount)
    }

    pub fn add(&mut self, workload: &Workload, amount: usize) {
        self.apps.add(workload.app, amount);
        self.workloads.add(workload, amount);
        if workload.is_bulk() {
            self.bulk.add(&workload.app, amount);
        }
    }

    pub fn remove(&mut self, workload: &Workload, amount: usize) {
        self.apps.remove(workload.app, amount);
        self.workloads.remove(workload, amount);
        if workload.is_bulk() {
            self.bulk.remove(&workload.app, amount);
        }
    }

    pub fn note_refusal(&mut self, app: AppId) {
        self.apps.note_refusal(app);
    }

    pub fn pool(&self) -> Pool {
        self.apps.pool
    }

    pub fn used(&self) -> usize {
        self.apps.used
    }

    pub fn held_by(&self, workload: &Workload) -> usize {
        self.workloads.of(workload)
    }

    pub fn held_by_app(&self, app: AppId) -> usize {
        self.apps.held.of(&app)
    }

    pub fn held_in_bulk(&self, app: AppId) -> usize {
        self.bulk.of(&app)
    }
}

/// An amount for each holder. A holder is forgotten when its amount reaches zero.
struct Amounts<K>(HashMap<K, usize>);

impl<K> Default for Amounts<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Clone + Eq + Hash> Amounts<K> {
    fn of(&self, holder: &K) -> usize {
        self.0.get(holder).copied().unwrap_or(0)
    }

    fn add(&mut self, holder: &K, amount: usize) {
        *self.0.entry(holder.clone()).or_default() += amount;
    }

    fn remove(&mut self, holder: &K, amount: usize) {
        match self.0.get_mut(holder) {
            Some(held) if *held > amount => *held -= amount,
            _ => _ = self.0.remove(holder),
        }
    }
}

#[cfg(test)]
mod tests;
