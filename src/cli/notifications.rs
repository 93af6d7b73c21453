//! Commands for the outbox: what was sent, what is dead, and sending it again.

use std::io::{self, BufWriter, Write};

use anyhow::{Context as _, ensure};
use clap::{ArgGroup, Subcommand, value_parser};
use domain::{
    values::ids::{AccountId, AppId, EventId, RunId},
    webhook::EventState,
};
use entities::events::{
    self, DamagedEvent, EventDetail, EventFilter, EventPage, EventSummary, LoggedAttempt, Redelivery,
};
use serde_json::json;

use super::{
    context::Context,
    one_of,
    output::{or_dash, print, table},
};

const TABLE_ROWS: u64 = 100;
const ROWS_PER_QUERY: u64 = 1000;

#[derive(Subcommand)]
pub enum Command {
    /// List webhook events, oldest first
    ListNotifications {
        #[arg(long, value_parser = one_of::<EventState>())]
        state: Option<EventState>,
        #[arg(long, value_name = "APP_ID")]
        app: Option<AppId>,
        /// Only this account's
        #[arg(long, value_name = "ACCOUNT_ID")]
        account: Option<AccountId>,
        /// Only this run's
        #[arg(long, value_name = "RUN_ID")]
        run: Option<RunId>,
        /// At most this many [default: 100, or all with --json]
        #[arg(long, value_parser = value_parser!(u32).range(1..))]
        limit: Option<u32>,
        /// Go on after this event
        #[arg(long, value_name = "EVENT_ID")]
        after: Option<EventId>,
    },
    /// Show a webhook event with its attempts
    ShowNotification { event_id: EventId },
    /// Give an event, or every dead one, five new attempts. Nothing is scored again
    #[command(group = ArgGroup::new("which").required(true))]
    RedeliverNotification {
        #[arg(group = "which")]
        event_id: Option<EventId>,
        /// Every dead event
        #[arg(long, group = "which")]
        dead: bool,
        /// With --dead: only this app's
        #[arg(long, value_name = "APP_ID", conflicts_with = "event_id")]
        app: Option<AppId>,
    },
}

pub async fn run(command: Command, context: &Context) -> anyhow::Result<()> {
    let Context { store, author, output, .. } = context;
    if let Command::ListNotifications { app: Some(app), .. }
    | Command::RedeliverNotification { app: Some(app), .. } = command
    {
        context.app(app).await?;
    }
    match command {
        Command::ListNotifications { state, app, account, run, limit, after } => {
            let (filter, limit) = (EventFilter { state, app, account, run, after }, limit.map(u64::from));
            if output.json {
                list_as_json(context, filter, limit.unwrap_or(u64::MAX)).await
            } else {
                list_as_table(context, filter, limit.unwrap_or(TABLE_ROWS)).await
            }
        }
        Command::ShowNotification { event_id } => output
            .show(&events::find(store, event_id).await?.with_context(|| no_such_event(event_id))?, describe),
        Command::RedeliverNotification { event_id: Some(event_id), .. } => {
            ensure!(events::redeliver(store, author, event_id).await?, no_such_event(event_id));
            output.show(&json!({ "redelivered": 1 }), |_| {
                "The event is due now, with five new attempts.".into()
            })
        }
        Command::RedeliverNotification { app, .. } => {
            let Redelivery { events: count, damaged } = events::redeliver_dead(store, author, app).await?;
            warn_of(&damaged)?;
            output.show(&json!({ "redelivered": count }), |_| {
                format!("Dead events that are due again: {count}")
            })
        }
    }
}

fn warn_of(damaged: &[DamagedEvent]) -> io::Result<()> {
    damaged.iter().try_for_each(|event| writeln!(io::stderr(), "warning: {event}"))
}

fn no_such_event(event_id: EventId) -> String {
    format!("there is no event {event_id}. `leadscore list-notifications` shows the ids")
}

/// A program gets the whole list unless it asks for less, so the array is written page by page.
async fn list_as_json(context: &Context, mut filter: EventFilter, mut left: u64) -> anyhow::Result<()> {
    let (mut out, mut separator) = (BufWriter::new(io::stdout()), "");
    write!(out, "[")?;
    while left > 0 {
        let page = events::list(&context.store, &filter, left.min(ROWS_PER_QUERY)).await?;
        warn_of(&page.damaged)?;
        let Some(last) = page.last else { break };
        (filter.after, left) = (Some(last), left - page.events.len() as u64);
        for event in &page.events {
            write!(out, "{}{}", std::mem::replace(&mut separator, ","), serde_json::to_string(event)?)?;
        }
    }
    writeln!(out, "]")?;
    Ok(out.flush()?)
}

async fn list_as_table(context: &Context, filter: EventFilter, limit: u64) -> anyhow::Result<()> {
    let EventPage { events: page, damaged, last } = events::list(&context.store, &filter, limit).await?;
    warn_of(&damaged)?;
    let Some(last) = last else { return Ok(print("No event matches.")?) };
    let has_more =
        events::list(&context.store, &EventFilter { after: Some(last), ..filter }, 1).await?.last.is_some();
    let row = |it: &EventSummary| {
        let [event, run, app] = [it.event_id.0, it.run_id.0, it.app_id.0].map(|id| id.to_string());
        [event, run, app, it.state.to_string(), it.attempts.to_string(), or_dash(it.last_error.as_ref())]
    };
    print(&table(["EVENT_ID", "RUN_ID", "APP_ID", "STATE", "ATTEMPTS", "LAST_ERROR"], page.iter().map(row)))?;
    if has_more {
        print(&format!("\nThere are more: add --after {last}"))?;
    }
    Ok(())
}

fn describe(EventDetail { event, attempt_log }: &EventDetail) -> String {
    let facts = [
        ("event_id", event.event_id.to_string()),
        ("run_id", event.run_id.to_string()),
        ("app_id", event.app_id.to_string()),
        ("protocol", event.protocol.to_string()),
        ("state", event.state.to_string()),
        ("created_at", event.created_at.to_string()),
        ("next_attempt_at", or_dash(event.next_attempt_at)),
        ("redeliveries", event.redeliveries.to_string()),
        ("last_error", or_dash(event.last_error.as_ref())),
    ];
    let row = |it: &LoggedAttempt| {
        let round = if it.redelivery == 0 {
            "automatic".into()
        } else {
            format!("manual redelivery {}", it.redelivery)
        };
        let result = it.error.as_deref().or(it.outcome.as_deref()).unwrap_or("delivered").into();
        let took = format!("{} ms", it.duration_ms);
        [it.started_at.to_string(), round, it.number.to_string(), or_dash(it.http_status), result, took]
    };
    let attempts =
        table(["STARTED_AT", "ROUND", "ATTEMPT", "STATUS", "RESULT", "TOOK"], attempt_log.iter().map(row));
    format!("{}\n{attempts}", facts.map(|(name, value)| format!("{name:17}{value}\n")).concat())
}
