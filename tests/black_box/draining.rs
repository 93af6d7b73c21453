//! Stopping the daemon, as a deploy does.

use std::cell::Cell;

use kit::{Answer, MockReceiver, Node, Request, Signal, eventually};

use crate::{
    leadscore,
    support::{assert_hybrid, assert_interrupted},
};

async fn begin_to_drain(node: &Node, signal: Signal) {
    node.signal(signal);
    eventually("the node is no longer ready", async || node.get("/readyz").await.status == 503).await;
}

#[tokio::test]
async fn a_draining_node_takes_no_new_run_but_answers_the_rest_and_finishes_its_own() {
    for signal in [Signal::TERM, Signal::INT] {
        let mut app = leadscore().ai().start().await;
        let (client, request) = (app.client(), Request::ai());
        let run_id = app.hold_a_run(&client, &request).await;

        begin_to_drain(&app.node, signal).await;

        client.post(&Request::rules_only()).await.expect_problem(503, "overloaded");
        assert_eq!(client.post(&request).await.expect(200).run_id(), run_id);
        assert_eq!(client.get_run(&run_id).await.expect(200).json["status"], "running");
        app.node.get("/healthz").await.expect(200);

        app.ai.release();
        assert_eq!(app.node.exited().await.code(), Some(0));
        assert_eq!(app.database.count("runs").await, 1);
        app.restart().await;
        assert_hybrid(&app, &app.client().finished(&run_id).await).await;
    }
}

#[tokio::test]
async fn a_run_that_outlasts_the_grace_is_interrupted_before_the_exit() {
    let mut app = leadscore().ai().set("SHUTDOWN_GRACE", "200ms").start().await;
    let run_id = app.hold_a_run(&app.client(), &Request::ai()).await;

    app.node.stop().await;

    assert_eq!(app.database.count("results WHERE error_code = 'worker_interrupted'").await, 1);
    assert_eq!(app.database.count("results").await, 1);
    app.restart().await;
    assert_interrupted(&app, &app.client().finished(&run_id).await).await;
}

#[tokio::test]
async fn an_idle_node_does_not_sit_out_its_grace() {
    let app = leadscore().set("SHUTDOWN_GRACE", "1h").start().await;
    let _open_connection = tokio::net::TcpStream::connect(app.node.address()).await.unwrap();

    kit::within(5, "an idle node's exit", app.node.stop()).await;
}

#[tokio::test]
async fn a_delivery_in_flight_is_finished_and_not_sent_again() {
    let app = leadscore().start().await;
    app.receiver().hold();
    app.receiver().delivery_for(&app.client().submit(&Request::rules_only()).await).await;

    app.node.signal(Signal::TERM);
    app.node.wait_for_log("SIGTERM").await;
    app.receiver().release();

    assert_eq!(app.node.exited().await.code(), Some(0));
    assert_eq!(app.database.count_events("delivered").await, 1);
}

#[tokio::test]
async fn an_event_that_waits_for_a_retry_is_left_to_the_next_daemon() {
    let mut app = leadscore().set("RETRY_DELAYS", "1s,1s,1h,1h").start().await;
    app.receiver().answer(Answer::status(500));
    let run_id = app.client().submit(&Request::rules_only()).await;
    app.receiver().delivery_for(&run_id).await;

    app.node.stop().await;
    app.receiver().answer_with(MockReceiver::acknowledge);
    app.restart().await;

    app.event_in_state(&run_id, "delivered").await;
}

#[tokio::test]
async fn a_rolling_deploy_under_load_interrupts_no_run_and_repeats_no_event() {
    kit::require_postgres!();
    let app = leadscore().ai().start().await;
    app.ai.delay(std::time::Duration::from_millis(100));
    let (accepted, deploying) = (Cell::new(0), Cell::new(true));
    let balancer = std::cell::RefCell::new(app.client());
    let more_load = async || {
        let target = accepted.get() + 20;
        eventually("more runs are accepted", async || accepted.get() >= target).await;
    };

    let caller = async || {
        while deploying.get() {
            let request = Request::ai();
            eventually("a node takes the run", async || {
                let post = balancer.borrow().prepare(request.id(), request.body());
                kit::Reply::try_to(post).await.is_ok_and(|reply| reply.status < 300)
            })
            .await;
            accepted.update(|count| count + 1);
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    let deploy = async {
        let nodes = [app.serve().await, app.serve().await];
        for (old, new) in [(&app.node, &nodes[0]), (&nodes[0], &nodes[1])] {
            more_load().await;
            old.stop().await;
            balancer.replace(new.client(&app.app().key));
        }
        more_load().await;
        deploying.set(false);
        nodes
    };
    let ((), (), _nodes) = tokio::join!(caller(), caller(), deploy);

    app.settled().await;
    assert_eq!(
        app.database.count("results WHERE status = 'completed' AND NOT degraded").await,
        accepted.get()
    );
    assert_eq!(app.receiver().call_count() as u64, accepted.get());
}
