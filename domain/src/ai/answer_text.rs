//! Finds the JSON answer in a model's text, among code fences, prose and thinking.
//!
//! Thinking often holds drafts of the answer, so nothing inside a thinking tag is ever taken. If two different
//! answers are left, neither is taken.

use serde_json::Value;

use super::lenient_json;

/// A tag in angle brackets marks thinking if its name holds one of these.
const THINKING_WORDS: [&str; 6] = ["think", "thought", "reason", "reflect", "analysis", "scratchpad"];
/// Some models think in one channel and answer in another. Each marker is listed with whether it ends the thinking, and
/// the first that matches counts. A server that strips special tokens leaves only `assistantfinal`.
const CHANNEL_MARKERS: [(&str, bool); 7] = [
    ("<|channel|>final", true),
    ("<|channel|>", false),
    ("<|channel>", false),
    ("<channel|>", true),
    ("assistantfinal", true),
    ("<|inner_prefix|>", false),
    ("<|inner_suffix|>", true),
];
const MAX_TAG_CHARS: usize = 60;

/// Returns the only object, or list of objects, that stands outside the thinking.
pub(super) fn json_in(text: &str) -> Option<Value> {
    let (mut answers, mut rest) = (Vec::new(), text);
    // With its markers stripped, the thinking channel's name runs into the first word.
    if text.strip_prefix("analysis").is_some_and(|thinking| !thinking.starts_with([' ', ':'])) {
        rest = closing_tags(text).next()?.after;
    }
    while let Some(first) = rest.chars().next() {
        if let Some(tag) = ThinkingTag::starting(rest) {
            rest = if tag.closes {
                // Some chat templates leave out the opening tag, so all before this was thinking.
                answers.clear();
                tag.after
            } else {
                closing_tags(tag.after).find(|closing| closing.name == tag.name).map_or("", |it| it.after)
            };
        } else if !starts_answer(rest) {
            rest = &rest[first.len_utf8()..];
        } else if let Some((answer, after)) = lenient_json::parse_prefix(rest) {
            answers.push(answer);
            rest = after;
        } else {
            // Broken JSON is a broken answer, unless a later tag shows that it was thinking.
            rest = closing_tags(rest).last()?.after;
            answers.clear();
        }
    }
    answers.dedup();
    answers.pop().filter(|_| answers.is_empty())
}

/// Returns false for square brackets in prose, such as `[1]`.
fn starts_answer(text: &str) -> bool {
    text.starts_with('{')
        || text.strip_prefix('[').is_some_and(|list| list.trim_start().starts_with(['{', ']']))
}

/// A mark of where thinking starts or ends, such as `<think>`, `</Thought>`, `[THINK]` or `<|end_of_thought|>`.
struct ThinkingTag<'a> {
    name: String,
    closes: bool,
    /// The text that follows the tag.
    after: &'a str,
}

impl<'a> ThinkingTag<'a> {
    fn starting(text: &'a str) -> Option<Self> {
        if let Some(&(marker, closes)) = CHANNEL_MARKERS.iter().find(|(marker, _)| text.starts_with(marker)) {
            return Some(Self { name: "channel".into(), closes, after: &text[marker.len()..] });
        }
        let (inside, closer) = [('<', '>'), ('[', ']'), ('◁', '▷')]
            .into_iter()
            .find_map(|(opener, closer)| Some((text.strip_prefix(opener)?, closer)))?;
        let (end, _) = inside.char_indices().take(MAX_TAG_CHARS).find(|&(_, c)| c == closer)?;
        let label = inside[..end].split(' ').next()?.trim_matches('|').to_ascii_lowercase();
        let closed = ["/", "end_of_", "end_"].iter().find_map(|prefix| label.strip_prefix(prefix));
        let opened = ["begin_of_", "start_"].iter().find_map(|prefix| label.strip_prefix(prefix));
        let name = closed.or(opened).unwrap_or(&label);
        // Square brackets also make headings, such as `[Analysis]`, which nothing closes.
        let words = if closer == ']' { &THINKING_WORDS[..2] } else { &THINKING_WORDS[..] };
        let is_thinking = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-:".contains(c))
            && words.iter().any(|word| name.contains(word));
        let after = &inside[end + closer.len_utf8()..];
        is_thinking.then(|| Self { name: name.to_owned(), closes: closed.is_some(), after })
    }
}

fn closing_tags(text: &str) -> impl Iterator<Item = ThinkingTag<'_>> {
    text.char_indices().filter_map(|(at, _)| ThinkingTag::starting(&text[at..])).filter(|tag| tag.closes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TAGS: [(&str, &str); 12] = [
        ("<think>", "</think>"),
        ("<thought>", "</thought>"),
        ("<Thinking mode=\"deep\">", "</thinking>"),
        ("[THINK]", "[/THINK]"),
        ("<reasoning>", "</reasoning>"),
        ("<seed:think>", "</seed:think>"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("<|channel|>commentary to=x <|message|>", "<|channel|>final <|constrain|>json<|message|>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|inner_prefix|>", "<|inner_suffix|>"),
    ];

    /// Spells out a layout, in which `(` and `)` are the tags, `D` is a draft and `A` is the answer.
    fn texts(layout: &str) -> [String; 12] {
        TAGS.map(|(open, close)| {
            let spell = |part: char| match part {
                '(' => open.to_owned(),
                ')' => close.to_owned(),
                'D' => r#"{"a": 2}"#.to_owned(),
                'A' => r#"{"a": 1}"#.to_owned(),
                other => other.to_string(),
            };
            layout.chars().map(spell).collect()
        })
    }

    #[test]
    fn the_answer_is_found_inside_its_wrapping() {
        for layout in [
            "A",
            "```json\nA\n```",
            "Here it is [1]: A anything else?",
            "\n(maybe D or {)\n```\nA\n```",
            "so D, no)A",
            "D, no: {)A",
            "(D)(D)A",
            "((D) D)A",
            "Let me see. (D) A",
            "A (or D)",
            "A (or D",
            "```\nA\n```\nFinal answer: A",
        ] {
            for text in texts(layout) {
                assert_eq!(json_in(&text), Some(json!({"a": 1})), "{text}");
            }
        }
    }

    #[test]
    fn channels_are_told_apart_also_without_their_markers() {
        assert_eq!(json_in(r#"analysisMaybe {"a": 2}.assistantfinal{"a": 1}"#), Some(json!({"a": 1})));
        assert_eq!(json_in(r#"analysisMaybe {"a": 2}."#), None);
    }

    #[test]
    fn tags_and_fences_inside_the_answer_are_text() {
        let answer = json!({"quote": "</think> ``` <think>"});
        for text in
            [format!("{answer}"), format!("```json\n{answer}\n```"), format!("<think>x</think>{answer}")]
        {
            assert_eq!(json_in(&text).as_ref(), Some(&answer), "{text}");
        }
    }

    #[test]
    fn a_draft_or_one_of_two_is_never_taken() {
        for layout in
            ["(D", "(D)", "D)", "Hm. (D", "```\n(D)\n```", "(x)(D", "(D) {", "A D", "[A, {", "} {", ""]
        {
            for text in texts(layout) {
                assert_eq!(json_in(&text), None, "{text}");
            }
        }
    }
}
