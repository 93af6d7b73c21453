//! Tells when two requests would ask a model the same question, so that the later can reuse the earlier's answer.

use sha2::{Digest, Sha256};

use super::{PROMPT_VERSION, prompt_input::oldest_first};
use crate::{lead::Snapshot, request::ScoringRequest};

/// SHA-256 of the profile version, the prompt version, the descriptions, and the snapshot apart from
/// `captured_at`. The order in which the caller lists rules, conversations and messages does not count.
///
/// The app, account and subject are not part of the key, so a lookup must compare those too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReuseKey(pub [u8; 32]);

impl ReuseKey {
    pub fn of(request: &ScoringRequest, profile_version: i32) -> Self {
        let mut descriptions: Vec<_> = request.scoring_config.descriptions().collect();
        descriptions.sort_unstable();
        let conversations: Vec<_> = oldest_first(&request.snapshot)
            .into_iter()
            .map(|(conversation, messages)| (&conversation.id, &conversation.channel, messages))
            .collect();
        let Snapshot { lead_profile, activity, .. } = &request.snapshot;
        let parts = (profile_version, PROMPT_VERSION, descriptions, lead_profile, conversations, activity);
        let json = serde_json::to_vec(&parts).expect("plain data with text keys serializes");
        Self(Sha256::digest(json).into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{example, parse, with};

    fn key(body: &Value) -> ReuseKey {
        ReuseKey::of(&parse(body).unwrap(), 1)
    }

    #[test]
    fn what_the_model_is_not_asked_about_keeps_the_key() {
        for (pointer, value) in [
            ("/snapshot/captured_at", json!("2026-10-02T08:00:00Z")),
            ("/scoring_config/version", json!("next")),
            ("/scoring_config/rules/0/points", json!(1)),
            ("/scoring_config/rules/0/id", json!("renamed")),
        ] {
            assert_eq!(key(&with(example(), pointer, value)), key(&example()), "{pointer}");
        }
        for list in ["/scoring_config/rules", "/snapshot/conversations", "/snapshot/conversations/0/messages"]
        {
            let mut body = example();
            body.pointer_mut(list).unwrap().as_array_mut().unwrap().reverse();
            assert_eq!(key(&body), key(&example()), "{list}");
        }
    }

    #[test]
    fn anything_that_the_model_is_told_changes_the_key() {
        for (pointer, value) in [
            ("/scoring_config/rules/0/description", "new"),
            ("/snapshot/lead_profile/status", "Dead"),
            ("/snapshot/conversations/0/id", "c-9"),
            ("/snapshot/conversations/0/channel", "sms"),
            ("/snapshot/conversations/0/messages/0/id", "m-99"),
            ("/snapshot/conversations/0/messages/0/sender", "agent"),
            ("/snapshot/conversations/0/messages/0/sent_at", "2026-09-26T02:10:01Z"),
            ("/snapshot/conversations/0/messages/0/content", "Chào"),
        ] {
            assert_ne!(key(&with(example(), pointer, value)), key(&example()), "{pointer}");
        }
        assert_ne!(
            key(&with(example(), "/snapshot/activity", json!({"message_count": 99}))),
            key(&example())
        );
        assert_ne!(ReuseKey::of(&parse(&example()).unwrap(), 2), key(&example()));
    }
}
