//! What `dev` shows: it plays the caller, over HTTP like any other.

use std::{net::SocketAddr, path::Path};

use anyhow::{Context as _, bail, ensure};
use domain::{
    ai::AiProfile,
    run::{RunDetail, RunSummary},
    values::ids::RunId,
};
use entities::app_key::AppKey;
use reqwest::{Client, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use tracing::error;
use uuid::Uuid;

use super::{
    STARTER_RULES,
    sandbox::{ADMIN_NAME, Sandbox},
};
use crate::{
    admin::passwords::Password,
    cli::{
        output::{Output, plain},
        result_view::describe,
    },
    listen::inbox::{Decision, EventRef},
    samples::{SAMPLES, Sample},
};

pub struct Tour {
    pub client: Client,
    pub origin: String,
    key: AppKey,
    decisions: UnboundedReceiver<Decision>,
    pub output: Output,
}

impl Tour {
    pub fn new(
        daemon: SocketAddr,
        key: AppKey,
        decisions: UnboundedReceiver<Decision>,
        output: Output,
    ) -> anyhow::Result<Self> {
        let client = Client::builder().no_proxy().build()?;
        Ok(Self { client, origin: format!("http://{daemon}"), key, decisions, output })
    }

    /// With no AI, one sample still asks for it, to show what a fallback looks like.
    pub async fn score_samples(&mut self, has_ai: bool) -> anyhow::Result<()> {
        for (index, sample) in SAMPLES.iter().enumerate() {
            let (request_id, body) = request(sample, has_ai || index == 1)?;
            let post = self.client.post(self.runs_url()).header("Idempotency-Key", request_id).body(body);
            let admitted: RunSummary = self.call(post).await?;
            let event = loop {
                // An earlier `dev` may have left events behind.
                let event = self.next_webhook().await?;
                if event.run_id == admitted.run_id {
                    break event;
                }
            };
            self.show(sample.title, event).await?;
        }
        Ok(())
    }

    pub fn show_credentials(&self, profile: Option<&AiProfile>, password: &Password) -> anyhow::Result<()> {
        let ai = match profile {
            Some(AiProfile { version, spec }) => format!(
                "AI profile {version} ({}) is active, and stays so until you change it.",
                plain(spec.model.as_str())
            ),
            None => {
                "No AI is configured, so no AI score is shown. Add one with --ai-url URL --ai-model MODEL."
                    .into()
            }
        };
        let (origin, key, password) = (&self.origin, self.key.reveal(), password.expose());
        let data = json!({ "url": origin, "app_key": key, "admin_username": ADMIN_NAME, "admin_password": password });
        self.output.show(&data, |_| {
            let login = format!("Admin:    {origin}/admin\nUsername: {ADMIN_NAME}\nPassword: {password}");
            format!("{ai}\n\nAPI:      {origin}\nApp key:  {key}\n{login}")
        })
    }

    /// Says how to go on, and then shows each run that is posted.
    pub async fn invite(&mut self, sandbox: &Sandbox) -> anyhow::Result<()> {
        let (request_id, body) = request(&SAMPLES[0], true)?;
        let (file, settings) = (sandbox.write("request.json", &body)?, sandbox.write_settings()?);
        let curl = format!(
            "curl -s {} -H 'Authorization: Bearer {}' -H 'Idempotency-Key: {request_id}' \
             -H 'Content-Type: application/json' --data-binary @{}",
            self.runs_url(),
            self.key.reveal(),
            quoted(&file),
        );
        self.output.show(&json!({ "curl": curl, "config": settings }), |_| {
            let others = format!("Other commands reach this database with --config {}", quoted(&settings));
            format!("\nPost a lead yourself:\n\n{curl}\n\n{others}\nServing until Ctrl-C.\n")
        })?;
        loop {
            let event = self.next_webhook().await?;
            // The app may have been revoked meanwhile, and that is no reason to stop serving.
            if let Err(error) = self.show("Your lead", event).await {
                error!(run_id = %event.run_id, %error, "a webhook was verified, but its run cannot be shown");
            }
        }
    }

    async fn next_webhook(&mut self) -> anyhow::Result<EventRef> {
        loop {
            // Anything that fails verification is not from our daemon, and the receiver has refused it.
            if let Decision { event: Some(event), outcome: Ok(_), .. } =
                self.decisions.recv().await.context("the receiver has stopped")?
            {
                return Ok(event);
            }
        }
    }

    async fn show(&self, title: &str, EventRef { event_id, run_id }: EventRef) -> anyhow::Result<()> {
        let run = self.fetch(run_id).await?;
        let reasons = match (&run.result, run.error) {
            (Some(result), _) => describe(result),
            (None, Some(error)) => format!("Failed: {}", error.error_code),
            (None, None) => bail!("run {run_id} was announced before it had ended"),
        };
        self.output.show(&json!({ "title": title, "run": run, "verified_event_id": event_id }), |_| {
            format!("{title}\n{reasons}\n  Webhook verified: event {event_id} for run {run_id}\n")
        })
    }

    async fn fetch(&self, run: RunId) -> anyhow::Result<RunDetail> {
        self.call(self.client.get(format!("{}/{run}", self.runs_url()))).await
    }

    pub async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> anyhow::Result<T> {
        Ok(serde_json::from_str(&self.send(request).await?)?)
    }

    pub async fn send(&self, request: RequestBuilder) -> anyhow::Result<String> {
        let reply = request.bearer_auth(self.key.reveal()).send().await?;
        let (status, body) = (reply.status(), reply.text().await?);
        ensure!(status.is_success(), "the daemon answered {status}: {body}");
        Ok(body)
    }

    fn runs_url(&self) -> String {
        format!("{}/v1/lead-scoring/runs", self.origin)
    }
}

/// Returns the sample under the starter rules. It gets a new request id, because an old one would only be replayed.
fn request(sample: &Sample, wants_ai: bool) -> anyhow::Result<(String, String)> {
    let (mut body, id) = (serde_json::from_str::<Value>(sample.json)?, Uuid::new_v4().to_string());
    body["request_id"] = json!(id);
    body["scoring_config"] = serde_json::from_str(STARTER_RULES)?;
    if wants_ai {
        body["scoring_config"]["rule_weight"] = json!(0.6);
        body["scoring_config"]["ai_weight"] = json!(0.4);
    }
    Ok((id, serde_json::to_string_pretty(&body)?))
}

/// Quotes a path for a POSIX shell.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}
