//! Finding the runs of words that enough leads use, and that read as phrases.

use std::{cmp::Reverse, collections::HashMap};

use super::{
    corpus::{Corpus, Token},
    kind::Kind,
};

const MAX_WORDS: usize = 4;
/// A phrase gives way to a longer one that has this share of its leads.
const SAME_LEADS: f64 = 0.9;
/// A run that is more often a piece of a longer word, as `tình` is, is no phrase.
const MIN_WHOLE_SHARE: f64 = 0.5;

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
    let is_needed = |run: &&Run| {
        let is_part =
            of_longer.get(&run.words[..]).is_some_and(|&it| it as f64 >= SAME_LEADS * run.leads as f64);
        !is_part && (has_accents(run) || of_letters[&bare(run)] == run.leads)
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
            let whole = uses.iter().filter(|&&start| is_whole(&tokens[start as usize..], length)).count();
            let mut leads: Vec<u32> = uses.iter().map(|&start| tokens[start as usize].lead).collect();
            leads.sort_unstable();
            leads.dedup();
            if whole as f64 > MIN_WHOLE_SHARE * uses.len() as f64 && leads.len() >= min_leads {
                let first_use = &tokens[uses[0] as usize..][..length];
                let modifiers = first_use.iter().take_while(|it| it.kind >= Kind::Filler).count();
                runs.push(Run { words: words(uses[0], length).collect(), modifiers, leads: leads.len() });
            }
        }
    }
    runs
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
