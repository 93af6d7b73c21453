//! Finding the words that a lead negates, cancels or refuses, and how firmly.

use std::ops::Range;

use super::{
    Message,
    clause::{self, Clause},
    reach,
    term::{self, Role::*, Term},
    topic,
};

/// How many terms on each side of a negator are looked at, which keeps the work linear in a clause of any length.
const WINDOW: usize = 16;

/// How many terms may stand between `sao` and the negator that it asks about: `sao bên em không`.
const MAX_QUESTION_GAP: usize = 2;

/// Both ranges are positions in a message's words, and neither is empty.
pub(super) struct Negation {
    pub negator: Range<usize>,
    pub negated: Range<usize>,
    pub edge: Edge,
    pub force: Force,
}

/// The edge of a phrase that may not lie in the negated words. It is the one that faces the negator, so a phrase that
/// includes the negator still counts.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    Start,
    End,
}

/// Each force does all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Force {
    /// The lead only asks, so the phrase still counts: `không trả góp được hả?`
    Question,
    /// The phrase does not count here: `nếu không đăng ký`.
    Local,
    /// Nor does it count in an earlier message: `không đăng ký lớp sáng`.
    Denial,
    /// Nor does it count earlier in this message: `không đăng ký nữa`.
    Retraction,
}

pub(super) fn find(message: &Message) -> Vec<Negation> {
    let terms = term::split(message);
    let clauses = clause::split(&terms);
    let mut negations = Vec::new();
    for (position, clause) in clauses.iter().enumerate() {
        let context = Context::new(clause, clauses[..position].last(), clauses.get(position + 1));
        context.find(&mut negations);
    }
    negations
}

/// A clause, with what its neighbours say about it.
struct Context<'a> {
    clause: &'a Clause<'a>,
    previous: Option<&'a Clause<'a>>,
    is_conditional: bool,
    /// True if the clause as a whole is put as a question, or is the condition of one.
    is_asked: bool,
    /// True if only a question mark suggests that the clause is a question.
    may_be_asked: bool,
}

/// A negator, with the terms around it in its clause.
struct Site<'a> {
    before: &'a [Term],
    negator: &'a Term,
    negated: &'a [Term],
    /// The terms after the negator, of which `negated` are the first.
    after: &'a [Term],
}

impl<'a> Context<'a> {
    fn new(clause: &'a Clause<'a>, previous: Option<&'a Clause<'a>>, next: Option<&Clause>) -> Self {
        let consequence = next.filter(|next| next.opens_with(TopicMark) && clause.tail.is_empty());
        let last_is = |role| clause.body.last().is_some_and(|last| last.is(role));
        Self {
            clause,
            previous,
            is_conditional: clause.opens_with(Condition) || consequence.is_some(),
            is_asked: clause.has_question_particle()
                || last_is(QuestionStart)
                || (clause.question_closer().is_some() && last_is(QuestionTag))
                || consequence.is_some_and(Clause::is_question),
            may_be_asked: clause.has_question_mark()
                && !clause.has_question_word()
                && !clause.tail.iter().any(|term| term.is(StatementEnding)),
        }
    }

    fn find(&self, negations: &mut Vec<Negation>) {
        let body = self.clause.body;
        // The terms before `unclaimed` belong to an earlier negator.
        let (mut unclaimed, mut previous) = (0, self.previous);
        for (position, negator) in body.iter().enumerate() {
            let negates =
                negator.is(Canceller) || clause::is_negator_at(body, position) || self.denies(position);
            if position < unclaimed || !(negates || negator.is_any(&[Refusal, BareRefusal])) {
                continue;
            }
            let before = &body[unclaimed.max(position.saturating_sub(WINDOW))..position];
            let after = self.after(position);
            let negated = &after
                [..if negates { reach::len(negator, self.stated(negator, after), self.tail()) } else { 0 }];
            let site = Site { before, negator, negated, after };
            let force = self.force(&site);
            let mut add = |negated, edge| {
                negations.push(Negation { negator: negator.words.clone(), negated, edge, force })
            };

            if let Some((first, last)) = negated.first().zip(negated.last()) {
                add(first.words.start..last.words.end, Edge::Start);
            }
            // The noun in `hoàn học phí` is cancelled too.
            if negator.is(Canceller) && negator.words.len() > 1 {
                add(negator.words.start + 1..negator.words.end, Edge::Start);
            }
            let refuses = force > Force::Local && site.refuses_what_came_before(self.tail());
            if refuses {
                for term in topic::refused(before, negator, after, self.clause, previous.take()) {
                    add(term.words.clone(), Edge::End);
                }
            }
            if negates || refuses {
                unclaimed = position + 1 + negated.len();
            }
        }
        // The closer belongs to its question, so `có giảm không đăng ký luôn` does not mention `không đăng ký`.
        negations.extend(self.clause.question_closer().map(|closer| Negation {
            negator: closer.words.clone(),
            negated: closer.words.clone(),
            edge: Edge::Start,
            force: Force::Local,
        }));
    }

