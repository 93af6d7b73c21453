use std::time::Duration;

use domain::{
    request::study::{StudyRequest, UploadedLead},
    study::{StudyFailureCode, StudyStatus, StudySummary},
    values::ids::{NodeId, StudyId},
};
use kit::TestDatabase;
use serde_json::json;
use uuid::Uuid;

use super::*;
use crate::{
    Purpose, Store,
    app_key::AppKey,
    apps,
    audit::Author,
    deletion::{Erasure, Scope},
    nodes::Membership,
    schema,
};

const NO_LIMIT: usize = usize::MAX;

struct Fixture {
    store: Store,
    app: AppId,
    node: NodeId,
    database: TestDatabase,
}

fn request(account: &str) -> StudyRequest {
    StudyRequest::parse(json!({"request_id": Uuid::new_v4(), "account_id": account}).to_string().as_bytes())
        .unwrap()
}

fn leads(numbers: impl IntoIterator<Item = usize>, bytes: usize) -> Vec<UploadedLead> {
    let lead = |number| UploadedLead {
        subject_ref: format!("L-{number}").parse().unwrap(),
        has_snapshot: true,
        json: "x".repeat(bytes),
    };
    numbers.into_iter().map(lead).collect()
}

async fn new_app(store: &Store, name: &str) -> AppId {
    let key = AppKey::from_random(rand::random());
    apps::create(store, &Author::Signal, &name.parse().unwrap(), true, key.hash()).await.unwrap().app_id
}

impl Fixture {
    async fn new() -> Self {
        let database = TestDatabase::create().await;
        let store = Store::connect(&database.url().into(), Purpose::Migration).await.unwrap();
        schema::migrate(&store, drop).await.unwrap();
        Self { app: new_app(&store, "first").await, node: NodeId(Uuid::now_v7()), store, database }
    }

    async fn open_in(&self, app: AppId, account: &str, leads: &[UploadedLead]) -> StudyId {
        let Ok(Opened::New(study)) = open(&self.store, app, &request(account), NO_LIMIT).await else {
            panic!()
        };
        add_leads(&self.store, &study.summary, leads, NO_LIMIT).await.unwrap().summary.study_id
    }

    async fn started_in(&self, app: AppId, account: &str, leads: &[UploadedLead]) -> StudyId {
        start(&self.store, app, self.open_in(app, account, leads).await).await.unwrap().summary.study_id
    }

    async fn running(&self, leads: &[UploadedLead]) -> Lease {
        self.started_in(self.app, "42", leads).await;
        claim(&self.store, self.node, &[]).await.unwrap().unwrap()
    }

    async fn summary(&self, study: StudyId) -> Option<StudySummary> {
        find(&self.store, self.app, study).await.unwrap().map(|study| study.summary)
    }

    /// Erases as a caller does who is told to stop after each batch, and returns whether there is more.
    async fn erase(&self, scope: Scope) -> bool {
        let erasure = Erasure { app: self.app, scope, before: None };
        erasure.run(&self.store, &Author::Signal, || false).await.unwrap().more
    }

    async fn rows(&self) -> (u64, u64) {
        (self.database.count("studies").await, self.database.count("study_leads").await)
    }
}

#[tokio::test]
async fn requests_that_race_cannot_pass_an_accounts_limit() {
    let it = Fixture::new().await;
    let open = async || open(&it.store, it.app, &request("42"), 1).await.err();

    let refusals: [_; 4] = tokio::join!(open(), open(), open(), open()).into();

    assert_eq!(refusals.into_iter().flatten().collect::<Vec<_>>(), vec![IntakeError::TooManyStudies; 3]);
    assert_eq!(it.rows().await, (1, 0));
}

#[tokio::test]
async fn a_lead_that_is_replaced_counts_once_against_the_bytes_of_all_the_accounts_studies() {
    let it = Fixture::new().await;
    it.open_in(it.app, "42", &leads(0..4, 100)).await;
    it.open_in(it.app, "another", &leads(0..4, 100)).await;
    let study = it.summary(it.open_in(it.app, "42", &leads(0..4, 100)).await).await.unwrap();
    let add = async |leads: Vec<_>| Ok(add_leads(&it.store, &study, &leads, 1000).await?.summary.lead_count);

    assert_eq!(add(leads([2, 3, 4, 5, 5], 100)).await, Ok(6));
    assert_eq!(add(leads([0], 101)).await, Err(IntakeError::TooManyBytes));
    assert_eq!(add(leads([0, 6], 50)).await, Ok(7));
    assert_eq!(it.database.count("studies WHERE stored_bytes = 600").await, 1);
}

#[tokio::test]
async fn apps_and_then_accounts_take_turns() {
    let it = Fixture::new().await;
    let other_app = new_app(&it.store, "second").await;
    let mut queued = Vec::new();
    for (app, account) in
        [(it.app, "a"), (it.app, "a"), (it.app, "a"), (it.app, "b"), (other_app, "a"), (other_app, "a")]
    {
        queued.push(it.started_in(app, account, &[]).await);
    }

    let mut held = Vec::new();
    while let Some(lease) = claim(&it.store, it.node, &held).await.unwrap() {
        held.push(lease);
    }

    let order: Vec<_> =
        held.iter().map(|lease| queued.iter().position(|&id| id == lease.study).unwrap()).collect();
    assert_eq!(order, [0, 4, 3, 5, 1, 2]);
}

