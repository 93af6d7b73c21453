//! A lead as one rule set sees it.

use std::cell::{Cell, OnceCell};

use super::{
    Comparison, Condition, Field, Rule,
    RuleOutcome::{self, Matched, NotMatched, Unreadable},
    RuleResult, ScoringConfig,
    field_values::FieldValues,
    matched_message::LeadMessages,
    value::{EvaluationContext, FieldValue},
};
use crate::{
    lead::Snapshot,
    values::{
        json::Json,
        moment::{Age, Moment},
    },
};

pub struct Lead<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) context: EvaluationContext<'a>,
    values: FieldValues<'a>,
    blank: FieldValue<'a>,
    /// This is made only when a rule or a preview needs the messages in order.
    pub(super) messages: OnceCell<LeadMessages<'a>>,
}

/// The outcome of one rule, and the points that it gives after decay.
#[derive(Clone, Copy)]
pub struct Award {
    pub outcome: RuleOutcome,
    pub points: i32,
}

impl<'a> Lead<'a> {
    /// Calls `inspect` with the lead. It cannot be returned, because it borrows the activity that is worked out here.
    pub fn inspect<T>(
        snapshot: &Snapshot,
        config: &ScoringConfig,
        inspect: impl FnOnce(&mut Lead) -> T,
    ) -> T {
        let fields = config.fields();
        // Activity sorts before the profile.
        let activity: Vec<Json> =
            fields.iter().map_while(Field::activity).map(|it| it.of(snapshot)).collect();
        inspect(&mut Lead {
            snapshot,
            context: EvaluationContext { config, now: snapshot.captured_at, scanned_bytes: Cell::new(0) },
            values: FieldValues::find(&activity, &snapshot.lead_profile, config),
            blank: FieldValue::default(),
            messages: OnceCell::new(),
        })
    }

    /// Returns what each rule of the config awards, in order.
    pub fn awards(&self) -> Vec<Award> {
        self.context.config.rules().iter().map(|rule| self.award(rule)).collect()
    }

    /// Returns the same with each rule's id, as a result shows it.
    pub fn breakdown(&self) -> Vec<RuleResult> {
        let result = |rule: &Rule| {
            let Award { outcome, points } = self.award(rule);
            RuleResult { rule_id: rule.id.clone(), outcome, points }
        };
        self.context.config.rules().iter().map(result).collect()
    }

    pub fn award(&self, rule: &Rule) -> Award {
        let (outcome, points) = match (self.meets(&rule.condition), &rule.decay) {
            (Matched, None) => (Matched, rule.points),
            (Matched, Some(_)) => match self.decay_age(rule) {
                Some(age) => (Matched, rule.points_at(age)),
                None => (Unreadable, 0),
            },
            (unmet, _) => (unmet, 0),
        };
        Award { outcome, points }
    }

    pub fn compare(&self, comparison: &Comparison) -> RuleOutcome {
        let outcome = match self.mention_in_chat(comparison) {
            Some(finding) if finding.stands() => Matched,
            Some(_) => NotMatched,
            None => self.value(&comparison.field).passes(comparison, &self.context),
        };
        match outcome {
            Matched if comparison.operator.is_negative() => NotMatched,
            NotMatched if comparison.operator.is_negative() => Matched,
            outcome => outcome,
        }
    }

    /// Returns true if the field's path leads nowhere.
    pub fn lacks(&self, field: &Field) -> bool {
        self.find(field).is_none()
    }

    /// Returns the age by which the rule decays, or `None` if it has no decay or no readable time.
    pub fn decay_age(&self, rule: &Rule) -> Option<Age> {
        self.decay_start(rule).map(|start| self.age_of(start))
    }

    pub(super) fn decay_start(&self, rule: &Rule) -> Option<Moment> {
        let field = &rule.decay.as_ref()?.field;
        if !field.is_matched_message_at() {
            return self.value(field).latest(&self.context);
        }
        self.latest_match_time(&rule.condition).map(Moment::Instant)
    }

    /// A time in the future has age 0.
    pub(super) fn age_of(&self, moment: Moment) -> Age {
        moment.age_at(self.context.now, self.context.config.timezone).max(Age::ZERO)
    }

    pub(super) fn meets(&self, condition: &Condition) -> RuleOutcome {
        let (parts, decisive, mut otherwise) = match condition {
            Condition::Simple(comparison) => return self.compare(comparison),
            Condition::All(parts) => (parts, NotMatched, Matched),
            Condition::Any(parts) => (parts, Matched, NotMatched),
        };
        for part in parts {
            match self.meets(part) {
                outcome if outcome == decisive => return decisive,
                Unreadable => otherwise = Unreadable,
                _ => {}
            }
        }
        otherwise
    }

    /// Returns the comparisons that make `condition` match. Those in an `all` that failed do not, even if they match.
    pub fn matched_comparisons<'c>(&self, condition: &'c Condition) -> Vec<&'c Comparison> {
        match condition {
            Condition::Simple(comparison) if self.compare(comparison) == Matched => vec![comparison],
            Condition::Simple(_) => Vec::new(),
            Condition::Any(parts) => parts.iter().flat_map(|part| self.matched_comparisons(part)).collect(),
            Condition::All(parts) => {
                let of_part = |part| Some(self.matched_comparisons(part)).filter(|it| !it.is_empty());
                parts.iter().map(of_part).collect::<Option<Vec<_>>>().unwrap_or_default().concat()
            }
        }
    }

    /// Returns the first `max_count` values that the comparison looks at, each cut to `max_chars`, and how many
    /// there are in all.
    pub fn found_by(
        &self,
        comparison: &Comparison,
        max_count: usize,
        max_chars: usize,
    ) -> (Vec<Json>, usize) {
        let elements = self.compared_value(comparison).elements();
        (elements.iter().take(max_count).map(|element| element.excerpt(max_chars)).collect(), elements.len())
    }

    pub(super) fn compared_value(&self, comparison: &Comparison) -> &FieldValue<'a> {
        self.value(&comparison.field).split_by(comparison.separator.as_ref())
    }

    pub(super) fn value(&self, field: &Field) -> &FieldValue<'a> {
        self.find(field).unwrap_or(&self.blank)
    }

    fn find(&self, field: &Field) -> Option<&FieldValue<'a>> {
        let position = self.context.config.fields().binary_search(field);
        self.values.get(position.expect("a config lists every field of its rules"))
    }
}
