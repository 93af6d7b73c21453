//! What each word of a message may be in a learned phrase. `domain/words/phrases.txt` explains the lists.

use std::{ops::Range, sync::LazyLock};

use strum::EnumString;

use crate::rules::mentions::{
    Message,
    word_list::{self, WordList},
};

/// A word that is on several lists is of the kind that comes last here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Content,
    /// It is barred, unless it turns out to be half of a longer word.
    PerhapsName,
    Filler,
    Modifier,
    Tone,
    Barred,
}

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "lowercase")]
enum List {
    Filler,
    Modifier,
    Tone,
    Particle,
    Date,
    Title,
    Introduction,
    Name,
}

static LISTS: LazyLock<WordList<List>> = LazyLock::new(|| {
    let entries = word_list::entries(include_str!("../../../../words/phrases.txt"));
    entries.map(|(list, entry)| (entry, list.parse().expect("each heading is a list"))).collect()
});

pub fn is_tone(phrase: &str) -> bool {
    matches!(of_words(&Message::new(phrase), phrase)[..], [Kind::Tone])
}

/// `folded` is the text that the spans of the message's words lie in.
pub fn of_words(message: &Message, folded: &str) -> Vec<Kind> {
    let words = &message.words;
    let mut kinds = vec![Kind::Content; words.len()];
    let mut may_be_named = vec![false; words.len() + 1];
    for start in 0..words.len() {
        let found = LISTS.at_start_of(&words[start..]).filter(|it| it.is_exact || !message.uses_accents);
        for entry in found {
            let end = start + entry.word_count;
            let (range, kind) = match entry.meaning {
                List::Filler => (start..end, Kind::Filler),
                List::Modifier => (start..end, Kind::Modifier),
                List::Tone => (start..end, Kind::Tone),
                // Without accents a particle may be an ordinary word: `nhà`, `a`.
                List::Particle if !entry.is_exact => (start..end, Kind::Filler),
                List::Particle | List::Date => (start..end, Kind::Barred),
                List::Introduction => (start..words.len().min(end + 1), Kind::Barred),
                List::Name if may_be_named[start] => {
                    may_be_named[end] = true;
                    (start..end, Kind::Barred)
                }
                List::Name => (start..end, Kind::PerhapsName),
                List::Title => {
                    may_be_named[end] = true;
                    continue;
                }
            };
            kinds[range].iter_mut().for_each(|own| *own = kind.max(*own));
        }
    }
    let mut codes = codes(folded).peekable();
    for (word, kind) in words.iter().zip(&mut kinds) {
        while codes.next_if(|code| code.end <= word.span.start).is_some() {}
        if word.is_symbol() || codes.peek().is_some_and(|code| code.start <= word.span.start) {
            *kind = Kind::Barred;
        }
    }
    kinds
}

/// Returns the bytes of each run between spaces that is a number, a date, an address, a link or a handle.
fn codes(folded: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    folded.split([' ', '\n']).filter_map(move |run| {
        let bytes = start..start + run.len();
        start = bytes.end + 1;
        let has_inner_mark = run.trim_matches(|c: char| !c.is_alphanumeric()).contains(['.', '/', '_']);
        (has_inner_mark || run.contains(|c: char| c.is_numeric() || c == '@')).then_some(bytes)
    })
}
