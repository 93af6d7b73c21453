use std::collections::VecDeque;

use domain::run::Priority::{Bulk, Normal};
use proptest::prelude::*;

use super::*;
use crate::testing::{seeded, workload};

fn take(shares: &mut Shares, workload: &Workload, amount: usize) -> bool {
    shares.allows(workload, amount).then(|| shares.add(workload, amount)).is_some()
}

/// The workloads take one unit each in turn, until none may. Returns what they took, oldest first.
fn fill(shares: &mut Shares, workloads: &[Workload]) -> VecDeque<Workload> {
    let mut taken = VecDeque::new();
    while workloads.iter().any(|workload| shares.allows(workload, 1)) {
        taken.extend(workloads.iter().filter(|workload| take(shares, workload, 1)).cloned());
    }
    taken
}

/// `first` fill the pool. Then units come back oldest first, and `first` get to ask before `late` does each time.
fn compete(pool: Pool, first: &[Workload], late: &Workload) -> Shares {
    let mut shares = Shares::new(pool);
    let mut taken = fill(&mut shares, first);
    for _ in 0..4 * pool.capacity {
        shares.remove(&taken.pop_front().unwrap(), 1);
        taken.extend(fill(&mut shares, first));
        taken.extend(fill(&mut shares, std::slice::from_ref(late)));
    }
    shares
}

fn accounts(count: usize, priority: Priority) -> Vec<Workload> {
    (0..count).map(|account| workload(0, account, priority)).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_limit_holds_and_nobody_is_remembered_afterwards(
        capacity in 1..400_usize,
        steps in prop::collection::vec((0..3_u128, 0..5_usize, any::<bool>(), 1..40_usize, 0..4_usize), 0..200),
    ) {
        let (mut shares, mut taken) = (Shares::new(Pool::new(capacity, Reserve { one_in: 8, for_apps_one_in: 16 })), VecDeque::new());
        for (app, account, bulk, amount, action) in steps {
            let workload = workload(app, account, if bulk { Bulk } else { Normal });
            if action > 0 && take(&mut shares, &workload, amount) {
                taken.push_back((workload, amount));
            } else if let Some((workload, amount)) = taken.pop_front() {
                shares.remove(&workload, amount);
            }
            prop_assert_eq!(shares.used(), taken.iter().map(|(_, amount)| amount).sum::<usize>());
            prop_assert!(shares.used() <= capacity);
        }
        taken.iter().for_each(|(workload, amount)| shares.remove(workload, *amount));
        prop_assert!(shares.workloads.0.is_empty() && shares.bulk.0.is_empty() && shares.apps.held.0.is_empty());
    }

    #[test]
    fn a_lone_account_gets_all_but_the_reserve(capacity in 1..2000_usize, bulk: bool) {
        let pool = Pool::new(capacity, Reserve { one_in: 8, for_apps_one_in: 32 });
        let taken = fill(&mut Shares::new(pool), &accounts(1, if bulk { Bulk } else { Normal }));
        prop_assert_eq!(taken.len(), pool.largest_share());
        prop_assert!(taken.len() >= capacity * 7 / 8);
    }

    #[test]
    fn busy_accounts_leave_some_for_a_quiet_one(capacity in 32..1000_usize, busy in 1..8_usize) {
        let mut shares = Shares::new(Pool::new(capacity, Reserve { one_in: 8, for_apps_one_in: 32 }));
        fill(&mut shares, &accounts(busy, Normal));
        prop_assert!(shares.allows(&workload(0, busy, Normal), 1));
    }

    #[test]
    fn any_number_of_rescores_leave_some_for_normal_runs(capacity in 32..1000_usize, busy in 1..300_usize) {
        let mut shares = Shares::new(Pool::new(capacity, Reserve { one_in: 8, for_apps_one_in: 32 }));
        fill(&mut shares, &accounts(busy, Bulk));
        prop_assert!(shares.allows(&workload(0, 0, Normal), 1));
    }

    #[test]
    fn any_number_of_accounts_leave_some_for_another_app(capacity in 32..1000_usize, busy in 1..1200_usize) {
        let mut shares = Shares::new(Pool::new(capacity, Reserve { one_in: 8, for_apps_one_in: 32 }));
        fill(&mut shares, &accounts(busy, Normal));
        prop_assert!(shares.allows(&workload(1, 0, Normal), 1));
    }

    #[test]
    fn a_late_account_catches_up(capacity in 64..200_usize, busy in 1..4_usize) {
        let late = workload(0, busy, Normal);
        let shares = compete(Pool::new(capacity, Reserve { one_in: 4, for_apps_one_in: 64 }), &accounts(busy, Normal), &late);
        prop_assert!(shares.held_by(&late) + 3 >= shares.used() / (busy + 1), "{}", shares.held_by(&late));
    }

    #[test]
    fn an_app_of_one_account_gets_near_half_beside_an_app_of_many(capacity in 128..200_usize, busy in 10..30_usize) {
        let late = workload(1, 0, Normal);
        let shares = compete(Pool::new(capacity, Reserve { one_in: 4, for_apps_one_in: 64 }), &accounts(busy, Normal), &late);
        prop_assert!(shares.held_by(&late) >= capacity / 3, "{}", shares.held_by(&late));
    }
}
