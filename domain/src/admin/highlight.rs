//! Marks the evidence in a message.

use crate::ai::Signal;

#[derive(Debug, PartialEq, Eq)]
pub struct Span<'a> {
    pub text: &'a str,
    /// `None` outside the quotes.
    pub signal: Option<Signal>,
}

/// The whole message, cut where quotes begin and end. Of two that overlap, the one that begins first keeps the overlap.
pub fn highlight<'a, 'q>(
    message: &'a str,
    quotes: impl IntoIterator<Item = (&'q str, Signal)>,
) -> Vec<Span<'a>> {
    let locate =
        |(quote, signal): (&str, _)| message.find(quote).map(|start| (start, start + quote.len(), signal));
    let mut found: Vec<_> = quotes.into_iter().filter_map(locate).collect();
    found.sort_by_key(|&(start, ..)| start);

    let (mut spans, mut done) = (Vec::new(), 0);
    let mut extend_to = |end: usize, signal| {
        if end > done {
            spans.push(Span { text: &message[done..end], signal });
            done = end;
        }
    };
    for (start, end, signal) in found {
        extend_to(start, None);
        extend_to(end, Some(signal));
    }
    extend_to(message.len(), None);
    spans
}

#[cfg(test)]
mod tests {
    use super::{Signal::*, *};

    #[test]
    fn quotes_in_any_order_overlapping_or_absent_leave_the_message_whole() {
        let quotes = [("phí hơi cao", Negative), ("Học phí", Positive), ("hơi", Neutral), ("rẻ", Positive)];
        let spans = highlight("Dạ. Học phí hơi cao ạ", quotes);
        assert_eq!(
            spans.iter().map(|span| (span.text, span.signal)).collect::<Vec<_>>(),
            [("Dạ. ", None), ("Học phí", Some(Positive)), (" hơi cao", Some(Negative)), (" ạ", None)]
        );
    }
}
