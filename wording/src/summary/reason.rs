//! Why a rule matches a lead, as a clause, with the lead's own words where a message matched.

use domain::{
    lead::{Conversation, Message, Snapshot},
    rules::{Comparison, Lead, Operator, Rule},
};

use super::Subject;
use crate::{Conjunction, format::one_line, quote, say};

const MAX_QUOTED_CHARS: usize = 160;
/// A reason names at most this many of a rule's conditions.
const MAX_CLAUSES: usize = 3;

impl Subject<'_, '_> {
    pub(super) fn reason(&self, rule: &Rule) -> String {
        let matched = self.lead.matched_comparisons(&rule.condition);
        let mut clauses: Vec<_> = matched.into_iter().take(MAX_CLAUSES).map(|it| self.clause(it)).collect();
        clauses.dedup();
        // A result from before an upgrade may hold a match that today's engine does not find.
        let reason = match clauses.is_empty() {
            true => self.language.condition(&rule.condition),
            false => self.language.list(clauses, Conjunction::And),
        };
        self.with_description(reason, rule)
    }

    /// Says why a rule that matched in an earlier run does not match now.
    pub(super) fn lapse(&self, rule: &Rule) -> String {
        let quoted =
            |(_, message): (_, &Message)| self.lead_wrote(message, &message.own_text().unwrap_or_default());
        let objection = |it: &Comparison| match it.operator.is_negative() {
            true => self.lead.matched_message(it).map(quoted),
            false => self
                .lead
                .withdrawing_message(it)
                .map(|it| say!(self.language, "taken-back", wrote = quoted(it))),
        };
        let reason = rule.condition.comparisons().find_map(objection).unwrap_or_else(|| {
            say!(self.language, "no-longer", condition = self.language.condition(&rule.condition))
        });
        self.with_description(reason, rule)
    }

    fn with_description(&self, reason: String, rule: &Rule) -> String {
        match rule.description.as_deref().map(|it| one_line(it, MAX_QUOTED_CHARS)).filter(|it| !it.is_empty())
        {
            Some(description) => format!("{reason} ({description})"),
            None => reason,
        }
    }

    fn clause(&self, comparison: &Comparison) -> String {
        let language = self.language;
        if let Some((conversation, message)) = self.lead.matched_message(comparison) {
            let text = message.own_text().unwrap_or_default();
            let words = passage(&text, |part| self.matches_alone(comparison, conversation, message, part));
            return self.lead_wrote(message, &words);
        }
        match self.lead.found_by(comparison, 1, MAX_QUOTED_CHARS) {
            (found, 1) if comparison.operator == Operator::In => {
                let value = language.list(found.iter().map(|it| language.value(it)), Conjunction::And);
                say!(language, "is", field = language.field(&comparison.field), value = value)
            }
            _ => language.comparison(comparison),
        }
    }

    fn lead_wrote(&self, message: &Message, words: &str) -> String {
        let (words, date) = (quote(words, MAX_QUOTED_CHARS), self.date_of(message.sent_at));
        say!(self.language, "lead-wrote", words = words, date = date)
    }

    /// Returns true if a lead who had written only `part` of the message would match.
    fn matches_alone(
        &self,
        comparison: &Comparison,
        chat: &Conversation,
        message: &Message,
        part: &str,
    ) -> bool {
        let messages = vec![Message { id: message.id.clone(), content: Some(part.to_owned()), ..*message }];
        let snapshot = Snapshot {
            captured_at: message.sent_at,
            lead_profile: Default::default(),
            conversations: vec![Conversation { id: chat.id.clone(), channel: None, messages }],
            activity: Default::default(),
        };
        Lead::inspect(&snapshot, self.config, |lead| lead.matched_message(comparison).is_some())
    }
}

/// Narrows a long message down to a part that `matches`, by halving it between its clauses.
fn passage(text: &str, matches: impl Fn(&str) -> bool) -> String {
    let mut part = text.trim();
    while part.chars().nth(MAX_QUOTED_CHARS).is_some() {
        let ends_a_clause =
            |&(at, space): &(usize, &str)| space == "\n" || part[..at].ends_with(['.', '?', '!', ',', ';']);
        let cuts = part.match_indices([' ', '\n']).filter(ends_a_clause).map(|(at, _)| at);
        let Some(middle) = cuts.min_by_key(|at| at.abs_diff(part.len() / 2)) else { break };
        let (earlier, later) = part.split_at(middle);
        let Some(half) = [later, earlier].into_iter().map(str::trim).find(|half| matches(half)) else {
            break;
        };
        part = half;
    }
    let ellipsis = |is_whole: bool| if is_whole { "" } else { "…" };
    [ellipsis(text.trim().starts_with(part)), part, ellipsis(text.trim().ends_with(part))].concat()
}
