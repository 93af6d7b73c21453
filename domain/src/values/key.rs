//! The form in which a rule's field is compared with a profile's key or a sheet's header, if none is spelled exactly.

use super::{text, wrapper::unwrapped};

/// Returns the name in lower case, without what parts its words, and without the `*` or `:` that a form puts after it.
///
/// `Trial Class`, `trial_class` and `trialClass` are then one name. Digits stay apart, so `Q1_1` is not `Q11`.
pub fn loosen(name: &str) -> String {
    let folded = text::fold(unwrapped(name.trim()));
    let name = folded.trim_end_matches("(*)").trim_end_matches(['*', ':', ' ']);
    let mut loose = String::with_capacity(name.len());
    let (mut chars, mut previous, mut after_gap) = (name.chars().peekable(), ' ', false);
    while let Some(next) = chars.next() {
        let joins_words = next == '-'
            && previous.is_alphabetic()
            && chars.peek().is_some_and(|after| after.is_alphabetic());
        if joins_words || matches!(next, ' ' | '_') {
            after_gap = true;
            continue;
        }
        if after_gap && previous.is_ascii_digit() && next.is_ascii_digit() {
            loose.push(' ');
        }
        loose.push(next);
        (previous, after_gap) = (next, false);
    }
    loose
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ways_to_type_a_name_agree() {
        for name in
            [" TRIAL  class", "trial_class", "trialClass", "Trial-Class", "Trial\nClass (*)", "Trial class:"]
        {
            assert_eq!(loosen(name), loosen("Trial Class"), "{name}");
        }
        assert_eq!(loosen("'-1 call"), loosen("-1 call"));
        assert_eq!(loosen("Kho\u{301}a học *"), loosen("khoá_học"));
    }

    #[test]
    fn different_names_stay_apart() {
        for (a, b) in [("Q1_1", "Q11"), ("-1 call", "1 call"), ("Mã", "Má"), ("a.b", "ab")] {
            assert_ne!(loosen(a), loosen(b));
        }
    }
}
