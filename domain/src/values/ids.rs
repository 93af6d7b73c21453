//! Identifiers, each a type of its own so that two cannot be swapped.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use uuid::Uuid;

macro_rules! uuid_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(pub Uuid);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = NotAUuid;

            fn from_str(text: &str) -> Result<Self, NotAUuid> {
                text.trim().parse().map(Self).map_err(|_| NotAUuid)
            }
        }
    };
}

uuid_id!(
    /// One installation of a caller.
    AppId
);
uuid_id!(
    /// One admitted request.
    RunId
);
uuid_id!(
    /// The caller's own id for a request.
    RequestId
);
uuid_id!(
    /// The notice that a run has ended.
    EventId
);
uuid_id!(
    /// One study of an account's leads.
    StudyId
);
uuid_id!(
    /// One start of one daemon.
    NodeId
);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a UUID")]
pub struct NotAUuid;

pub const MAX_ID_CHARS: usize = 255;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidId {
    #[error("expected 1 to {MAX_ID_CHARS} characters")]
    Length,
    #[error("expected text without U+0000")]
    Nul,
    #[error("expected more than whitespace")]
    Blank,
}

fn check_id(text: &str) -> Result<(), InvalidId> {
    if text.is_empty() || text.chars().nth(MAX_ID_CHARS).is_some() {
        Err(InvalidId::Length)
    } else if text.contains('\0') {
        Err(InvalidId::Nul)
    } else {
        Ok(())
    }
}

fn check_visible_id(text: &str) -> Result<(), InvalidId> {
    check_id(text)?;
    if text.trim().is_empty() { Err(InvalidId::Blank) } else { Ok(()) }
}

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident, $check:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(try_from = "String")]
        #[schemars(inline, extend("minLength" = 1, "maxLength" = MAX_ID_CHARS))]
        pub struct $name(#[schemars(with = "String")] SmolStr);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = InvalidId;

            fn try_from(text: String) -> Result<Self, InvalidId> {
                text.parse()
            }
        }

        impl FromStr for $name {
            type Err = InvalidId;

            fn from_str(text: &str) -> Result<Self, InvalidId> {
                $check(text).map(|()| Self(text.into()))
            }
        }
    };
}

text_id!(
    /// The caller's tenant. Case and whitespace count.
    AccountId,
    check_visible_id
);
text_id!(
    /// The lead's id in the CRM.
    SubjectRef,
    check_id
);
text_id!(
    /// The caller's name for one edition of its rules and weights.
    ConfigVersion,
    check_id
);
text_id!(
    /// The caller's id for a rule, group, conversation or message.
    ItemId,
    check_id
);
text_id!(
    /// What the operator calls an app.
    AppName,
    check_visible_id
);
