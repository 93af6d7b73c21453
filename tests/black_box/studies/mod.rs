//! Studies, from the upload of leads to the result.

mod api;
mod deletion;
mod job;
mod learning;

use std::{fs, path::PathBuf};

use kit::{Client, Node, Reply, Request, Signal, eventually};
use reqwest::Method;
use rustix::process::{Pid, kill_process};
use serde_json::{Value, json};

use crate::samples::past_leads;

const STUDIES: &str = "/v1/lead-scoring/studies";
/// A study of this many leads runs for long enough that a test can catch its process.
const MANY: u16 = if cfg!(debug_assertions) { 500 } else { 3_000 };

async fn post(client: &Client, path: &str, body: &Value) -> Reply {
    Reply::to(client.request(Method::POST, path).body(body.to_string())).await
}

fn request() -> Value {
    json!({"request_id": kit::uuid(), "account_id": Request::ACCOUNT})
}

/// A study, as one caller reaches it.
struct Study {
    client: Client,
    path: String,
}

impl Study {
    async fn open(client: Client, request: &Value) -> Self {
        let path = post(&client, STUDIES, request).await.expect(201).header("Location").unwrap().to_owned();
        Self { client, path }
    }

    async fn of(client: Client, request: &Value, leads: &[Value]) -> Self {
        let study = Self::open(client, request).await;
        for leads in leads.chunks(500) {
            study.upload(leads).await.expect(200);
        }
        study
    }

    fn through(&self, client: Client) -> Self {
        Self { client, path: self.path.clone() }
    }

    async fn call(&self, method: Method, suffix: &str) -> Reply {
        Reply::to(self.client.request(method, &format!("{}{suffix}", self.path))).await
    }

    async fn upload(&self, leads: &[Value]) -> Reply {
        post(&self.client, &format!("{}/leads", self.path), &json!({ "leads": leads })).await
    }

    async fn start(&self) -> Reply {
        self.call(Method::POST, "/start").await.expect(202)
    }

    async fn get(&self) -> Reply {
        self.call(Method::GET, "").await
    }

    async fn ended(&self) -> Value {
        let ended =
            async || Some(self.get().await.expect(200).json).filter(|it| it["finished_at"].is_string());
        eventually("the study ends", ended).await
    }

    /// Starts the study if it is open, and waits until it is completed.
    async fn result(&self) -> Value {
        self.start().await;
        let mut study = self.ended().await;
        assert_eq!(study["status"], "completed", "{study}");
        study["result"].take()
    }

    /// Returns how many leads the result accounts for, those that it left out too.
    async fn leads_seen(&self) -> u16 {
        let result = self.result().await;
        let parts = result["left_out"].as_array().unwrap().iter().chain([&result]);
        parts.map(|part| u16::try_from(part["leads"].as_u64().unwrap()).unwrap()).sum()
    }
}

/// A study's process, which stands still until it is resumed.
struct FrozenChild(Pid);

impl FrozenChild {
    /// Starts a study of [`MANY`] leads, and freezes its process once that has set its limits.
    async fn of_a_new_study(node: &Node, client: Client) -> (Study, Self) {
        let study = Study::of(client, &request(), &past_leads(MANY)).await;
        study.start().await;
        let child = eventually("the child has set its limits", async || {
            let threads = fs::read_dir(format!("/proc/{}/task", node.pid())).unwrap().flatten();
            let children: String =
                threads.flat_map(|it| fs::read_to_string(it.path().join("children"))).collect();
            let child = Self(Pid::from_raw(children.split(' ').next()?.parse().ok()?)?);
            (child.max_data()? != "unlimited").then_some(child)
        })
        .await;
        child.signal(Signal::STOP);
        (study, child)
    }

    fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(PathBuf::from(format!("/proc/{}", self.0)).join(name)).ok()
    }

    fn max_data(&self) -> Option<String> {
        Some(self.file("limits")?.split_once("Max data size")?.1.split_whitespace().next()?.to_owned())
    }

    fn signal(&self, signal: Signal) {
        kill_process(self.0, signal).unwrap();
    }

    /// An orphan stays a zombie where the first process reaps nothing, as in some containers.
    async fn wait_until_gone(&self) {
        eventually("the child is gone", async || self.file("status").is_none_or(|it| it.contains("zombie")))
            .await;
    }
}
