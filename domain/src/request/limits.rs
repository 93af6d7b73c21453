//! The limits of a request. A request exactly at a limit is valid.

pub use crate::values::{ids::MAX_ID_CHARS, moment::MAX_CLOCK_SKEW};

pub const MAX_BODY_BYTES: usize = 1 << 20;

/// The largest snapshot, measured as compact UTF-8 JSON.
pub const MAX_SNAPSHOT_BYTES: usize = 102_400;
/// Levels of objects and lists, `lead_profile` itself being the first.
pub const MAX_PROFILE_DEPTH: usize = 16;
pub const MAX_CONVERSATIONS: usize = 10;
/// The most messages in all conversations together.
pub const MAX_MESSAGES: usize = 50;
/// The most characters in all messages together.
pub const MAX_CONTENT_CHARS: usize = 20_000;
pub const MAX_MESSAGE_AGE_DAYS: i64 = 90;

pub const MAX_RULES: usize = 200;
/// A rule joins at most one group, so further groups would be empty and only lengthen the result.
pub const MAX_GROUPS: usize = MAX_RULES;
/// The limit on simple conditions in all rules together.
pub const MAX_CONDITIONS: usize = 1_000;
/// Elements of `value` and `unless_later` lists, in all rules together. The two ends of `between` do not count.
pub const MAX_LISTED_VALUES: usize = 5_000;
/// Levels of `all` and `any`.
pub const MAX_CONDITION_DEPTH: usize = 4;
/// A rule's points go from minus this to plus this.
pub const MAX_POINTS: i32 = 100;
pub const MAX_DESCRIPTION_CHARS: usize = 99;
/// The length of each text of `mentions`, `not_mentions` and `unless_later`.
pub const MAX_PHRASE_CHARS: usize = 200;
pub const MAX_SEPARATOR_CHARS: usize = 10;
/// The most distinct separators in all rules together. A field is read once more for each.
pub const MAX_SEPARATORS: usize = 8;
pub const MAX_BLANK_VALUES: usize = 100;
pub const MAX_BLANK_VALUE_CHARS: usize = 255;
/// Runs are deleted after this long, so an older answer could not be found.
pub const MAX_AI_REUSE_DAYS: i32 = 90;

/// The faults that one answer lists.
pub const MAX_ERRORS: usize = 20;
