mod simulation;

use domain::{
    ai::AiErrorCode::{AiAuthFailed, AiRateLimited, AiTimeout, AiUnavailable},
    run::Priority::{Bulk, Normal},
};
use proptest::prelude::*;

use self::simulation::{End, Model, Posted, Simulation, interval_for, request};
use super::*;
use crate::testing::seeded;

const ENDLESS: usize = usize::MAX;

fn two_seconds() -> Model {
    Box::new(|_, _| (2.0, None))
}

/// Takes 2 s a call, and allows key 0 a bucket of 500 calls that refills in a minute. A 429 takes 20 ms.
fn rate_limited() -> Model {
    let (mut tokens, mut last) = (500.0, 0.0);
    Box::new(move |key, now| {
        if key != ProviderKeyId(0) {
            return (2.0, None);
        }
        (tokens, last) = (f64::min(500.0, tokens + (now - last) * 500.0 / 60.0), now);
        if tokens < 1.0 {
            return (0.02, Some(AiRateLimited));
        }
        tokens -= 1.0;
        (2.0, None)
    })
}

fn is_quiet(posted: &Posted) -> bool {
    posted.request.workload.account.as_str().len() == 4
}

/// Adds `rate` runs a second from 200 quiet accounts, for `seconds`.
fn add_quiet_runs(simulation: &mut Simulation, rate: usize, seconds: usize, key: u64) {
    for number in 0..rate * seconds {
        let request = AiRequest { key: ProviderKeyId(key), ..request(0, 1000 + number * 7 % 200, Normal) };
        simulation.post_once(number as f64 / rate as f64, request);
    }
}

fn slowest_quiet_run(simulation: &Simulation) -> f64 {
    assert_eq!(simulation.count(|run| is_quiet(run) && run.end != End::Hybrid), 0);
    simulation.posted.iter().filter(|run| is_quiet(run)).map(|run| run.ended - run.at).fold(0.0, f64::max)
}

#[test]
fn quiet_runs_do_not_wait_beside_floods_and_the_floods_keep_most_of_their_rate() {
    let [alone, beside] = [0, 5].map(|quiet_rate| {
        let mut simulation = Simulation::new(256, two_seconds());
        (0..3).for_each(|account| simulation.rescore(0.0, request(0, account, Normal), ENDLESS));
        add_quiet_runs(&mut simulation, quiet_rate, 30, 0);
        simulation.run(35.0);
        assert!(slowest_quiet_run(&simulation) < 4.1);
        simulation.count(|run| !is_quiet(run))
    });
    assert!(alone >= 8 * 220 && beside * 100 >= alone * 85, "{beside} beside quiet runs, and {alone} alone");
}

#[test]
fn bulk_yields_to_normal_runs_of_any_account_and_still_gets_a_share() {
    for bulk_account in [0, 1] {
        let mut simulation = Simulation::new(32, two_seconds());
        simulation.rescore(0.0, request(0, bulk_account, Bulk), ENDLESS);
        simulation.rescore(1.0, request(0, 0, Normal), ENDLESS);
        simulation.run(100.0);
        let done = |bulk| simulation.count(|run| run.at > 10.0 && run.request.workload.is_bulk() == bulk);
        assert!(
            (3 * done(true)..12 * done(true)).contains(&done(false)),
            "{} to {}",
            done(true),
            done(false)
        );
        assert_eq!(simulation.count(|run| run.end != End::Hybrid), 0);
    }
}

#[test]
fn slots_are_shared_among_apps_before_accounts() {
    let mut simulation = Simulation::new(128, two_seconds());
    (0..40).for_each(|account| simulation.rescore(0.0, request(0, account, Normal), ENDLESS));
    simulation.rescore(1.0, request(1, 0, Normal), ENDLESS);
    simulation.run(80.0);
    let done = |app| simulation.count(|run| run.at > 50.0 && run.request.workload.app.0.as_u128() == app);
    assert!(done(1) * 4 >= done(0) * 3 && done(0) * 4 >= done(1) * 3, "{} to {}", done(0), done(1));
}

