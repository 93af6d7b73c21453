//! A rule's condition in words.

use domain::{
    rules::{Activity, Comparison, Condition, Field, Operator, Test},
    values::{json::Json, moment::Moment},
};

use crate::{Conjunction, Language, format::one_line, quote, say};

const MAX_NAME_CHARS: usize = 60;
const MAX_VALUE_CHARS: usize = 60;

impl Language {
    /// Returns a clause without a final stop, such as `the lead mentions “học phí” or “trả góp”`.
    pub fn condition(self, condition: &Condition) -> String {
        let (parts, conjunction) = match condition {
            Condition::Simple(comparison) => return self.comparison(comparison),
            Condition::All(parts) => (parts, Conjunction::And),
            Condition::Any(parts) => (parts, Conjunction::Or),
        };
        let part = |part: &Condition| match part {
            Condition::Simple(_) => self.condition(part),
            _ => format!("({})", self.condition(part)),
        };
        self.list(parts.iter().map(part), conjunction)
    }

    /// Returns a profile's field as the centre named it, and any other in words.
    pub fn field(self, field: &Field) -> String {
        match field.activity() {
            None => one_line(field.profile_path().unwrap_or_default(), MAX_NAME_CHARS),
            Some(Activity::ConversationCount) => say!(self, "field-conversation-count"),
            Some(Activity::MessageCount) => say!(self, "field-message-count"),
            Some(Activity::LeadMessageCount) => say!(self, "field-lead-message-count"),
            Some(Activity::AgentMessageCount) => say!(self, "field-agent-message-count"),
            Some(Activity::FirstLeadMessageAt) => say!(self, "field-first-lead-message"),
            Some(Activity::LastLeadMessageAt) => say!(self, "field-last-lead-message"),
            Some(Activity::Channels) => say!(self, "field-channels"),
            Some(Activity::LeadText) => say!(self, "field-lead-text"),
            Some(Activity::MatchedMessageAt) => say!(self, "field-matched-message"),
        }
    }

    pub fn comparison(self, comparison: &Comparison) -> String {
        let test = self.test(comparison);
        let value = match &comparison.unless_later {
            Json::Null => return test,
            Json::List(phrases) => self.list(phrases.iter().map(|it| self.value(it)), Conjunction::Or),
            phrase => self.value(phrase),
        };
        match comparison.operator.is_negative() {
            true => say!(self, "or-later", mention = test, value = value),
            false => say!(self, "unless-later", mention = test, value = value),
        }
    }

    fn test(self, comparison: &Comparison) -> String {
        use Operator::*;
        let (field, value) = (self.field(&comparison.field), self.operand(comparison));
        let is_time = matches!(comparison.test, Test::TimeWithin(_));
        let is_chat = comparison.field.activity() == Some(Activity::LeadText);
        match comparison.operator {
            Eq | In => say!(self, "is", field = field, value = value),
            Neq | NotIn => say!(self, "is-not", field = field, value = value),
            Contains => say!(self, "contains", field = field, value = value),
            NotContains => say!(self, "does-not-contain", field = field, value = value),
            StartsWith => say!(self, "starts-with", field = field, value = value),
            EndsWith => say!(self, "ends-with", field = field, value = value),
            Gt if is_time => say!(self, "is-after", field = field, value = value),
            Gte if is_time => say!(self, "is-not-before", field = field, value = value),
            Lt if is_time => say!(self, "is-before", field = field, value = value),
            Lte if is_time => say!(self, "is-not-after", field = field, value = value),
            Gt => say!(self, "is-over", field = field, value = value),
            Gte => say!(self, "is-at-least", field = field, value = value),
            Lt => say!(self, "is-under", field = field, value = value),
            Lte => say!(self, "is-at-most", field = field, value = value),
            Between => say!(self, "is-between", field = field, value = value),
            WithinDays => say!(self, "is-within-days", field = field, days = value),
            OlderThanDays => say!(self, "is-older-than-days", field = field, days = value),
            WithinNextDays => say!(self, "is-within-next-days", field = field, days = value),
            Exists => say!(self, "is-filled-in", field = field),
            NotExists => say!(self, "is-blank", field = field),
            Mentions if is_chat => say!(self, "lead-mentions", value = value),
            NotMentions if is_chat => say!(self, "lead-does-not-mention", value = value),
            Mentions => say!(self, "mentions", field = field, value = value),
            NotMentions => say!(self, "does-not-mention", field = field, value = value),
        }
    }

    fn operand(self, comparison: &Comparison) -> String {
        let value = |value: &Json| match (value, &comparison.test) {
            (Json::Text(text), Test::TimeWithin(_)) => match Moment::parse(text) {
                Some(Moment::Day(day)) => self.date(day),
                Some(Moment::Instant(time)) => {
                    format!("{} {} UTC", self.date(time.date_naive()), time.format("%H:%M"))
                }
                None => self.value(value),
            },
            _ => self.value(value),
        };
        match &comparison.value {
            Json::List(ends) if comparison.operator == Operator::Between => {
                self.list(ends.iter().map(value), Conjunction::And)
            }
            Json::List(items) => self.list(items.iter().map(value), Conjunction::Or),
            Json::Number(days) if matches!(comparison.test, Test::AgeWithin(_)) => {
                let is_one = days.to_integer() == Some(1);
                say!(self, "days", count = if is_one { 1 } else { 2 }, number = self.number(days))
            }
            other => value(other),
        }
    }

    /// Returns a value of a rule or of a profile: text in quotation marks, a number, or yes or no.
    pub fn value(self, value: &Json) -> String {
        match value {
            Json::Text(text) => quote(text, MAX_VALUE_CHARS),
            Json::Number(number) => self.number(number),
            Json::Bool(true) => say!(self, "yes"),
            Json::Bool(false) => say!(self, "no"),
            Json::Null | Json::List(_) | Json::Object(_) => "…".to_owned(),
        }
    }
}
