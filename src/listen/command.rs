//! `leadscore listen`

use std::{
    env,
    net::{SocketAddr, TcpListener},
};

use anyhow::{Context, bail};
use chrono::{DateTime, Utc};
use domain::{
    values::{
        ids::{AccountId, AppId, EventId, RunId},
        time::Timestamp,
    },
    verify::Key,
    webhook::{KeyId, Protocol},
};
use serde::Serialize;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};

use super::inbox::{self, Decision, Inbox};
use crate::cli::output::Output;

const SECRET: &str = "LEADSCORE_SIGNING_SECRET";
const PREVIOUS_SECRET: &str = "LEADSCORE_PREVIOUS_SIGNING_SECRET";

#[derive(clap::Args)]
#[command(after_help = format!(
    "The signing secret comes from {SECRET}, and during a rotation the old one from {PREVIOUS_SECRET}.\n\
     Events are remembered until the receiver stops."
))]
pub struct Args {
    /// Where to listen. Port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:9090", value_name = "IP:PORT")]
    address: SocketAddr,
    /// The mapping's key_id, without which no terminal event is accepted
    #[arg(long, value_name = "ID")]
    key_id: Option<KeyId>,
    /// The key_id of the previous secret
    #[arg(long, value_name = "ID", requires_all = ["key_id", "previous_until"])]
    previous_key_id: Option<KeyId>,
    /// Accept the previous secret until this time, such as 2026-10-01T08:00:00Z
    #[arg(long, value_name = "TIME")]
    previous_until: Option<DateTime<Utc>>,
    /// Accept notifications from this app only. Repeat it for more
    #[arg(long = "app", value_name = "APP_ID")]
    apps: Vec<AppId>,
    /// Accept events for this tenant (account_id) only. Repeat it for more
    #[arg(long = "tenant", value_name = "ACCOUNT_ID")]
    tenants: Vec<AccountId>,
}

pub async fn run(args: Args, output: Output) -> anyhow::Result<()> {
    let inbox = Inbox::new(keys(&args)?).allowing(args.apps, args.tenants);
    let listener = TcpListener::bind(args.address)
        .with_context(|| format!("cannot listen on {}; choose another --address", args.address))?;
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    for protocol in super::PROTOCOLS {
        let note = if protocol == Protocol::TerminalEvent && args.key_id.is_none() {
            " (needs --key-id)"
        } else {
            ""
        };
        eprintln!("{protocol:<14}  http://{}{}{note}", listener.local_addr()?, inbox::path(protocol));
    }

    let (sender, mut decisions) = mpsc::unbounded_channel();
    let mut server = super::start(listener, inbox, move |decision| _ = sender.send(decision))?;
    loop {
        tokio::select! {
            // In this order, every decision that was answered is printed before a signal ends the loop.
            biased;
            Some(decision) = decisions.recv() => output.show(&Line::from(decision), Line::to_text)?,
            ended = &mut server => return Ok(ended?),
            _ = interrupt.recv() => return Ok(()),
            _ = terminate.recv() => return Ok(()),
        }
    }
}

fn keys(args: &Args) -> anyhow::Result<Vec<Key>> {
    let mut keys = vec![key(SECRET, args.key_id.as_ref())?];
    match args.previous_until {
        Some(_) if args.key_id.is_some() && args.previous_key_id.is_none() => {
            bail!("name the previous secret with --previous-key-id")
        }
        Some(end) => keys.push(key(PREVIOUS_SECRET, args.previous_key_id.as_ref())?.until(end.into())),
        None if env::var_os(PREVIOUS_SECRET).is_some_and(|secret| !secret.is_empty()) => {
            bail!("{PREVIOUS_SECRET} is set; give it an end with --previous-until, or unset it")
        }
        None => {}
    }
    Ok(keys)
}

fn key(variable: &str, id: Option<&KeyId>) -> anyhow::Result<Key> {
    // `VarError` is dropped because it would print a value that is not Unicode.
    let key = Key::new(env::var(variable).unwrap_or_default())
        .with_context(|| format!("set {variable} to the mapping's signing_secret"))?;
    Ok(match id {
        Some(id) => key.with_id(id.to_string()),
        None => key,
    })
}

/// One decision as it is printed. It holds no secret, and takes only two ids from the body.
#[derive(Serialize)]
struct Line {
    received_at: Timestamp,
    protocol: Protocol,
    status: u16,
    /// The acknowledgement, or the `error_code` of the error.
    outcome: &'static str,
    event_id: Option<EventId>,
    run_id: Option<RunId>,
    reason: Option<String>,
}

impl From<Decision> for Line {
    fn from(decision: Decision) -> Self {
        Self {
            received_at: Utc::now().into(),
            protocol: decision.protocol,
            status: decision.reply().0,
            outcome: decision.outcome.map_or_else(|error| error.reply().1.error_code, Into::into),
            event_id: decision.event.map(|event| event.event_id),
            run_id: decision.event.map(|event| event.run_id),
            reason: decision.outcome.err().map(|error| error.to_string()),
        }
    }
}

impl Line {
    fn to_text(&self) -> String {
        let Self { received_at, protocol, status, outcome, .. } = self;
        let parts = [
            Some(format!("{received_at}  {protocol}  {status} {outcome}")),
            self.event_id.map(|id| format!("event {id}")),
            self.run_id.map(|id| format!("run {id}")),
            self.reason.clone(),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
    }
}