#[test]
fn a_hung_provider_gives_fallbacks_and_is_used_again_within_a_timeout_of_its_return() {
    for (hangs_from, returns) in [(0.0, 40.0), (10.0, 100.0), (10.0, 130.0)] {
        let hung = move |_, now| {
            if (hangs_from..returns).contains(&now) { (60.0, Some(AiTimeout)) } else { (2.0, None) }
        };
        let mut simulation = Simulation::new(256, Box::new(hung));
        add_quiet_runs(&mut simulation, 30, returns as usize + 70, 0);
        simulation.run(400.0);
        assert!(simulation.count(|run| run.end == End::Refused) < 30, "from {hangs_from} to {returns}");
        assert_eq!(simulation.count(|run| run.at > returns + 60.0 && run.end != End::Hybrid), 0);
    }
}

#[test]
fn a_rescore_loses_few_runs_to_an_outage() {
    for (priority, call, most_lost) in
        [(Normal, 60.0, 5 * 50 + 5), (Bulk, 60.0, 0), (Bulk, 0.01, 384 + 20 + 50)]
    {
        let mut simulation = Simulation::new(256, Box::new(move |_, _| (call, Some(AiUnavailable))));
        simulation.rescore(0.0, request(0, 0, priority), ENDLESS);
        simulation.run(50.0);
        assert!(
            (most_lost / 8..=most_lost).contains(&simulation.posted.len()),
            "{}",
            simulation.posted.len()
        );
    }
}

#[test]
fn one_tenants_bad_key_is_no_outage() {
    let model = |key, _| if key == ProviderKeyId(0) { (0.1, Some(AiAuthFailed)) } else { (2.0, None) };
    let mut simulation = Simulation::new(16, Box::new(model));
    simulation.rescore(0.0, request(0, 0, Normal), ENDLESS);
    simulation.rescore(0.0, AiRequest { key: ProviderKeyId(1), ..request(0, 1, Normal) }, ENDLESS);
    simulation.run(20.0);
    assert!(simulation.count(|run| run.end == End::Fallback(AiAuthFailed)) > 50);
    assert_eq!(simulation.count(|run| run.end == End::Fallback(AiUnavailable)), 0);
}

#[test]
fn an_unknown_rate_limit_degrades_few_runs_and_slows_no_other_key() {
    for accounts in [1, 5, 100] {
        let mut simulation = Simulation::new(256, rate_limited());
        (0..accounts)
            .for_each(|account| simulation.rescore(0.0, request(0, account, Normal), 1000 / accounts));
        add_quiet_runs(&mut simulation, usize::from(accounts == 1), 100, 1);
        simulation.run(260.0);
        assert_eq!(simulation.count(|run| !is_quiet(run)), 1000);
        let degraded = simulation.count(|run| run.end != End::Hybrid);
        assert!(degraded < 150, "{degraded} runs of {accounts} accounts");
        assert!(slowest_quiet_run(&simulation) < 4.1);
    }
}

#[test]
fn a_stated_rate_limit_degrades_none_and_lets_quiet_runs_go_first() {
    let limited = |account| AiRequest { stated_interval: interval_for(500), ..request(0, account, Normal) };
    for accounts in [1, 5, 30, 200] {
        let mut simulation = Simulation::new(256, rate_limited());
        (0..accounts).for_each(|account| {
            simulation.rescore(account as f64 / 100.0, limited(account), 1000 / accounts)
        });
        let quiet_runs = if accounts < 100 { 50 } else { 0 };
        (0..quiet_runs).for_each(|number| simulation.post_once(number as f64 * 2.0, limited(1000 + number)));
        simulation.run(290.0);
        assert_eq!(
            simulation.count(|run| run.end == End::Hybrid),
            1000 / accounts * accounts + quiet_runs,
            "{accounts} accounts"
        );
        let slowest = slowest_quiet_run(&simulation);
        assert!(slowest < 5.25, "{slowest} s beside {accounts} accounts");
    }
}

#[test]
fn a_slow_stated_rate_refuses_the_runs_that_it_could_not_finish() {
    let mut simulation = Simulation::new(256, two_seconds());
    simulation.rescore(0.0, AiRequest { stated_interval: interval_for(2), ..request(0, 0, Normal) }, 10);
    simulation.run(2000.0);
    assert_eq!(simulation.count(|run| run.end == End::Hybrid), 10);
}

