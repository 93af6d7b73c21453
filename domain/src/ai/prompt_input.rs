//! All that a provider may learn of a request. Rule ids, conditions, points and weights are not in it.

use crate::{
    lead::{Conversation, Message, Snapshot},
    request::ScoringRequest,
    values::text::is_blank,
};

pub struct PromptInput {
    pub(super) snapshot: Snapshot,
    pub(super) descriptions: Vec<String>,
}

impl PromptInput {
    /// Returns true if any message has text. If none has, there is nothing to quote and the first call is skipped.
    pub fn has_text(&self) -> bool {
        self.snapshot.messages().flat_map(|message| &message.content).any(|content| !is_blank(content))
    }

    /// Returns about how many bytes there are to mask and to send.
    pub fn size(&self) -> usize {
        let profile = self.snapshot.lead_profile.iter().map(|(name, value)| name.len() + value.compact_len());
        let texts = self.snapshot.messages().flat_map(|message| &message.content).chain(&self.descriptions);
        profile.chain(texts.map(String::len)).sum()
    }
}

impl From<ScoringRequest> for PromptInput {
    fn from(ScoringRequest { snapshot, scoring_config, .. }: ScoringRequest) -> Self {
        let descriptions = scoring_config.descriptions().map(str::to_owned).collect();
        Self { snapshot, descriptions }
    }
}

/// Returns each conversation with its messages, oldest first. Callers send them in any order, and a model reads
/// a chat from the top.
pub(super) fn oldest_first(snapshot: &Snapshot) -> Vec<(&Conversation, Vec<&Message>)> {
    let mut conversations: Vec<(_, Vec<_>)> =
        snapshot.conversations.iter().map(|it| (it, it.messages.iter().collect())).collect();
    for (_, messages) in &mut conversations {
        messages.sort_by_key(|message| message.sent_at);
    }
    conversations.sort_by_key(|(_, messages)| messages.last().map(|last| last.sent_at));
    conversations
}
