//! The process that runs a study, and what happens when it or its node ends too soon.

use kit::require_postgres;

use super::*;
use crate::leadscore;

#[tokio::test]
async fn the_child_yields_to_the_daemon_and_has_none_of_its_secrets_files_or_sockets() {
    let app = leadscore().metrics().start().await;
    let (study, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;

    let stat = child.file("stat").unwrap();
    assert!(stat.split(' ').nth(18).unwrap().parse::<i32>().unwrap() >= 10, "{stat}");
    assert_eq!(child.max_data(), Some((1_u64 << 30).to_string()));
    assert_eq!(child.file("oom_score_adj").as_deref(), Some("1000\n"));
    // Only root may look this far into a process that has forbidden inspection.
    if let (Some(environment), Ok(files)) =
        (child.file("environ"), fs::read_dir(format!("/proc/{}/fd", child.0)))
    {
        assert!(!environment.contains("AI_PLATFORM"));
        let daemons = fs::read_dir(format!("/proc/{}/fd", app.node.pid())).unwrap().flatten();
        let daemons: Vec<_> = daemons.flat_map(|file| fs::read_link(file.path())).collect();
        for file in files.flatten().flat_map(|file| fs::read_link(file.path())) {
            let is_private = file.to_string_lossy().starts_with("socket:") || file.is_file();
            assert!(!(is_private && daemons.contains(&file)), "{file:?}");
        }
    }
    assert_eq!(study.get().await.json["status"], "running");
    assert_eq!(app.client().score(&Request::rules_only()).await["status"], "completed");

    child.signal(Signal::CONT);
    assert_eq!(study.leads_seen().await, MANY);
    let counted = async || app.node.metric(r#"studies_total{result="completed"}"#).await == Some(1.0);
    eventually("the study is counted", counted).await;
    assert_eq!(app.node.metric(r#"task_last_round_failed{task="studies"}"#).await, Some(0.0));
}

#[tokio::test]
async fn a_study_that_needs_too_much_memory_fails_alone() {
    let app = leadscore().set("STUDY_MEMORY", "1MiB").start().await;
    let study = Study::of(app.client(), &request(), &past_leads(3_000)).await;

    study.start().await;

    assert_eq!(study.ended().await["error"], json!({"error_code": "out_of_memory", "retryable": false}));
    eventually("the leads are deleted", async || app.database.count("study_leads").await == 0).await;
    assert_eq!(app.client().score(&Request::rules_only()).await["status"], "completed");
}

#[tokio::test]
async fn a_killed_child_is_replaced() {
    let app = leadscore().start().await;
    let (study, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;

    child.signal(Signal::KILL);

    assert_eq!(study.leads_seen().await, MANY);
}

#[tokio::test]
async fn a_killed_nodes_child_ends_and_the_next_start_takes_the_study_up() {
    let mut app = leadscore().start().await;
    let (study, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;

    child.signal(Signal::CONT);
    app.restart().await;

    child.wait_until_gone().await;
    assert_eq!(study.through(app.client()).leads_seen().await, MANY);
    assert_eq!(app.database.count("studies WHERE attempts = 2").await, 1);
}

#[tokio::test]
async fn a_peer_takes_a_study_over_once_its_node_is_dead() {
    require_postgres!();
    let app = leadscore().start().await;
    let (study, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;
    let peer = app.serve().await;
    Study::open(peer.client(&app.app().key), &request()).await.result().await;
    assert_eq!(app.database.count("studies WHERE status = 'running' AND attempts = 1").await, 1);

    child.signal(Signal::CONT);
    app.node.kill();

    assert_eq!(study.through(peer.client(&app.app().key)).leads_seen().await, MANY);
}

#[tokio::test]
async fn a_stopping_node_does_not_wait_for_its_study() {
    let mut app = leadscore().start().await;
    let (study, child) = FrozenChild::of_a_new_study(&app.node, app.client()).await;

    app.node.stop().await;

    child.wait_until_gone().await;
    assert_eq!(app.database.count("studies WHERE status = 'pending' AND attempts = 0").await, 1);
    app.restart().await;
    assert_eq!(study.through(app.client()).leads_seen().await, MANY);
}
