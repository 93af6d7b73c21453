//! Decides which numbers in folded text are phone or ID numbers, and not amounts, dates or lists.

use std::ops::Range;

use super::{Contact, Label, candidate::NumberCandidate, digits::digit_groups};

/// `field_label` applies to each number that has no label of its own in the text.
pub(super) fn find(text: &str, field_label: Option<Label>) -> Vec<(Range<usize>, Contact)> {
    let groups = digit_groups(text);
    let (mut found, mut next, mut follows_contact) = (Vec::new(), 0, false);
    while next < groups.len() {
        let mut candidates = NumberCandidate::all_from(text, &groups[next..]);
        let label = candidates.first().and_then(|first| Label::before(first.before)).or(field_label);
        candidates
            .retain(|it| it.is_possible(label) && (follows_contact || !it.starts_inside_a_number(label)));
        let by_shape = candidates.iter().find_map(|it| Some((it, it.by_shape(label)?)));
        let contact =
            by_shape.or_else(|| candidates.iter().rev().find_map(|it| Some((it, it.by_label(label)?))));
        follows_contact = contact.is_some();
        next += contact.map_or(1, |(candidate, _)| candidate.groups.len());
        found.extend(contact.map(|(candidate, contact)| (candidate.range_with_prefix(), contact)));
    }
    found
}

impl NumberCandidate<'_> {
    fn is_possible(&self, label: Option<Label>) -> bool {
        // One or two number words beside digits are ordinary words: "không" also means "no", and "năm" "year".
        let spelled = self.groups.iter().filter(|group| group.is_spelled).count();
        let ends_inside_a_number = self.groups.len() > 1 && self.continues_after(&['.', ':']);
        let is_amount = self.is_amount() && !self.fills_a_contact_field(label);
        !matches!(spelled, 1 | 2)
            && !ends_inside_a_number
            && !is_amount
            && !self.is_a_time(label)
            && !self.is_a_list(label)
    }

    /// Many people choose a phone number that ends in their birthday. A real date is set off from the digits beside it.
    fn is_a_time(&self, label: Option<Label>) -> bool {
        let ends_in_a_year = self.groups.last().is_some_and(|last| last.digits.len() == 4);
        let is_phone = self.is_vietnamese_phone()
            && (self.has_one_separator || self.has_plus() || (ends_in_a_year && label == Some(Label::Phone)));
        (self.holds_a_date() && !is_phone) || self.starts_with_a_time_range()
    }

    /// Slashes and the like join groups into one number only where the whole looks like a contact.
    fn is_a_list(&self, label: Option<Label>) -> bool {
        let starts_short = self.groups[0].digits.len() < 3 && !self.has_plus();
        let is_one_number = if self.is_vietnamese_phone() {
            self.has_one_separator || !starts_short
        } else {
            let is_announced = self.digits.starts_with('0') || self.has_plus() || Label::is_contact(label);
            self.has_one_separator && self.groups.len() > 2 && is_announced
        };
        self.is_loosely_joined && (!is_one_number || (starts_short && self.written.contains([',', ':'])))
    }

    /// Returns true for a later part of an amount, a date or a time, but not for a phone number in a numbered list.
    fn starts_inside_a_number(&self, label: Option<Label>) -> bool {
        let Some(mark) = self.mark_after_a_digit() else { return false };
        let stands_apart = label == Some(Label::Phone)
            || matches!(self.group_lengths()[..], [3, .., last] if last >= 4)
            || (self.has_one_separator && !self.written.contains(mark));
        self.groups[0].digits.len() < 4 && !(self.is_vietnamese_phone() && stands_apart)
    }

    /// Returns true if the number is all that a field such as `phone` holds. It is then a contact, however round.
    fn fills_a_contact_field(&self, label: Option<Label>) -> bool {
        Label::is_contact(label) && self.before.is_empty() && self.after.is_empty() && self.digits.len() >= 9
    }

    /// Recognises the numbers that need no label.
    fn by_shape(&self, label: Option<Label>) -> Option<Contact> {
        let (digits, length) = (self.digits.as_str(), self.digits.len());
        let is_round = digits.ends_with("00");
        let is_quantity = !digits.starts_with('0') && !self.has_plus() && label == Some(Label::Quantity);
        if self.is_vietnamese_phone() {
            let is_billions = !digits.starts_with('0') && !self.has_plus() && digits.ends_with("0000");
            let is_amount = is_billions || (is_quantity && is_round);
            return (!is_amount).then_some(Contact::Phone);
        }
        if is_quantity || self.is_part_of_a_code() {
            return None;
        }
        if self.is_grouped_as_a_foreign_phone() {
            return Some(Contact::Phone);
        }
        let is_evenly_grouped = self
            .groups
            .iter()
            .all(|it| it.digits.len() * self.groups.len() == length && it.digits.len() >= 3);
        let has_leading_zero = digits.starts_with('0') && !digits.starts_with("000");
        let is_number = match length {
            7 | 8 => {
                let is_whole = self.groups.len() == 1 && !self.after.starts_with(char::is_alphabetic);
                return (is_whole && self.has_series_letter() && !is_round).then_some(Contact::IdNumber);
            }
            // This is an old ID card, or a mobile number whose 0 a spreadsheet has dropped.
            9 if !has_leading_zero => {
                is_evenly_grouped
                    && !is_round
                    && !self.continues_after(&['.', ','])
                    && !self.written.contains(['.', ','])
                    && !self.is_part_of_longer()
            }
            // This is a citizen's ID, a tax code, or a mistyped phone number.
            9..=13 => has_leading_zero && is_evenly_grouped && !self.is_part_of_longer(),
            // This is a bank card. A time in microseconds starts with 1.
            16 => is_evenly_grouped && !is_round && digits.starts_with(['3', '4', '5', '6', '9']),
            _ => false,
        };
        is_number.then_some(if label == Some(Label::Phone) { Contact::Phone } else { Contact::IdNumber })
    }

    /// Recognises a number of any shape by what stands before it.
    fn by_label(&self, label: Option<Label>) -> Option<Contact> {
        let round_ending = if self.digits.len() < 8 { "000" } else { "0000" };
        let is_round = !self.digits.starts_with('0') && self.digits.ends_with(round_ending);
        match label {
            _ if is_round && !self.fills_a_contact_field(label) => None,
            Some(Label::IdNumber) => Some(Contact::IdNumber),
            Some(Label::Phone) => Some(Contact::Phone),
            _ => (self.has_plus() && self.digits.len() >= 10).then_some(Contact::Phone),
        }
    }
}
