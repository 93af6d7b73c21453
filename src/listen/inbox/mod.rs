//! The receiving side of both protocols. It verifies each webhook, detects repeats, and orders a lead's results.

mod decision;
#[cfg(test)]
mod tests;

use std::{
    cmp::Ordering,
    collections::{HashMap, hash_map::Entry},
    time::SystemTime,
};

use domain::{
    values::{
        ids::{AccountId, AppId, ConfigVersion, EventId, RequestId, RunId, SubjectRef},
        time::Timestamp,
    },
    verify::{self, Key},
    webhook::{
        Acknowledgement, Protocol,
        body::{Notification, TerminalEvent},
    },
};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub use self::decision::{Decision, ErrorReply, EventRef, ReceiveError};

/// Returns the path at which receivers serve a protocol.
pub fn path(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Notification => "/api/v1/internal/lead-scoring/notifications",
        Protocol::TerminalEvent => "/api/v1/internal/lead-scoring/events",
    }
}

/// A receiver's keys and allowlists, and the events that it has acknowledged.
#[derive(Default)]
pub struct Inbox {
    keys: Vec<Key>,
    apps: Vec<AppId>,
    tenants: Vec<AccountId>,
    /// The SHA-256 of each notification's body, which tells a repeat from a conflict.
    digests: HashMap<(AppId, EventId), [u8; 32]>,
    runs_of_requests: HashMap<(AppId, AccountId, RequestId), RunId>,
    first_acknowledgements: HashMap<(AccountId, RunId), Acknowledgement>,
    /// The time at which the newest accepted run of each lead was created.
    latest: HashMap<(AccountId, SubjectRef, ConfigVersion), Timestamp>,
}

impl Inbox {
    pub fn new(keys: Vec<Key>) -> Self {
        Self { keys, ..Self::default() }
    }

    /// Refuses other apps and tenants. An empty list allows all.
    pub fn allowing(self, apps: Vec<AppId>, tenants: Vec<AccountId>) -> Self {
        Self { apps, tenants, ..self }
    }

    pub fn receive<'a>(
        &mut self,
        protocol: Protocol,
        header: impl Fn(&str) -> Option<&'a str>,
        body: &[u8],
        now: SystemTime,
    ) -> Decision {
        let decided = match protocol {
            Protocol::Notification => parse(verify::notification(&self.keys, header, body, now), body).map(
                |event @ Notification { event_id, run_id, .. }| {
                    (EventRef { event_id, run_id }, self.record_notification(event, body))
                },
            ),
            Protocol::TerminalEvent => parse(verify::terminal_event(&self.keys, header, body, now), body)
                .map(|event @ TerminalEvent { event_id, run_id, .. }| {
                    (EventRef { event_id, run_id }, self.order_terminal_event(event))
                }),
        };
        match decided {
            Ok((event, outcome)) => Decision { protocol, event: Some(event), outcome },
            Err(error) => Decision { protocol, event: None, outcome: Err(error) },
        }
    }

    fn record_notification(
        &mut self,
        event: Notification,
        body: &[u8],
    ) -> Result<Acknowledgement, ReceiveError> {
        check_allowed(&self.apps, &event.app_id)?;
        check_allowed(&self.tenants, &event.account_id)?;
        let digest: [u8; 32] = Sha256::digest(body).into();
        match self.digests.entry((event.app_id, event.event_id)) {
            Entry::Occupied(seen) if *seen.get() == digest => Ok(Acknowledgement::Duplicate),
            Entry::Occupied(_) => Err(ReceiveError::Conflict),
            Entry::Vacant(unseen) => {
                let request = (event.app_id, event.account_id, event.request_id);
                if *self.runs_of_requests.entry(request).or_insert(event.run_id) != event.run_id {
                    return Err(ReceiveError::Conflict);
                }
                unseen.insert(digest);
                Ok(Acknowledgement::Accepted)
            }
        }
    }

    fn order_terminal_event(&mut self, event: TerminalEvent) -> Result<Acknowledgement, ReceiveError> {
        check_allowed(&self.tenants, &event.tenant_id)?;
        let unseen = match self.first_acknowledgements.entry((event.tenant_id.clone(), event.run_id)) {
            Entry::Occupied(seen) if *seen.get() == Acknowledgement::Accepted => {
                return Ok(Acknowledgement::Duplicate);
            }
            Entry::Occupied(seen) => return Ok(*seen.get()),
            Entry::Vacant(unseen) => unseen,
        };
        let subject = (event.tenant_id, event.subject_ref, event.scoring_config_version);
        Ok(*unseen.insert(match self.latest.get(&subject).map(|latest| event.run_created_at.cmp(latest)) {
            Some(Ordering::Less) => Acknowledgement::Stale,
            Some(Ordering::Equal) => Acknowledgement::OrderingConflict,
            Some(Ordering::Greater) | None => {
                self.latest.insert(subject, event.run_created_at);
                Acknowledgement::Accepted
            }
        }))
    }
}

fn parse<T: DeserializeOwned>(
    verified: Result<(), verify::Rejection>,
    body: &[u8],
) -> Result<T, ReceiveError> {
    verified?;
    serde_json::from_slice(body).map_err(|_| ReceiveError::Malformed)
}

fn check_allowed<T: PartialEq>(allowlist: &[T], item: &T) -> Result<(), ReceiveError> {
    if allowlist.is_empty() || allowlist.contains(item) { Ok(()) } else { Err(ReceiveError::NotAllowed) }
}
