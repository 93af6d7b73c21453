//! Splitting a message's terms into clauses. People type little punctuation, so words end a clause too.

use super::term::{
    Role::{self, *},
    Term,
};

/// How many terms after `không` are searched for a sign of whether it closed a question.
const MAX_LOOK_AHEAD: usize = 8;

pub(super) struct Clause<'a> {
    /// What the clause says, from its conjunction on.
    pub body: &'a [Term],
    /// What ends it: the `không` of a question, particles, whoever is addressed, and punctuation.
    pub tail: &'a [Term],
}

impl Clause<'_> {
    pub fn opens_with(&self, role: Role) -> bool {
        self.body.first().is_some_and(|first| first.is(role))
    }

    /// Returns the `không` or `chưa` that makes it a question.
    pub fn question_closer(&self) -> Option<&Term> {
        self.tail.first().filter(|first| first.is(QuestionCloser))
    }

    pub fn has_question_mark(&self) -> bool {
        self.tail.iter().any(|term| term.is_question_mark)
    }

    /// Without accents, the `a` that ends a clause is more often `ạ` or `anh` than the `à` of a question.
    pub fn has_question_particle(&self) -> bool {
        self.tail.iter().any(|term| term.is(QuestionParticle) && !term.is(Subject))
    }

    pub fn has_question_word(&self) -> bool {
        self.body.iter().any(|term| term.is(QuestionWord))
    }

    pub fn is_question(&self) -> bool {
        self.question_closer().is_some()
            || self.has_question_mark()
            || self.has_question_particle()
            || self.has_question_word()
    }
}

pub(super) fn split(mut terms: &[Term]) -> Vec<Clause<'_>> {
    let mut clauses = Vec::new();
    while !terms.is_empty() {
        let (body_len, is_closed) = body_len(terms);
        let (body, rest) = terms.split_at(body_len);
        let closer_len = usize::from(is_closed);
        let (tail, rest) = rest.split_at(closer_len + tail_len(&rest[closer_len..]));
        clauses.push(Clause { body, tail });
        terms = rest;
    }
    clauses
}

/// Returns true if the last of `terms` is a subject, unlike the `bé` of `cho bé`.
pub(super) fn ends_with_subject(terms: &[Term]) -> bool {
    match terms {
        [.., marker, _] if marker.is(PersonMarker) => false,
        [.., last] => last.is(Subject),
        [] => false,
    }
}

/// Returns true if the term at `position` of a clause negates what follows it.
pub(super) fn is_negator_at(terms: &[Term], position: usize) -> bool {
    let (before, term) = (&terms[..position], &terms[position]);
    let is_weak_negator = term.is(WeakNegator)
        || (term.is(NegatorBeforeAWish) && terms.get(position + 1).is_some_and(|next| next.is(Wish)));
    let starts_statement = || match before {
        [] => true,
        [only] if only.is_any(&[Conjunction, Particle]) => true,
        _ => ends_with_subject(before),
    };
    term.is(Negator) || (is_weak_negator && starts_statement())
}

/// Returns the length of the first clause's body, and whether a question's closer follows it.
fn body_len(terms: &[Term]) -> (usize, bool) {
    // The position of the `có` that may have opened a question.
    let mut opener = None;
    for (position, term) in terms.iter().enumerate() {
        if term.is_symbol || (position > 0 && ends_before(terms, position)) {
            return (position, false);
        }
        if term.is(QuestionCloser) && closes_question(terms, position, opener) {
            return (position, true);
        }
        if term.is(QuestionOpener) && !terms[..position].last().is_some_and(|it| it.is(Negator)) {
            opener = Some(position);
        }
    }
    (terms.len(), false)
}

fn ends_before(terms: &[Term], position: usize) -> bool {
    let (previous, term) = (&terms[position - 1], &terms[position]);
    if term.starts_line {
        // A line break ends the clause, unless the line cannot end there: `mình không`, `I am not`.
        return !(previous.ends_in_not
            || (previous.is(Negator) && ends_with_subject(&terms[..position - 1])));
    }
    let continues_negation = term.is_link() && previous.is_any(&[Negator, Link, Wish]);
    term.is_any(&[Conjunction, Particle])
        && !term.is(Subject)
        && !continues_negation
        && !is_negator_at(terms, position)
}

/// Returns how many of `terms` end the clause before them.
fn tail_len(terms: &[Term]) -> usize {
    let ends_speech = |term: &Term| term.is_symbol || term.starts_line || term.is(Particle);
    let is_ending = |&(position, term): &(usize, &Term)| {
        let is_addressed = term.is(Subject) && terms.get(position + 1).is_none_or(ends_speech);
        !term.starts_line && (is_addressed || (term.is(Particle) && !term.is(Subject)))
    };
    let words = terms.iter().enumerate().take_while(is_ending).count();
    words + terms[words..].iter().take_while(|term| term.is_symbol).count()
}

/// Returns true if the term at `position` is the last word of a question, though no punctuation shows it.
fn closes_question(terms: &[Term], position: usize, opener: Option<usize>) -> bool {
    let (before, after) = (&terms[..position], &terms[position + 1..]);
    let len =
        after.iter().take(MAX_LOOK_AHEAD).take_while(|term| !term.is_symbol && !term.starts_line).count();
    let rest = &after[..len];
    let follows_tag = match before {
        [.., negator, _] if negator.is(Negator) => false,
        [.., last] => last.is(QuestionTag),
        [] => false,
    };
    // Directly after `có` the question still lacks its verb: `có thể không` is "may not". And `nhà có hai bé` starts
    // a statement as often as a question, so there the words that follow decide.
    let is_opened = opener.is_some_and(|opener| {
        opener + 1 < position && (!ends_with_subject(&terms[..opener]) || follows_a_question(rest))
    });
    (follows_tag || is_opened) && !ends_with_subject(before) && !ends_as_a_statement(rest)
}

/// Returns true if `rest` is what follows a question: nothing, another speaker, a request or a further question.
fn follows_a_question(rest: &[Term]) -> bool {
    rest.first().is_none_or(|next| next.is_any(&[Subject, Particle, Conjunction]))
        || rest.last().is_some_and(|last| last.is(Request))
        || rest.iter().any(|term| term.is_any(&[QuestionWord, QuestionCloser]))
}

/// Returns true if `rest` has an ending such as `nữa`, other than the `được` of `được không`.
fn ends_as_a_statement(rest: &[Term]) -> bool {
    rest.iter().enumerate().any(|(position, term)| {
        term.is(StatementEnding) && !rest.get(position + 1).is_some_and(|next| next.is(QuestionCloser))
    })
}
