//! The child is a shell script here, so that each test decides how it behaves. The black-box tests run the real one.

use std::path::{Path, PathBuf};

use actix::Addr;
use domain::{
    request::study::{StudyRequest, UploadedLead},
    study::{StudyFailureCode, StudyStatus},
    values::ids::StudyId,
};
use entities::{
    deletion::{Erasure, ExpiryPolicy, Scope},
    studies::{Opened, StoredStudy},
};
use kit::{Request, eventually};
use serde_json::json;
use uuid::Uuid;

use super::*;
use crate::{
    RuleCache, Turns,
    retention::Retention,
    testing::{AUTHOR, Fixture},
};

/// Writes the first word of each record as its findings.
const LIST_RECORDS: &str = r#"while read -r record && read -r json; do
    record=${record#*\"}; printf '%s ' "${record%%\"*}"; [ "$record" = 'end"' ] && exit
done"#;

struct Rig {
    fixture: Fixture,
    folder: tempfile::TempDir,
}

impl Rig {
    async fn new(settings: &[(&str, &str)]) -> Self {
        Self { fixture: Fixture::with(settings).await, folder: tempfile::tempdir().unwrap() }
    }

    fn studies(&self, script: &str) -> Addr<Studies> {
        let Fixture { store, settings, metrics, node, .. } = &self.fixture;
        let policy = ExpiryPolicy::new(settings.retention, &settings.retry_schedule);
        let retention = Retention::new(store.clone(), policy, RuleCache::default(), metrics.clone());
        let program = StudyProgram {
            path: "/bin/sh".into(),
            arguments: vec!["-c".into(), script.into()],
            environment: vec![("FOLDER".into(), self.folder.path().display().to_string())],
        };
        let (retention, turns) = (self.fixture.supervise(retention).recipient(), Turns::new(2));
        let worker = Worker {
            store: store.clone(),
            program,
            limits: settings.studies,
            turns,
            retention,
            metrics: metrics.clone(),
        };
        self.fixture.supervise(Studies::new(worker, *node))
    }

    /// Each child notes its process id, and then waits for [`Self::let_go`].
    fn held_studies(&self) -> Addr<Studies> {
        let hold = r#"echo $$ >> "$FOLDER/children"; until [ -e "$FOLDER/go" ]; do /bin/sleep 0.02; done"#;
        self.studies(&format!("{hold}; {LIST_RECORDS}"))
    }

    fn let_go(&self) {
        std::fs::write(self.folder.path().join("go"), "").unwrap();
    }

    /// Returns the folders in `/proc` of all children so far.
    fn children(&self) -> Vec<PathBuf> {
        let ids = std::fs::read_to_string(self.folder.path().join("children")).unwrap_or_default();
        ids.lines().map(|id| Path::new("/proc").join(id)).collect()
    }

    async fn wait_for_children(&self, count: usize) {
        eventually("a child starts", async || self.children().len() >= count).await;
    }

    async fn wait_for_end_of_child(&self, number: usize) {
        eventually("the child is gone", async || !self.children()[number].exists()).await;
    }

    /// Starts a study of leads that have no snapshots.
    async fn start(&self, leads: &[&str]) -> StudyId {
        let Fixture { store, app, .. } = &self.fixture;
        let request = json!({"request_id": Uuid::new_v4(), "account_id": Request::ACCOUNT}).to_string();
        let opened = studies::open(store, *app, &StudyRequest::parse(request.as_bytes()).unwrap(), 9).await;
        let Ok(Opened::New(StoredStudy { summary, .. })) = opened else { panic!("the study is not new") };
        let leads: Vec<_> =
            leads.iter().map(|lead| json!({"subject_ref": lead, "outcome": "lost"})).collect();
        let leads = UploadedLead::parse_all(json!({ "leads": leads }).to_string().as_bytes()).unwrap();
        studies::add_leads(store, &summary, &leads, usize::MAX).await.unwrap();
        studies::start(store, *app, summary.study_id).await.unwrap().summary.study_id
    }

    async fn find(&self, study: StudyId) -> StoredStudy {
        studies::find(&self.fixture.store, self.fixture.app, study).await.unwrap().unwrap()
    }

    async fn outcome(&self, study: StudyId) -> Result<String, StudyFailureCode> {
        eventually("the study ends", async || self.find(study).await.summary.finished_at.is_some()).await;
        let StoredStudy { summary, findings } = self.find(study).await;
        findings.ok_or_else(|| summary.error.unwrap().error_code)
    }
}

#[actix::test]
async fn a_child_gets_each_lead_with_all_its_runs_and_the_leads_go_with_the_end() {
    let rig = Rig::new(&[]).await;
    for _ in 0..51 {
        rig.fixture.pending_run().await;
    }
    let studies = rig.studies(LIST_RECORDS);
    let study = rig.start(&[Request::SUBJECT, "never scored"]).await;

    studies.send(Claim).await.unwrap().unwrap();

    assert_eq!(rig.outcome(study).await, Ok(format!("study lead {}lead end ", "run ".repeat(51))));
    assert_eq!(rig.fixture.database.count("study_leads").await, 0);
}

#[actix::test]
async fn a_child_inherits_no_variable() {
    let rig = Rig::new(&[]).await;
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
    rig.studies(r#"printf '%s' "${CARGO_PKG_NAME:-unset}""#);

    assert_eq!(rig.outcome(rig.start(&[]).await).await.as_deref(), Ok("unset"));
}

#[actix::test]
async fn no_more_studies_are_leased_than_there_are_workers() {
    let rig = Rig::new(&[("study_concurrency", "2")]).await;
    let queued = [rig.start(&[]).await, rig.start(&[]).await, rig.start(&[]).await];
    let studies = rig.held_studies();
    rig.wait_for_children(2).await;

    studies.send(Claim).await.unwrap().unwrap();

    assert_eq!(rig.find(queued[2]).await.summary.status, StudyStatus::Pending);
    rig.let_go();
    assert_eq!(rig.outcome(queued[2]).await.as_deref(), Ok("study end "));
}

#[actix::test]
async fn each_way_in_which_a_child_fails_has_its_code() {
    use StudyFailureCode::*;
    for (script, code) in [
        ("echo half; exit 1", InternalError),
        ("exit 0", InternalError),
        ("/usr/bin/head -c 17000000 /dev/zero", InternalError),
        ("echo 'memory allocation of 8 bytes failed' >&2; kill -ABRT $$", OutOfMemory),
        ("kill -KILL $$", WorkerInterrupted),
    ] {
        let rig = Rig::new(&[]).await;
        let study = rig.start(&["L-1"]).await;
        rig.studies(&format!(r#"ulimit -c 0; echo $$ >> "$FOLDER/children"; {script}"#));

        assert_eq!(rig.outcome(study).await, Err(code), "{script}");
        assert_eq!(rig.children().len(), if code == WorkerInterrupted { 3 } else { 1 }, "{script}");
        assert_eq!(rig.fixture.database.count("study_leads").await, 0);
    }
}

#[actix::test]
async fn a_child_is_killed_at_the_deadline() {
    let rig = Rig::new(&[("study_timeout", "2s")]).await;
    let study = rig.start(&[]).await;
    rig.held_studies();

    assert_eq!(rig.outcome(study).await, Err(StudyFailureCode::TimedOut));
    rig.wait_for_end_of_child(0).await;
}

#[actix::test]
async fn erasing_a_lead_kills_the_child_and_the_study_goes_on_without_the_lead() {
    let rig = Rig::new(&[]).await;
    let study = rig.start(&["L-1", "L-2"]).await;
    rig.held_studies();
    rig.wait_for_children(1).await;

    let scope = Scope::Subject(Request::ACCOUNT.parse().unwrap(), "L-1".parse().unwrap());
    Erasure { app: rig.fixture.app, scope, before: None }
        .run(&rig.fixture.store, &AUTHOR, || true)
        .await
        .unwrap();

    rig.wait_for_end_of_child(0).await;
    rig.let_go();
    assert_eq!(rig.outcome(study).await.as_deref(), Ok("study lead end "));
}

#[actix::test]
async fn closing_kills_the_child_and_hands_the_study_back() {
    let rig = Rig::new(&[]).await;
    let study = rig.start(&[]).await;
    let studies = rig.held_studies();
    rig.wait_for_children(1).await;

    studies.send(Close).await.unwrap();
    studies.send(Claim).await.unwrap().unwrap();

    assert_eq!(rig.find(study).await.summary.status, StudyStatus::Pending);
    assert_eq!(rig.fixture.database.count("studies WHERE attempts = 0").await, 1);
    rig.wait_for_end_of_child(0).await;
}

#[actix::test]
async fn a_panic_halfway_through_a_claim_loses_neither_that_study_nor_a_running_one() {
    let rig = Rig::new(&[("study_concurrency", "2")]).await;
    let running = rig.start(&["L-1"]).await;
    let studies = rig.held_studies();
    rig.wait_for_children(1).await;

    let claimed = rig.fixture.crash_at("studies.begin", &studies, rig.start(&[])).await;

    rig.wait_for_end_of_child(0).await;
    rig.let_go();
    assert_eq!(rig.outcome(running).await.as_deref(), Ok("study lead end "));
    assert_eq!(rig.outcome(claimed).await.as_deref(), Ok("study end "));
}
