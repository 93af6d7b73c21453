//! The limits of a request. Each value is itself allowed.

pub use crate::values::{ids::MAX_ID_CHARS, moment::MAX_CLOCK_SKEW};

pub const MAX_BODY_BYTES: usize = 1 << 20;

/// As compact UTF-8 JSON.
pub const MAX_SNAPSHOT_BYTES: usize = 102_400;
/// Levels of objects and lists, `lead_profile` itself being the first.
pub const MAX_PROFILE_DEPTH: usize = 16;
pub const MAX_CONVERSATIONS: usize = 10;
/// In all conversations together.
pub const MAX_MESSAGES: usize = 50;
/// In all messages together.
pub const MAX_CONTENT_CHARS: usize = 20_000;
pub const MAX_MESSAGE_AGE_DAYS: i64 = 90;

pub const MAX_RULES: usize = 200;
/// More could not all have a rule, and each one is listed in the result.
pub const MAX_GROUPS: usize = MAX_RULES;
/// Simple conditions, in all rules together.
pub const MAX_CONDITIONS: usize = 1_000;
/// Elements of `value` lists, in all rules together. The two ends of `between` do not count.
pub const MAX_LISTED_VALUES: usize = 5_000;
/// Levels of `all` and `any`.
pub const MAX_CONDITION_DEPTH: usize = 4;
/// Either way from 0.
pub const MAX_POINTS: i32 = 100;
pub const MAX_DESCRIPTION_CHARS: usize = 99;

/// The faults that one answer lists.
pub const MAX_ERRORS: usize = 20;
