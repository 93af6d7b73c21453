//! All that a provider may learn of a request. Rule ids, conditions, points and weights are not in it.

use crate::{lead::Snapshot, request::ScoringRequest};

pub struct PromptInput {
    pub(super) snapshot: Snapshot,
    pub(super) descriptions: Vec<String>,
}

impl PromptInput {
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl From<ScoringRequest> for PromptInput {
    fn from(ScoringRequest { snapshot, scoring_config, .. }: ScoringRequest) -> Self {
        let descriptions = scoring_config.descriptions().map(str::to_owned).collect();
        Self { snapshot: oldest_first(snapshot), descriptions }
    }
}

/// Callers send messages in any order, and a model reads a chat from the top.
fn oldest_first(mut snapshot: Snapshot) -> Snapshot {
    for conversation in &mut snapshot.conversations {
        conversation.messages.sort_by_key(|message| message.sent_at);
    }
    snapshot.conversations.sort_by_key(|conversation| conversation.messages.last().map(|last| last.sent_at));
    snapshot
}