#[tokio::test]
async fn a_study_is_taken_over_only_from_a_node_that_is_gone_and_the_old_lease_then_writes_nothing() {
    let it = Fixture::new().await;
    let peer = Membership::join(&it.store).await.unwrap();
    it.started_in(it.app, "42", &leads(0..3, 10)).await;
    let old = claim(&it.store, peer.node(), &[]).await.unwrap().unwrap();
    assert_eq!(claim(&it.store, it.node, &[]).await, Ok(None));

    peer.leave().await.unwrap();
    let new = claim(&it.store, it.node, &[]).await.unwrap().unwrap();

    assert_eq!(new.job(&it.store).await.unwrap().unwrap().attempt, 2);
    assert_eq!((old.finish(&it.store, Ok("old")).await, it.rows().await), (Ok(false), (1, 3)));
    assert_eq!((new.finish(&it.store, Ok("new")).await, it.rows().await), (Ok(true), (1, 0)));
    assert_eq!(find(&it.store, it.app, new.study).await.unwrap().unwrap().findings.as_deref(), Some("new"));
}

#[tokio::test]
async fn erasing_a_lead_restarts_only_a_study_that_has_it_and_costs_no_attempt() {
    let it = Fixture::new().await;
    let lease = it.running(&leads(0..3, 10)).await;
    it.open_in(it.app, "another", &leads(0..3, 10)).await;
    let erase =
        async |lead: &str| it.erase(Scope::Subject("42".parse().unwrap(), lead.parse().unwrap())).await;

    erase("L-9").await;
    assert_eq!(lease.is_held(&it.store).await, Ok(true));
    erase("L-1").await;

    assert_eq!((lease.finish(&it.store, Ok("{}")).await, it.rows().await), (Ok(false), (2, 5)));
    assert_eq!(it.summary(lease.study).await.unwrap().lead_count, 2);
    let again = claim(&it.store, it.node, &[]).await.unwrap().unwrap();
    assert_eq!(again.job(&it.store).await.unwrap().unwrap().attempt, 1);
}

#[tokio::test]
async fn a_large_study_is_gone_for_its_caller_at_once_and_its_leads_follow_in_batches() {
    let it = Fixture::new().await;
    let lease = it.running(&leads(0..30, 100_000)).await;

    assert_eq!(delete(&it.store, it.app, lease.study, || false).await, Ok(true));

    assert_eq!((it.summary(lease.study).await, lease.is_held(&it.store).await), (None, Ok(false)));
    assert_eq!(it.rows().await, (1, 27));
    assert_eq!(delete(&it.store, it.app, lease.study, || false).await, Ok(false));
    assert_eq!((tidy(&it.store).await, tidy(&it.store).await), (Ok(true), Ok(false)));
    assert_eq!(it.rows().await, (0, 0));
}

#[tokio::test]
async fn erasing_an_account_is_not_done_until_its_last_lead_is_gone() {
    let it = Fixture::new().await;
    it.running(&leads(0..1, 10)).await.finish(&it.store, Ok("{}")).await.unwrap();
    it.open_in(it.app, "42", &leads(0..1_012, 10)).await;
    it.open_in(it.app, "another", &leads(0..3, 10)).await;
    let account = || Scope::Account("42".parse().unwrap());

    assert_eq!((it.erase(account()).await, it.rows().await), (true, (2, 503)));
    assert_eq!((it.erase(account()).await, it.rows().await), (false, (1, 3)));
    assert_eq!((it.erase(Scope::App).await, it.rows().await), (false, (0, 0)));
}

#[tokio::test]
async fn an_erasure_with_a_time_keeps_the_studies_that_were_opened_later() {
    let it = Fixture::new().await;
    let earlier = it.open_in(it.app, "42", &leads(0..1, 10)).await;
    let before = Some(it.store.now());
    let later = it.open_in(it.app, "42", &leads(0..1, 10)).await;

    let erasure = Erasure { app: it.app, scope: Scope::Account("42".parse().unwrap()), before };
    assert_eq!(erasure.run(&it.store, &Author::Signal, || true).await.unwrap().studies, 1);

    assert_eq!((it.summary(earlier).await.is_some(), it.summary(later).await.is_some()), (false, true));
}

#[tokio::test]
async fn a_study_that_is_open_for_a_day_fails_and_only_ended_studies_expire() {
    let it = Fixture::new().await;
    let forgotten = it.open_in(it.app, "42", &leads(0..3, 10)).await;
    let waiting = it.started_in(it.app, "42", &leads(0..2, 10)).await;
    it.database.execute("UPDATE studies SET created_at = '2020-01-01T00:00:00+00:00'").await;
    it.open_in(it.app, "42", &leads(0..1, 10)).await;

    expire(&it.store, Duration::from_hours(1)).await.unwrap();
    let error = it.summary(forgotten).await.unwrap().error;
    assert_eq!((error, it.rows().await), (Some(StudyFailureCode::NeverStarted.into()), (3, 3)));

    expire(&it.store, Duration::ZERO).await.unwrap();
    assert_eq!((it.summary(forgotten).await, it.rows().await), (None, (2, 3)));
    assert_eq!(it.summary(waiting).await.unwrap().status, StudyStatus::Pending);
}

#[tokio::test]
async fn pages_give_each_lead_once() {
    let it = Fixture::new().await;
    let mut pages = LeadPages::of(it.open_in(it.app, "42", &leads(0..120, 10)).await);
    it.open_in(it.app, "42", &leads(120..130, 10)).await;

    let mut sizes = Vec::new();
    for _ in 0..5 {
        sizes.push(pages.next(&it.store).await.unwrap().len());
    }

    assert_eq!(sizes, [50, 50, 20, 0, 0]);
}
