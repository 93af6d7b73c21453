//! How far a negator or a canceller reaches into the rest of its clause.
//!
//! It reaches across links and persons, to the first term that is neither. If it negates a wish or an action, it also
//! reaches the rest of that term's phrase: `không muốn học tiếng Anh giao tiếp`. Otherwise it stops there, since the
//! lead who writes `không thấy học phí` is asking for it.

use super::term::{Role::*, Term};

/// The most terms that may describe a person, as `hai bé lớn nhà chị` does.
const MAX_PERSON_TERMS: usize = 5;

/// Returns how many of the terms `after` a negator it negates. `tail` is what ends their clause.
pub(super) fn len(negator: &Term, after: &[Term], tail: &[Term]) -> usize {
    let links = links_len(negator, after);
    let (chain, rest) = after.split_at(links);
    let Some(head) = rest.first().filter(|head| !head.is_any(&[Subject, Negator])) else { return links };
    let chain_has = |roles| chain.iter().any(|term| term.is_any(roles));

    // The clause goes on to a complaint or a question, and no mark shows where that starts.
    if tail.first().is_some_and(|end| end.is(Exclamation)) || rest.iter().any(|term| term.is(QuestionWord)) {
        return links + usize::from(!chain_has(&[Action]) || head.is(Offer));
    }
    let takes_object = negator.is_any(&[Canceller, Wish])
        || chain_has(&[Wish, Action, Belief, PersonMarker])
        || head.is(Offer)
        || tail.iter().any(|end| end.is(Retraction));
    let is_shielded = head.is_any(&[Barrier, Canceller]) || chain.last().is_some_and(|last| last.is(Belief));
    links + if takes_object && !is_shielded { object_len(rest, tail) } else { 1 }
}

fn links_len(negator: &Term, after: &[Term]) -> usize {
    let mut len = if negator.is(PersonMarker) { person_len(after) } else { 0 };
    while let Some(term) = after.get(len) {
        let rest = &after[len + 1..];
        len += match term {
            _ if term.is(PersonMarker) => 1 + person_len(rest),
            _ if term.is(Belief) => 1 + subjects_len(rest),
            _ if term.is_link() && !term.is(Canceller) => 1,
            _ => break,
        };
    }
    len
}

/// Any words may describe a person, so they count as one only if a verb or a link shows where they end.
fn person_len(terms: &[Term]) -> usize {
    let ends_person = |term: &Term| {
        (term.is_link() || term.is_any(&[Verb, Barrier, Negator, Canceller])) && !term.is(Subject)
    };
    terms.iter().take(MAX_PERSON_TERMS + 1).position(ends_person).unwrap_or_else(|| subjects_len(terms))
}

fn subjects_len(terms: &[Term]) -> usize {
    terms.iter().take_while(|term| term.is(Subject)).count()
}

/// Returns the length of the phrase that `terms` start with, which ends where another statement begins.
fn object_len(terms: &[Term], tail: &[Term]) -> usize {
    let ends_object = |&position: &usize| {
        terms[position].is_any(&[Subject, Negator, Canceller, Refusal, PersonMarker, Wish, Barrier])
            || starts_statement(&terms[position - 1], &terms[position..], tail)
    };
    (1..terms.len()).find(ends_object).unwrap_or(terms.len())
}

/// Returns true if `terms` start with the verb of a new statement, as in `hủy lớp cũ đăng ký lớp mới`. A verb with
/// nothing of its own after it only describes the object: `không thích cách trả góp`.
fn starts_statement(previous: &Term, terms: &[Term], tail: &[Term]) -> bool {
    let [verb, rest @ ..] = terms else { return false };
    let is_request = rest.last().is_some_and(|last| last.is(Request))
        || tail.first().is_some_and(|end| end.is(Particle) && !end.is(StatementEnding));
    verb.is_any(&[Action, Verb])
        && !previous.is_link()
        && (previous.is(Offer) || is_request || !rest.iter().all(Term::is_filler))
}
