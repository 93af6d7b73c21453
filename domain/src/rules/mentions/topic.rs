//! What a refusal turns down when nothing follows it: `học thử thì chị không cần đâu`.
//!
//! What stands before a refusal is as often its reason as its object, and `đắt quá, thôi khỏi` must still mention
//! `đắt quá`. So all of it is refused only where the lead marks it as the topic, and otherwise only the offers in it.

use super::{
    clause::Clause,
    term::{Role::*, Term},
};

/// The most terms of a clause that only repeats an offer, as `đặt cọc hả?` does.
const MAX_ECHO_TERMS: usize = 4;

/// Returns the refused terms. `before` and `after` stand around the refusal in its clause.
pub(super) fn refused<'a>(
    before: &'a [Term],
    refusal: &Term,
    after: &[Term],
    clause: &Clause,
    previous: Option<&Clause<'a>>,
) -> Vec<&'a Term> {
    let offers = |terms: &'a [Term]| terms.iter().filter(|term| term.is(Offer)).collect();
    if !before.iter().all(Term::is_filler) {
        return match before {
            [topic @ .., mark] if mark.is(TopicMark) => {
                topic.iter().rev().take_while(|term| !term.is(Subject)).collect()
            }
            _ => offers(before),
        };
    }
    // A clause with a negation of its own is no topic: `có thì đăng ký không có thì thôi`.
    let has_negation = |clause: &Clause| clause.body.iter().any(|term| term.is_any(&[Negator, Canceller]));
    let Some(previous) = previous.filter(|previous| !has_negation(previous)) else { return Vec::new() };
    if (clause.opens_with(TopicMark) && previous.tail.is_empty()) || is_echo(previous) {
        previous.body.iter().collect()
    } else if refusal.is(Canceller)
        || clause.opens_with(Contrast)
        || only_names_an_offer(previous)
        || before.iter().chain(after).any(|term| term.is(Pronoun))
    {
        offers(previous.body)
    } else {
        Vec::new()
    }
}

fn is_echo(clause: &Clause) -> bool {
    (clause.has_question_particle() || clause.has_question_mark())
        && clause.body.len() <= MAX_ECHO_TERMS
        && clause.question_closer().is_none()
        && !clause.has_question_word()
}

/// Returns true for the first clause of `học thử, chị không cần đâu` and of `as for the trial, no thanks`.
fn only_names_an_offer(clause: &Clause) -> bool {
    clause.body.len() <= MAX_ECHO_TERMS
        && clause.body.last().is_some_and(|last| last.is(Offer))
        && !clause.body.iter().any(|term| term.is(Subject))
        && clause.tail.iter().all(|term| term.is_symbol)
}
