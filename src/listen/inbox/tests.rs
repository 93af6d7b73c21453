use chrono::DateTime;
use domain::{
    run::{FailureCode, Outcome, RunIdentity},
    values::endpoint::{Endpoint, Environment::Production},
    webhook::{Mapping, ReviewPolicy, SigningSecret, TerminalEventOptions, event_body},
};
use uuid::Uuid;

use super::{Acknowledgement::*, Protocol::*, *};

const SECRET: &str = "the-secret-that-both-sides-share";

fn inbox() -> Inbox {
    Inbox::new(vec![Key::new(SECRET).unwrap().with_id("k1")])
}

fn run(number: u128, created_at: i64) -> RunIdentity {
    RunIdentity {
        run_id: RunId(Uuid::from_u128(number)),
        app_id: AppId(Uuid::nil()),
        account_id: "42".parse().unwrap(),
        request_id: RequestId(Uuid::from_u128(number)),
        subject_ref: "L-1".parse().unwrap(),
        scoring_config_version: "1".parse().unwrap(),
        created_at: DateTime::from_timestamp_micros(created_at).unwrap().into(),
    }
}

fn send(inbox: &mut Inbox, protocol: Protocol, run: &RunIdentity) -> Result<Acknowledgement, ReceiveError> {
    let options = TerminalEventOptions { key_id: "k1".parse().unwrap(), review: ReviewPolicy::default() };
    let mapping = Mapping {
        url: Endpoint::parse("https://example.com/hook", Production).unwrap(),
        secret: SigningSecret::new(SECRET.into(), Production).unwrap(),
        terminal_event: (protocol == TerminalEvent).then_some(options),
    };
    let (id, now) = (EventId(run.run_id.0), run.created_at);
    let body = event_body(mapping.format(), id, run, &Outcome::Failed(FailureCode::WorkerInterrupted), now);
    let headers = HashMap::<_, _>::from_iter(mapping.signed_headers(id, body.as_bytes(), now.utc()));
    let header = |name: &str| headers.get(name).map(String::as_str);
    inbox.receive(protocol, header, body.as_bytes(), now.utc().into()).outcome
}

#[test]
fn terminal_events_are_ordered_by_the_creation_of_their_runs() {
    let inbox = &mut inbox();
    let (first, older, twin, newer) = (run(1, 10), run(2, 9), run(3, 10), run(4, 11));
    let answers = [&first, &first, &older, &twin, &newer].map(|run| send(inbox, TerminalEvent, run));
    assert_eq!(answers, [Accepted, Duplicate, Stale, OrderingConflict, Accepted].map(Ok));
    let replays = [&first, &older, &twin].map(|run| send(inbox, TerminalEvent, run));
    assert_eq!(replays, [Duplicate, Stale, OrderingConflict].map(Ok));
}

#[test]
fn each_tenant_subject_and_config_version_has_its_own_order() {
    let inbox = &mut inbox();
    for run in [
        run(1, 10),
        RunIdentity { account_id: "43".parse().unwrap(), ..run(2, 1) },
        RunIdentity { subject_ref: "L-2".parse().unwrap(), ..run(3, 1) },
        RunIdentity { scoring_config_version: "2".parse().unwrap(), ..run(4, 1) },
    ] {
        assert_eq!(send(inbox, TerminalEvent, &run), Ok(Accepted));
    }
}

#[test]
fn a_notification_may_repeat_but_not_contradict() {
    let inbox = &mut inbox();
    let another_body = run(1, 11);
    let another_run = RunIdentity { request_id: run(1, 10).request_id, ..run(2, 10) };
    let answers =
        [run(1, 10), another_body, another_run, run(1, 10)].map(|run| send(inbox, Notification, &run));
    assert_eq!(
        answers,
        [Ok(Accepted), Err(ReceiveError::Conflict), Err(ReceiveError::Conflict), Ok(Duplicate)]
    );
}

#[test]
fn only_listed_apps_and_tenants_are_accepted() {
    let inbox = &mut inbox().allowing(vec![AppId(Uuid::nil())], vec!["42".parse().unwrap()]);
    for protocol in [Notification, TerminalEvent] {
        assert_eq!(send(inbox, protocol, &run(1, 1)), Ok(Accepted));
        let unlisted = RunIdentity { account_id: "42 ".parse().unwrap(), ..run(2, 2) };
        assert_eq!(send(inbox, protocol, &unlisted), Err(ReceiveError::NotAllowed));
    }
    let unlisted = RunIdentity { app_id: AppId(Uuid::max()), ..run(3, 3) };
    assert_eq!(send(inbox, Notification, &unlisted), Err(ReceiveError::NotAllowed));
}

#[test]
fn the_largest_event_is_within_the_receivers_limit() {
    let longest = "\u{1}".repeat(domain::values::ids::MAX_ID_CHARS);
    let run = RunIdentity {
        account_id: longest.parse().unwrap(),
        subject_ref: longest.parse().unwrap(),
        scoring_config_version: longest.parse().unwrap(),
        ..run(1, 1)
    };
    assert_eq!(send(&mut inbox(), TerminalEvent, &run), Ok(Accepted));
}
