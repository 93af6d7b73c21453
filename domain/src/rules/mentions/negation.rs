//! Finding the words that a negator governs: the links after it, and the first word that is no link.

use std::ops::Range;

use super::{
    Message,
    term::{self, Language, Role, Term},
};

/// How many terms after `không` are searched for the ending of a negative statement.
const MAX_STATEMENT_TERMS: usize = 8;

/// Positions in a message's words.
pub(super) struct Negation {
    pub negator: usize,
    /// No match may start at one of these. It is never empty.
    pub negated: Range<usize>,
}

pub(super) fn find(message: &Message) -> Vec<Negation> {
    let terms = term::split(message);
    let mut negations = Vec::new();
    let mut clause = Clause::default();
    for (position, term) in terms.iter().enumerate() {
        if term.starts_line {
            clause = Clause::default();
        }
        let after = &terms[position + 1..];
        let closes_question = clause.is_closed_by(term, after);
        if !closes_question && let Some(language) = clause.negator_language(term, after) {
            // A line break ends the clause, unless the line cannot end there: `mình không`, `I am not`.
            let continues = clause.after_subject || message.words[term.words.end - 1].spelling == "not";
            negations.extend(governed(term, after, language, continues));
        }
        clause = if closes_question || term.is_symbol { Clause::default() } else { clause.followed_by(term) };
    }
    negations
}

/// What the terms so far say about the next one. The default is the start of a clause.
#[derive(Clone, Copy, Default)]
struct Clause {
    has_begun: bool,
    after_subject: bool,
    after_preposition: bool,
    after_question_tag: bool,
    /// True directly after `có`, where the question still lacks its verb: `có thể không` is "may not".
    after_opener: bool,
    has_open_question: bool,
    /// True after `mình có`, which starts a statement as often as a question.
    opener_has_subject: bool,
    after_negator: bool,
}

impl Clause {
    fn followed_by(self, term: &Term) -> Self {
        let is_opener = term.is(Role::QuestionOpener) && !self.after_negator;
        let continues = !term.is(Role::Conjunction);
        Self {
            has_begun: continues,
            after_subject: term.is(Role::Subject) && !self.after_preposition,
            after_preposition: term.is(Role::Preposition),
            after_question_tag: term.is(Role::QuestionTag) && !self.after_negator,
            after_opener: is_opener,
            has_open_question: continues && (self.has_open_question || is_opener),
            opener_has_subject: if is_opener { self.after_subject } else { self.opener_has_subject },
            after_negator: term.is(Role::Negator),
        }
    }

    /// Returns true if `term` is the last word of a question, though no punctuation shows it.
    fn is_closed_by(self, term: &Term, after: &[Term]) -> bool {
        let states_a_reason =
            self.opener_has_subject && after.first().is_some_and(|next| next.is(Role::Link));
        let is_asked =
            self.after_question_tag || (self.has_open_question && !self.after_opener && !states_a_reason);
        term.is(Role::QuestionCloser) && is_asked && !self.after_subject && !ends_as_a_statement(after)
    }

    /// Returns the language of `term` if it is a negator in this place.
    fn negator_language(self, term: &Term, after: &[Term]) -> Option<Language> {
        let is_weak_negator = term.is(Role::WeakNegator)
            || (term.is(Role::NegatorBeforeALink) && after.first().is_some_and(|next| next.is(Role::Link)));
        if term.is(Role::Negator) || (is_weak_negator && (self.after_subject || !self.has_begun)) {
            Some(Language::Vietnamese)
        } else {
            term.is_in(Language::English, Role::Negator).then_some(Language::English)
        }
    }
}

/// Returns true if the rest of the clause has an ending such as `nữa`, other than the `được` of `được không`.
fn ends_as_a_statement(after: &[Term]) -> bool {
    let clause =
        after.iter().take(MAX_STATEMENT_TERMS).take_while(|term| !term.is_symbol && !term.starts_line);
    clause.enumerate().any(|(position, term)| {
        term.is(Role::StatementEnding)
            && !after.get(position + 1).is_some_and(|next| next.is(Role::QuestionCloser))
    })
}

fn governed(
    negator: &Term,
    after: &[Term],
    language: Language,
    continues_on_next_line: bool,
) -> Option<Negation> {
    // A repeated negator only stresses the next one: `no no thanks`, `không không cần`.
    let first = after.first().filter(|next| !next.is_in(language, Role::Negator))?;
    let mut end = first.words.start;
    for (position, term) in after.iter().enumerate() {
        if term.is_symbol || (term.starts_line && !(position == 0 && continues_on_next_line)) {
            break;
        }
        if !term.is_in(language, Role::Link) {
            end = term.words.start + 1;
            break;
        }
        end = term.words.end;
    }
    (end > first.words.start)
        .then_some(Negation { negator: negator.words.start, negated: first.words.start..end })
}
