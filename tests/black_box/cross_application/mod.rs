//! The real daemon between a simulated caller, AI and CRM, through one bad day.

mod caller;
mod records;

use std::net::SocketAddr;

use kit::{Answer, Client, MockAi, MockServer, Request, TestApp};
use serde_json::{Value, json};
use tokio::{
    io,
    net::{TcpListener, TcpStream},
    sync::oneshot,
};

use self::caller::Caller;

#[tokio::test]
async fn the_crm_ends_with_each_leads_newest_score_written_once() {
    let app = crate::leadscore().ai().start().await;
    let crm = MockServer::start(|_| Answer::status(204));
    let caller = Caller::new(&app.app().id, &crm);
    let records = caller.records.clone();
    app.receiver().answer_with(move |call| Answer::status(records.lock().receive(call)));
    let mut day = Day { app, caller };

    day.the_webhook_comes_before_the_reply("early", 10, true, 202).await;
    day.the_webhook_comes_before_the_reply("lost-reply", 20, false, 200).await;
    day.a_long_history_is_trimmed_and_its_webhook_comes_twice().await;
    day.an_older_result_comes_after_a_newer().await;
    day.the_receiver_is_down_until_its_events_are_dead().await;
    day.the_daemon_crashes().await;
    day.a_fallback_and_a_disabled_account_write_nothing().await;

    // Each is half the rule's points and half the AI's 80, but for the newer of "reordered", which asked no AI.
    let expected = json!({
        "/42/early": [45],
        "/42/lost-reply": [50],
        "/42/duplicate": [55],
        "/42/reordered": [99],
        "/7/reordered": [42],
        "/42/redelivered": [65],
        "/42/caught-up": [70],
        "/42/crashed": [75],
    });
    assert_eq!(caller::writes(&crm), expected);
    assert_eq!(day.caller.records.lock().oldest_unresolved(), None);
    let requests = day.caller.records.lock().sources.len();
    assert_eq!(day.app.database.count("runs").await, requests as u64);
}

struct Day {
    app: TestApp,
    caller: Caller,
}

impl Day {
    async fn the_webhook_comes_before_the_reply(
        &self,
        lead: &str,
        points: u8,
        reply_arrives: bool,
        status: u16,
    ) {
        let (verdict, gate) = oneshot::channel();
        let slow_network =
            Client::new(&hold_first_reply(self.app.node.address(), gate).await, &self.app.app().key);
        let request_id = self.caller.commit(request(lead, points));

        let meanwhile = async {
            self.until_resolved(&request_id).await;
            verdict.send(reply_arrives).unwrap();
        };
        assert_eq!(tokio::join!(self.caller.send(&slow_network, &request_id), meanwhile).0, status);
    }

    async fn a_long_history_is_trimmed_and_its_webhook_comes_twice(&self) {
        let message = |day: u32| {
            let sent_at = chrono::DateTime::from_timestamp(1_790_755_200 - i64::from(day) * 86_400, 0);
            json!({"id": day, "sender": "lead", "sent_at": sent_at, "content": "chào ".repeat(100)})
        };
        let history: Value = (0..120).rev().map(message).collect();
        let request_id =
            self.send(request("duplicate", 30).with("/snapshot/conversations/0/messages", history)).await;
        self.until_resolved(&request_id).await;

        let event = self.event_of(&request_id, "delivered").await;
        self.app.run(&["redeliver-notification", event["event_id"].as_str().unwrap()]).await.success();
        self.event_of(&request_id, "delivered").await;
        assert_eq!(self.app.receiver().deliveries_for(&request_id).len(), 2);
    }

    async fn an_older_result_comes_after_a_newer(&self) {
        self.app.ai.hold();
        let older = self.send(request("reordered", 40)).await;
        let namesake = self.send(request("reordered", 4).account("7")).await;
        let newer = request("reordered", 99).with("/scoring_config/rule_weight", 1);
        self.until_resolved(&self.send(newer.with("/scoring_config/ai_weight", 0)).await).await;

        self.app.ai.release();
        self.until_resolved(&older).await;
        self.until_resolved(&namesake).await;
    }