    /// Returns true if the term at `position` is the `có` of `chị có đăng ký đâu`.
    fn denies(&self, position: usize) -> bool {
        let body = self.clause.body;
        body[position].is(QuestionOpener)
            && self.tail().first().is_some_and(|end| end.is(DenyingEnding))
            && clause::ends_with_subject(&body[..position])
            && !self.after(position).iter().any(|term| term.is(Negator))
    }

    /// Returns `after` without a question that follows the negation: `không học thử có đăng ký được không`.
    fn stated(&self, negator: &Term, after: &'a [Term]) -> &'a [Term] {
        // The `có` of `không có` opens no question.
        let first = usize::from(!negator.is(Canceller));
        let opener = (first..after.len()).find(|&position| after[position].is(QuestionOpener));
        &after[..opener.filter(|_| self.clause.question_closer().is_some()).unwrap_or(after.len())]
    }

    fn after(&self, position: usize) -> &'a [Term] {
        let rest = &self.clause.body[position + 1..];
        &rest[..rest.len().min(WINDOW)]
    }

    fn tail(&self) -> &'a [Term] {
        &self.clause.tail[..self.clause.tail.len().min(WINDOW)]
    }

    fn force(&self, site: &Site) -> Force {
        let Site { before, negator, negated, after } = *site;
        let has = |terms: &[Term], role| terms.iter().any(|term| term.is(role));
        let is_wish = has(negated, Wish);
        let is_insisted = has(self.tail(), StatementEnding);
        let asks_why =
            !is_insisted && before.iter().rev().take(MAX_QUESTION_GAP + 1).any(|term| term.is(QuestionStart));
        // A question mark does not unsay a wish: `why call when I am not interested?`
        let is_asked = self.is_asked || asks_why || (self.may_be_asked && !(is_wish && has(before, Subject)));
        let changes_mind =
            negator.is(Retraction) || [before, after, self.tail()].iter().any(|it| has(it, Retraction));
        // The lead turns down the offer itself, and not one class or one day of it.
        let is_outright = negated.last().is_some_and(|last| last.is(Offer))
            && after[negated.len()..].iter().all(Term::is_filler);

        // `Có được hoàn cọc không` asks about the terms, where `hủy được không` asks to cancel.
        let asks_terms = (has(before, QuestionOpener) || has(after, QuestionOpener))
            && self.clause.question_closer().is_some();

        if is_asked && !negator.is_any(&[Canceller, Prohibition]) {
            Force::Question
        } else if self.is_conditional || asks_terms {
            Force::Local
        } else if changes_mind {
            Force::Retraction
        } else if negator.is(NotYet) {
            // A link after the offer makes it a matter of the past: `chưa học thử bao giờ`.
            let is_bare = is_outright && negated.len() == 1 && !has(self.tail(), Link);
            let is_firm = is_wish || is_insisted || after.is_empty() || is_bare;
            if is_firm { Force::Denial } else { Force::Local }
        } else if is_outright {
            Force::Retraction
        } else {
            Force::Denial
        }
    }
}

impl Site<'_> {
    /// Returns true for a refusal that names no object after it.
    fn refuses_what_came_before(&self, tail: &[Term]) -> bool {
        let is_explicit = self.negator.is_any(&[Canceller, Refusal, Wish])
            || self.negated.iter().any(|term| term.is_any(&[Wish, PersonMarker]))
            || tail.first().is_some_and(|end| end.is(DenyingEnding));
        // After other words, a bare `không` closes a question, and a bare `thôi` means "only".
        let stands_alone = self.negated.is_empty() && self.before.iter().all(Term::is_filler);
        self.after.iter().all(Term::is_filler) && (is_explicit || stands_alone)
    }
}
