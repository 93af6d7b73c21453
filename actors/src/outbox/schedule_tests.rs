use std::collections::HashMap;

use domain::run::Priority::{Bulk, Normal};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn key(account: usize, priority: Priority) -> QueueKey {
    QueueKey { account: account.to_string(), priority }
}

/// A schedule with a database behind it, and a receiver that answers in the order in which it was called.
struct Simulation {
    schedule: DeliverySchedule<QueueKey>,
    stored: HashMap<QueueKey, usize>,
    in_flight: VecDeque<QueueKey>,
    started: Vec<QueueKey>,
    now: Instant,
}

impl Simulation {
    fn new(concurrency: usize) -> Self {
        let (stored, in_flight, started) = Default::default();
        Self { schedule: DeliverySchedule::new(concurrency), stored, in_flight, started, now: Instant::now() }
    }

    fn store(&mut self, key: QueueKey, events: usize) {
        self.schedule.add_stored(&key, None);
        *self.stored.entry(key).or_default() += events;
    }

    fn start_all(&mut self) {
        while let Some(action) = self.schedule.next(100, self.now) {
            match action {
                DeliveryAction::Send(key) => {
                    self.in_flight.push_back(key.clone());
                    self.started.push(key);
                }
                DeliveryAction::Claim(requests) => requests.iter().for_each(|request| self.claim(request)),
            }
        }
        assert!(self.in_flight.len() <= self.schedule.concurrency);
    }

    fn claim(&mut self, ClaimRequest { queue, count, .. }: &ClaimRequest) {
        let found = self.stored[queue].min(*count);
        self.stored.insert(queue.clone(), self.stored[queue] - found);
        (0..found).for_each(|_| self.schedule.add_ready(queue, queue.clone(), self.now));
        if found == *count {
            self.schedule.add_stored(queue, None);
        }
        self.schedule.claimed(queue);
    }

    fn answer_one(&mut self) -> bool {
        let answered = self.in_flight.pop_front().inspect(|key| self.schedule.sent(key));
        self.start_all();
        answered.is_some()
    }

    fn finish(&mut self) {
        self.start_all();
        while self.answer_one() {}
    }
}

#[test]
fn a_lone_account_takes_all_but_the_reserve_and_a_quiet_one_is_sent_at_once() {
    let mut simulation = Simulation::new(32);
    simulation.store(key(0, Normal), 350);
    simulation.start_all();
    assert_eq!(simulation.in_flight.len(), 30);

    simulation.store(key(1, Normal), 1);
    simulation.start_all();
    assert_eq!(simulation.in_flight.back(), Some(&key(1, Normal)));
}

#[test]
fn bulk_events_yield_to_normal_ones_and_are_not_starved() {
    let mut simulation = Simulation::new(1);
    simulation.store(key(0, Bulk), 100);
    simulation.store(key(0, Normal), 70);
    simulation.finish();

    let bulk: Vec<_> = (0..80).filter(|&turn| simulation.started[turn].priority == Bulk).collect();
    assert_eq!(bulk, (7..80).step_by(8).collect::<Vec<_>>());
}

#[test]
fn a_queue_that_waits_too_long_takes_no_new_lease_and_gives_back_what_it_holds() {
    let (mut schedule, start) = (DeliverySchedule::new(1), Instant::now());
    schedule.add_ready(&key(0, Normal), "early", start);
    schedule.add_ready(&key(0, Normal), "behind it", start + MAX_WAIT);
    schedule.add_ready(&key(1, Normal), "another's", start + MAX_WAIT);

    let keeping_up = [0, 1].map(|account| schedule.is_keeping_up(&key(account, Normal), start + MAX_WAIT));

    assert_eq!(keeping_up, [false, true]);
    assert_eq!(schedule.take_overdue(MAX_WAIT, start + MAX_WAIT), ["early", "behind it"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_event_is_sent_once_and_nothing_is_remembered(
        concurrency in 1..40_usize,
        arrivals in prop::collection::vec((0..6_usize, any::<bool>(), 1..40_usize, 0..20), 1..12),
    ) {
        let mut simulation = Simulation::new(concurrency);
        for &(account, is_bulk, events, answers) in &arrivals {
            simulation.store(key(account, if is_bulk { Bulk } else { Normal }), events);
            (0..answers).for_each(|_| _ = simulation.answer_one());
        }
        simulation.finish();

        prop_assert_eq!(simulation.started.len(), arrivals.iter().map(|arrival| arrival.2).sum::<usize>());
        prop_assert!(simulation.schedule.queues.is_empty());
    }

    #[test]
    fn a_late_account_waits_for_at_most_one_event_of_each_other(
        concurrency in 1..40_usize, busy_accounts in 1..8_usize, answers in 0..50,
    ) {
        let mut simulation = Simulation::new(concurrency);
        (0..busy_accounts).for_each(|account| simulation.store(key(account, Normal), 100));
        (0..answers).for_each(|_| _ = simulation.answer_one());
        let arrived_at = simulation.started.len();

        simulation.store(key(99, Normal), 1);
        simulation.finish();

        let waited = simulation.started[arrived_at..].iter().position(|sent| *sent == key(99, Normal));
        prop_assert!(waited.is_some_and(|waited| waited <= busy_accounts), "{waited:?}");
    }
}