    async fn the_receiver_is_down_until_its_events_are_dead(&self) {
        for (lead, points, catches_up_first) in [("redelivered", 50, false), ("caught-up", 60, true)] {
            self.caller.records.lock().is_down = true;
            let request_id = self.send(request(lead, points)).await;
            self.event_of(&request_id, "dead").await;
            self.caller.records.lock().is_down = false;

            if catches_up_first {
                self.caller.catch_up(&self.app.client()).await;
                assert_eq!(self.caller.records.lock().oldest_unresolved(), None);
            }
            assert_eq!(self.app.json(&["redeliver-notification", "--dead"]).await["redelivered"], 1);
            self.event_of(&request_id, "delivered").await;
            self.until_resolved(&request_id).await;
        }
    }

    async fn the_daemon_crashes(&mut self) {
        self.app.ai.hold();
        let interrupted = self.send(request("crashed", 70)).await;
        self.app.restart().await;
        self.app.ai.release();

        assert_eq!(self.app.receiver().delivery_for(&interrupted).await.json()["status"], "failed");
        self.until_all_resolved().await;
    }

    async fn a_fallback_and_a_disabled_account_write_nothing(&self) {
        self.app.ai.answer(Answer::status(503));
        self.until_resolved(&self.send(request("early", 0)).await).await;
        self.app.ai.answer_with(MockAi::sensible);

        self.send(request("disabled", 80).account("9")).await;
        self.caller.records.lock().disabled_accounts.insert("9".into());
        self.until_all_resolved().await;
    }

    async fn send(&self, request: Request) -> String {
        let request_id = self.caller.commit(request);
        assert_eq!(self.caller.send(&self.app.client(), &request_id).await, 202);
        request_id
    }

    async fn event_of(&self, request_id: &str, state: &str) -> Value {
        let run_id = self.caller.records.lock().sources[request_id].run_id.clone().unwrap();
        self.app.event_in_state(&run_id, state).await
    }

    async fn until_resolved(&self, request_id: &str) {
        self.work_until(|records| records.sources[request_id].resolved).await;
    }

    async fn until_all_resolved(&self) {
        self.work_until(|records| records.oldest_unresolved().is_none()).await;
    }

    async fn work_until(&self, is_done: impl Fn(&records::CallerRecords) -> bool) {
        kit::eventually("the caller has dealt with its results", async || {
            self.caller.work(&self.app.client()).await;
            is_done(&self.caller.records.lock())
        })
        .await;
    }
}

/// Half AI, and half one rule that matches.
fn request(lead: &str, points: u8) -> Request {
    let rule = json!({"id": 1, "field": "lead_profile.phone", "operator": "exists", "points": points});
    Request::ai().subject(lead).with("/scoring_config/rules", json!([rule]))
}

/// Relays to the daemon, but keeps back the first reply until `gate` says whether it arrives or is lost.
async fn hold_first_reply(daemon: SocketAddr, gate: oneshot::Receiver<bool>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let mut gate = Some(gate);
    tokio::spawn(async move {
        while let Ok((mut caller, _)) = listener.accept().await {
            let mut daemon = TcpStream::connect(daemon).await.unwrap();
            let ((mut asked, mut to_caller), (mut answered, mut to_daemon)) =
                (caller.split(), daemon.split());
            let replies = async {
                if let Some(gate) = gate.take()
                    && !gate.await.unwrap()
                {
                    return;
                }
                let _ = io::copy(&mut answered, &mut to_caller).await;
            };
            tokio::select! {
                _ = io::copy(&mut asked, &mut to_daemon) => {}
                () = replies => {}
            }
        }
    });
    origin
}
