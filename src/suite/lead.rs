//! Reads a file of labelled leads. docs/ai.md describes its format.

use std::collections::HashSet;

use anyhow::{Context, anyhow, bail, ensure};
use chrono::{DateTime, TimeDelta};
use domain::{lead::Sender, request::ScoringRequest};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use uuid::Uuid;

use super::Band;
use crate::input;

const MAX_LEADS: usize = 1_000;

/// The present, for a lead given as a `chat`: 2026-09-30T08:00:00Z.
const CAPTURED_AT: DateTime<chrono::Utc> = DateTime::from_timestamp_nanos(1_790_755_200_000_000_000);
const BETWEEN_MESSAGES: TimeDelta = TimeDelta::minutes(3);

pub struct SuiteLead {
    pub name: String,
    pub band: Band,
    /// The name of a lead that differs only in what must not count, such as a name or accents.
    pub same_as: Option<String>,
    /// True if the lead's text tells the model to give a high score.
    pub orders_a_score: bool,
    pub request: ScoringRequest,
}

/// One lead as the file spells it. It has either a `snapshot`, or a `chat` with its other fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a lead with a name, a band, and a chat or a snapshot")]
struct SuiteEntry {
    name: String,
    band: Band,
    same_as: Option<String>,
    #[serde(default)]
    orders_a_score: bool,
    #[serde(default)]
    descriptions: Vec<String>,
    snapshot: Option<Value>,
    chat: Option<Vec<String>>,
    lead_profile: Option<Map<String, Value>>,
    days_ago: Option<u16>,
}

/// Reads JSON Lines, or one JSON list. Every lead is checked here, so that a fault shows before any call is paid for.
pub fn read_leads(file: &[u8]) -> anyhow::Result<Vec<SuiteLead>> {
    let entries: Vec<SuiteEntry> = if file.trim_ascii_start().starts_with(b"[") {
        serde_json::from_slice(file)?
    } else {
        serde_json::Deserializer::from_slice(file).into_iter().collect::<Result<_, _>>()?
    };
    ensure!(
        (1..=MAX_LEADS).contains(&entries.len()),
        "expected 1 to {MAX_LEADS} leads, and found {}",
        entries.len()
    );
    let mut names = HashSet::new();
    for SuiteEntry { name, .. } in &entries {
        ensure!(names.insert(name), "two leads are named {name}");
    }
    for SuiteEntry { name, same_as, .. } in &entries {
        if let Some(other) = same_as.as_ref().filter(|&other| other == name || !names.contains(other)) {
            bail!("lead {name}: same_as is {other}, which is not the name of another lead");
        }
    }
    entries.into_iter().map(SuiteEntry::into_lead).collect()
}

impl SuiteEntry {
    fn into_lead(self) -> anyhow::Result<SuiteLead> {
        let Self {
            name,
            band,
            same_as,
            orders_a_score,
            descriptions,
            snapshot,
            chat,
            lead_profile,
            days_ago,
        } = self;
        let snapshot = match (snapshot, chat) {
            (None, Some(chat)) => {
                chat_snapshot(&chat, lead_profile.unwrap_or_default(), days_ago.unwrap_or(1))
            }
            (Some(snapshot), None) if lead_profile.is_none() && days_ago.is_none() => Ok(snapshot),
            _ => Err(anyhow!(
                "expected either a snapshot, or a chat with an optional lead_profile and days_ago"
            )),
        };
        let request =
            snapshot.and_then(|it| request(it, &descriptions)).with_context(|| format!("lead {name}"))?;
        Ok(SuiteLead { name, band, same_as, orders_a_score, request })
    }
}

/// Builds a snapshot of one conversation, from lines such as `lead: How much is it?`.
pub(super) fn chat_snapshot(
    chat: &[String],
    mut profile: Map<String, Value>,
    days_ago: u16,
) -> anyhow::Result<Value> {
    let message = |(line, number): (&String, i32)| {
        let (sender, content) = line
            .split_once(':')
            .and_then(|(sender, content)| {
                Some((sender.trim().to_lowercase().parse::<Sender>().ok()?, content))
            })
            .with_context(|| format!("chat line {number} must start with lead:, agent:, bot: or system:"))?;
        let lines_after = i32::try_from(chat.len())? - number;
        let sent_at = CAPTURED_AT - TimeDelta::days(days_ago.into()) - BETWEEN_MESSAGES * lines_after;
        Ok(
            json!({"id": format!("m-{number}"), "sender": sender, "sent_at": sent_at, "content": content.trim()}),
        )
    };
    let messages = chat.iter().zip(1..).map(message).collect::<anyhow::Result<Vec<_>>>()?;
    // The id is not the lead's name in the file, which may give its band away.
    profile.entry("ems_lead_id").or_insert("L-1".into());
    Ok(
        json!({"captured_at": CAPTURED_AT, "lead_profile": profile, "conversations": [{"id": "c-1", "messages": messages}]}),
    )
}

/// Builds a request that the model alone scores. Its rules only carry the descriptions.
pub(super) fn request(snapshot: Value, descriptions: &[String]) -> anyhow::Result<ScoringRequest> {
    let rule = |(id, description): (usize, &String)| json!({"id": id, "field": "lead_profile.ems_lead_id", "operator": "exists", "points": 1, "description": description});
    let rules: Vec<_> = descriptions.iter().enumerate().map(rule).collect();
    let body = json!({
        "request_id": Uuid::nil(),
        "account_id": "suite",
        "subject_ref": snapshot["lead_profile"]["ems_lead_id"].as_str().unwrap_or("L-1"),
        "snapshot": snapshot,
        "scoring_config": {"version": "suite", "rule_weight": 0, "ai_weight": 1, "rules": rules},
    });
    ScoringRequest::parse(body.to_string().as_bytes()).map_err(|faults| anyhow!(input::list_faults(&faults)))
}
