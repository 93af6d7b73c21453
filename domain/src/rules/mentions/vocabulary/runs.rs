//! Finding the runs of words that enough leads use, and that read as phrases.

use std::{cmp::Reverse, collections::HashMap};

use super::{
    corpus::{Corpus, Token, Usage},
    kind::Kind,
};

const MAX_WORDS: usize = 4;
/// A phrase gives way to a longer one that has this share of its leads.
const SAME_LEADS: f64 = 0.9;
/// A run that is more often a piece of a longer word, as `tình` is, is no phrase.
const MIN_WHOLE_SHARE: f64 = 0.5;
/// But `vui` is a word beside `vui vẻ`, since it has nothing to be a piece of this often, and in this share of its uses.
const MIN_LONE_USES: usize = 5;
const MIN_LONE_SHARE: f64 = 0.05;

struct Run {
    words: Vec<u32>,
    /// How many of them come before the first that says something.
    modifiers: usize,
    leads: usize,
}

/// Returns the words of each phrase, the commonest first.
pub fn common(corpus: &Corpus, min_leads: usize) -> Vec<Vec<u32>> {
    let runs = whole_runs(&corpus.tokens, min_leads);
    let bare =
        |run: &Run| run.words.iter().map(|&it| corpus.words[it as usize].bare.as_str()).collect::<Vec<_>>();
    let has_accents = |run: &Run| run.words.iter().any(|&it| corpus.words[it as usize].has_accents());

    // These have the most leads of any longer run that holds a part, and of any way to accent the same letters.
    let (mut of_longer, mut of_letters) = (HashMap::<&[u32], usize>::new(), HashMap::<_, usize>::new());
    for run in &runs {
        // `Trả góp` is found in more ways of asking than `có trả góp`, so it does not give way to that.
        let core = &run.words[run.modifiers..];
        for part in (1..core.len()).flat_map(|length| core.windows(length)) {
            of_longer.entry(part).and_modify(|most| *most = run.leads.max(*most)).or_insert(run.leads);
        }
        of_letters.entry(bare(run)).and_modify(|most| *most = run.leads.max(*most)).or_insert(run.leads);
    }
    // A word without accents matches all its accented twins, so `giao` would mostly find `giáo`, which is half a word.
    let uses_of_letters = corpus.uses_of_letters();
    let is_mostly_another_word = |run: &Run| match run.words[..] {
        [word] => {
            let Usage { bare, count, .. } = &corpus.words[word as usize];
            2 * count < uses_of_letters[bare.as_str()]
        }
        _ => false,
    };
    let is_needed = |run: &&Run| {
        let is_part =
            of_longer.get(&run.words[..]).is_some_and(|&it| it as f64 >= SAME_LEADS * run.leads as f64);
        !is_part
            && (has_accents(run) || (of_letters[&bare(run)] == run.leads && !is_mostly_another_word(run)))
    };
    let mut needed: Vec<&Run> = runs.iter().filter(is_needed).collect();
    needed.sort_by_key(|run| Reverse(run.leads));
    needed.into_iter().map(|run| run.words.clone()).collect()
}

/// Sorting the positions by the words that follow puts the uses of each run together, in little memory.
fn whole_runs(tokens: &[Token], min_leads: usize) -> Vec<Run> {
    let words = |start: u32, length: usize| {
        tokens[start as usize..]
            .iter()
            .take(length)
            .take_while(|it| it.kind != Kind::Barred)
            .map(|it| it.word)
    };
    let mut starts: Vec<u32> = (0..tokens.len() as u32).collect();
    starts.sort_unstable_by(|&a, &b| words(a, MAX_WORDS).cmp(words(b, MAX_WORDS)));
    let mut runs = Vec::new();
    for length in 1..=MAX_WORDS {
        starts.retain(|&start| words(start, length).count() == length);
        let same_words = starts.chunk_by(|&a, &b| words(a, length).eq(words(b, length)));
        for uses in same_words.filter(|uses| uses.len() >= min_leads) {
            let mut leads: Vec<u32> = uses.iter().map(|&start| tokens[start as usize].lead).collect();
            leads.sort_unstable();
            leads.dedup();
            if leads.len() >= min_leads && reads_as_phrase(tokens, uses, length) {
                let first_use = &tokens[uses[0] as usize..][..length];
                let modifiers = first_use.iter().take_while(|it| it.kind >= Kind::Filler).count();
                runs.push(Run { words: words(uses[0], length).collect(), modifiers, leads: leads.len() });
            }
        }
    }
    runs
}

/// `uses` has the position of each use of one run of `length` words.
fn reads_as_phrase(tokens: &[Token], uses: &[u32], length: usize) -> bool {
    let whole =
        || uses.iter().map(|&start| start as usize).filter(|&start| is_whole(&tokens[start..], length));
    let says_something = |position: Option<usize>| {
        position.and_then(|it| tokens.get(it)).is_some_and(|token| token.kind < Kind::Filler)
    };
    let lone =
        whole().filter(|&it| !says_something(it.checked_sub(1)) && !says_something(Some(it + 1))).count();
    whole().count() as f64 > MIN_WHOLE_SHARE * uses.len() as f64
        || (length == 1 && lone >= MIN_LONE_USES && lone as f64 >= MIN_LONE_SHARE * uses.len() as f64)
}

/// Returns true if the first `length` of `tokens` split no word, hold no name, and have no filler at either end.
fn is_whole(tokens: &[Token], length: usize) -> bool {
    let (run, rest) = tokens.split_at(length);
    !run[0].ends_compound
        && !rest.first().is_some_and(|next| next.ends_compound)
        && run[0].kind != Kind::Filler
        && (run[length - 1].kind == Kind::Content || (length == 1 && run[0].kind == Kind::Tone))
        && run.iter().all(|token| token.kind != Kind::PerhapsName)
}
