//! One spelling for the ways in which a word is typed: `giáaaa` is `giá`, and `ký` is `kí`.

use smol_str::SmolStr;

use crate::values::text::bare_letter;

/// How many stretched letters of one word are also tried as double letters.
const MAX_OTHER_SPELLINGS: usize = 3;

/// Returns a folded word's spelling, and its other spellings if a stretched letter might be a double one.
pub(super) fn of(word: &str) -> (SmolStr, Vec<SmolStr>) {
    if word.bytes().any(|byte| byte.is_ascii_digit()) {
        return (if word.contains(',') { word.replace(',', ".").into() } else { word.into() }, Vec::new());
    }
    let mut previous = None;
    if !word.chars().map(bare_letter).any(|letter| previous.replace(letter) == Some(letter)) {
        return (with_final_i(word), Vec::new());
    }
    let letters: Vec<char> = word.chars().collect();
    let runs: Vec<&[char]> = letters.chunk_by(|&a, &b| bare_letter(a) == bare_letter(b)).collect();
    // `kkk` is laughter and not the shorthand `k`, and `iii` is a number.
    if runs.len() == 1 && word.is_ascii() {
        return (word.into(), Vec::new());
    }
    let spell = |doubled: Option<usize>| {
        let mut spelling = String::new();
        for (position, run) in runs.iter().enumerate() {
            let letter = run.iter().copied().find(|letter| !letter.is_ascii()).unwrap_or(run[0]);
            spelling.push(letter);
            if doubled == Some(position) || is_true_double(word, run, position + 1 == runs.len()) {
                spelling.push(bare_letter(letter));
            }
        }
        with_final_i(&spelling)
    };
    let stretched = (0..runs.len()).filter(|&position| runs[position].len() > 2);
    (spell(None), stretched.take(MAX_OTHER_SPELLINGS).map(|position| spell(Some(position))).collect())
}

/// Returns true for a double letter that makes another word (`too`, `meet`, `cứu`), unlike that of `okk` or `giáa`.
fn is_true_double(word: &str, run: &[char], ends_word: bool) -> bool {
    match run {
        [first, 'u'] if "ưừứửữự".contains(*first) => true,
        [letter, _] if word.is_ascii() => !ends_word || (word.len() <= 4 && "deflosuz".contains(*letter)),
        _ => false,
    }
}

/// Writes a final `y` as `i` after the consonants where Vietnamese uses both alike. In `tay` and `tai` they differ.
fn with_final_i(word: &str) -> SmolStr {
    let mut letters = word.chars();
    let last = letters.next_back();
    if matches!(letters.as_str(), "h" | "k" | "l" | "m" | "s" | "t" | "v" | "qu")
        && let Some((_, i)) = "yỳýỷỹỵ".chars().zip("iìíỉĩị".chars()).find(|it| Some(it.0) == last)
    {
        return letters.chain([i]).collect();
    }
    word.into()
}