#[test]
fn a_wait_that_runs_out_names_what_held_the_run() {
    let (paced, start) =
        (AiRequest { stated_interval: interval_for(1), ..request(0, 0, Normal) }, Instant::now());
    for (slots, first_call, cause) in [
        (1, None, FailureCause::SlotsBusy),
        (2, None, FailureCause::OwnPace),
        (2, Some(AiRateLimited), FailureCause::KeyPaused),
    ] {
        let mut schedule = CallSchedule::new(slots);
        let [first, second] = [(); 2].map(|()| {
            let id = schedule.admit(AiRequest { is_dry_run: true, ..paced.clone() }, start).unwrap();
            schedule.ask_for_turn(id, start);
            id
        });
        assert!(schedule.advance(start) == [first] && schedule.start_call(first, start));
        if first_call.is_some() {
            schedule.end_call(first, CallReport { error: first_call, ..Default::default() }, start);
        }

        schedule.advance(start + paced.timeout);

        assert_eq!(schedule.stage(second), Some(Stage::Ended(cause)));
    }
}

#[test]
fn a_replay_spends_neither_its_keys_rate_nor_its_accounts_outage_quota() {
    let mut simulation = Simulation::new(1, Box::new(|_, _| (0.01, Some(AiUnavailable))));
    (0..4).for_each(|second| simulation.post_once(second.into(), request(0, 0, Normal)));
    simulation.run(4.0);
    let (schedule, now) = (&mut simulation.schedule, Instant::now() + Duration::from_secs(4));
    let paced = AiRequest { stated_interval: interval_for(2), ..request(0, 0, Normal) };
    let replay_often = |schedule: &mut CallSchedule| {
        for _ in 0..50 {
            let id = schedule.admit(paced.clone(), now).unwrap();
            schedule.advance(now);
            schedule.release(id, now);
        }
    };

    replay_often(schedule);
    let new_run = schedule.admit(paced.clone(), now).unwrap();
    schedule.ask_for_turn(new_run, now);
    assert_eq!(schedule.advance(now), [new_run]);

    assert!(schedule.status().is_failing);
    replay_often(schedule);
}

proptest! {
    #![proptest_config(seeded())]

    /// The simulation itself checks the limit on slots and the bound on each run's wait.
    #[test]
    fn every_run_ends_and_then_nothing_is_remembered(
        slots in 1..12_usize,
        posts in prop::collection::vec((0.0..5.0, 0..2_u128, 0..4_usize, any::<bool>(), 0..3_u64), 1..60),
        calls in prop::collection::vec(
            (0.001..3.0, prop::sample::select(vec![None, None, None, Some(AiRateLimited), Some(AiUnavailable)])),
            1..20,
        ),
        calls_per_minute in 0..200_u32,
        rebuild_at in 0.0..10.0,
    ) {
        let mut calls = calls.into_iter().cycle();
        let mut simulation = Simulation::new(slots, Box::new(move |_, _| calls.next().unwrap()));
        for &(at, app, account, bulk, key) in &posts {
            let base = request(app, account, if bulk { Bulk } else { Normal });
            let (timeout, stated_interval) = (Duration::from_secs(6), interval_for(calls_per_minute / 100 * calls_per_minute));
            simulation.post_once(at, AiRequest { key: ProviderKeyId(key), timeout, stated_interval, ..base });
        }
        simulation.run(rebuild_at);
        let before = simulation.schedule.status();
        simulation.schedule.rebuild(|_| true);
        prop_assert_eq!(simulation.schedule.status(), before);
        simulation.run(1000.0);

        let schedule = &simulation.schedule;
        prop_assert_eq!(simulation.posted.len(), posts.len());
        prop_assert_eq!(schedule.status(), ProviderStatus::default());
        prop_assert!(schedule.runs.is_empty() && schedule.paces.is_empty() && schedule.outage_quota.is_empty());
        prop_assert_eq!(schedule.queues.keys().count(), 0);
    }
}
