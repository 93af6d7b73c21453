//! Where each word stands in the texts of one field.

use std::collections::HashMap;

use smol_str::SmolStr;

use super::{
    Mentions, Message, Phrase,
    negation::{self, Edge, Force},
    positions::{PositionMask, Positions},
};
use crate::{lead::OwnText, values::text::strip_accents};

/// A short chat has about this many different words.
const USUAL_WORDS: usize = 50;

/// The words of all texts are numbered in one sequence, with a gap after each text so that no phrase spans two.
#[derive(Default)]
pub(in crate::rules) struct WordIndex {
    by_bare_spelling: HashMap<SmolStr, Occurrences>,
    /// The words that have accents, by their whole spelling.
    with_accents: HashMap<SmolStr, Positions>,
    all_words: PositionMask,
    /// What a word does to a phrase that starts with it, and to one that ends with it.
    negated: [Negated; 2],
    /// The position of the gap after each text.
    text_ends: Vec<usize>,
    next_position: usize,
}

/// The words that are negated with at least each [`Force`].
#[derive(Default)]
struct Negated {
    locally: PositionMask,
    denied: PositionMask,
    retracted: PositionMask,
}

/// Whether a lead still means a phrase, and the place that decides it. The strongest finding sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::rules) enum Finding<Place> {
    Absent,
    /// The lead said it, and took it back at this place.
    Withdrawn(Place),
    /// The lead said it last at this place.
    Stands(Place),
}

impl<Place> Finding<Place> {
    pub fn stands(&self) -> bool {
        matches!(self, Self::Stands(_))
    }

    pub fn map<T>(self, convert: impl FnOnce(Place) -> T) -> Finding<T> {
        match self {
            Self::Absent => Finding::Absent,
            Self::Withdrawn(place) => Finding::Withdrawn(convert(place)),
            Self::Stands(place) => Finding::Stands(convert(place)),
        }
    }
}

/// The positions of a phrase's words. The end is compared first, so `đăng ký chỗ khác` is later than its `đăng ký`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    last: usize,
    first: usize,
}

/// The occurrences of the words that differ only in their accents.
#[derive(Default)]
struct Occurrences {
    all: Positions,
    without_accents: Positions,
    in_text_without_accents: Positions,
}

impl WordIndex {
    /// `texts` are in the order in which they were written.
    pub fn new(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut index = Self::default();
        index.by_bare_spelling.reserve(USUAL_WORDS);
        index.with_accents.reserve(USUAL_WORDS);
        texts.into_iter().for_each(|text| index.add(Message::new(OwnText::of(text.as_ref()).as_str())));
        index
    }

    pub(super) fn add(&mut self, message: Message) {
        for negation in negation::find(&message) {
            let Negated { locally, denied, retracted } = &mut self.negated[negation.edge as usize];
            for (force, mask) in
                [(Force::Local, locally), (Force::Denial, denied), (Force::Retraction, retracted)]
            {
                if negation.force >= force {
                    negation.negated.clone().for_each(|word| mask.insert(self.next_position + word));
                }
            }
        }
        for word in message.words {
            self.all_words.insert(self.next_position);
            if word.is_contracted {
                self.negated[Edge::End as usize].locally.insert(self.next_position);
            }
            self.record(word.bare, word.spelling, message.uses_accents);
            for spelling in word.other_spellings {
                self.record(strip_accents(&spelling).into(), spelling, message.uses_accents);
            }
            self.next_position += 1;
        }
        self.text_ends.push(self.next_position);
        self.next_position += 1;
    }

    fn record(&mut self, bare: SmolStr, spelling: SmolStr, text_uses_accents: bool) {
        let has_accents = spelling != bare;
        let occurrences = self.by_bare_spelling.entry(bare).or_default();
        occurrences.all.push(self.next_position);
        if has_accents {
            self.with_accents.entry(spelling).or_default().push(self.next_position);
        } else {
            occurrences.without_accents.push(self.next_position);
            if !text_uses_accents {
                occurrences.in_text_without_accents.push(self.next_position);
            }
        }
    }

    /// The place of the finding is the position of a text among those that the index was made from.
    pub fn find(&self, Mentions { phrases, unless_later }: &Mentions) -> Finding<usize> {
        let strongest = |phrases: &[Phrase]| phrases.iter().map(|phrase| self.find_phrase(phrase)).max();
        let finding = match strongest(phrases).unwrap_or(Finding::Absent) {
            Finding::Stands(said) => match strongest(unless_later) {
                Some(Finding::Stands(later)) if later > said => Finding::Withdrawn(later),
                _ => Finding::Stands(said),
            },
            other => other,
        };
        finding.map(|span| self.text_at(span))
    }

    pub(super) fn find_phrase(&self, phrase: &Phrase) -> Finding<Span> {
        let Some(ends) = self.ends_of(phrase) else { return Finding::Absent };
        let distance = phrase.words.len() - 1;
        let [at_start, at_end] = &self.negated;
        let negated = |mask: fn(&Negated) -> &PositionMask| {
            move |block| mask(at_start).block(block, distance) | mask(at_end).block(block, 0)
        };
        let span = |last| Span { last, first: last - distance };

        let is_void = negated(|it| &it.locally);
        let Some(said) = ends.last_where(|block| !is_void(block)).map(span) else { return Finding::Absent };
        let retracted = ends.last_where(negated(|it| &it.retracted)).map(span).filter(|&it| it > said);
        let denied = ends.last_where(negated(|it| &it.denied)).map(span);
        let denied_later = denied.filter(|&it| self.text_at(it) > self.text_at(said));
        retracted.max(denied_later).map_or(Finding::Stands(said), Finding::Withdrawn)
    }

    fn text_at(&self, span: Span) -> usize {
        self.text_ends.partition_point(|&end| end < span.last)
    }

    /// Returns the last word of each occurrence, negated or not, or `None` if there is none.
    fn ends_of(&self, phrase: &Phrase) -> Option<PositionMask> {
        let occurrences = phrase.words.iter().map(|word| self.by_bare_spelling.get(&word.bare));
        let occurrences = occurrences.collect::<Option<Vec<_>>>()?;
        // The positions of the last word matched so far.
        let mut ends: Option<PositionMask> = None;
        for (word, found) in phrase.words.iter().zip(occurrences) {
            let exact = || self.with_accents.get(&word.spelling);
            let spellings = match (phrase.matches_any_accents, phrase.words.len()) {
                (true, _) => [Some(&found.all), None],
                // One word alone is too little to go by: the `gia` of `muốn tham gia` is not `giá`.
                (false, 1) => [exact(), Some(&found.in_text_without_accents)],
                (false, _) => [exact(), Some(&found.without_accents)],
            };
            ends.iter_mut().for_each(PositionMask::advance);
            let matched = ends.as_ref().unwrap_or(&self.all_words).intersection(&spellings);
            if matched.is_empty() {
                return None;
            }
            ends = Some(matched);
        }
        ends
    }
}
