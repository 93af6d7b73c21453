//! What the text in a profile's field holds, once what forms and exports add is taken away.

use super::{BlankValues, element::Element, set_aside::SetAside};
use crate::values::{blank, list, text, wrapper::unwrapped};

#[derive(Default)]
pub struct Contents<'a> {
    pub elements: Vec<Element<'a>>,
    pub set_aside: SetAside,
}

impl<'a> Contents<'a> {
    pub fn of(elements: Vec<Element<'a>>, blanks: &BlankValues) -> Self {
        let mut contents =
            Self { elements: Vec::with_capacity(elements.len()), set_aside: SetAside::default() };
        for element in elements {
            match &element {
                Element::Text(whole)
                    if !blanks.contains(whole)
                        && let Some(items) = list::items(whole) =>
                {
                    let items = items.iter().filter_map(|item| Element::of_plain_text(&text::plain(item)));
                    items.for_each(|item| contents.add(item, blanks));
                    contents.set_aside.push(whole.clone());
                }
                _ => contents.add(element, blanks),
            }
        }
        contents
    }

    fn add(&mut self, element: Element<'a>, blanks: &BlankValues) {
        let Element::Text(written) = element else {
            let as_text = if blanks.as_sent().is_empty() { None } else { element.text().ok() };
            return match as_text.filter(|text| blanks.contains(text)) {
                Some(placeholder) => self.set_aside.push(placeholder),
                None => self.elements.push(element),
            };
        };
        match unwrapped(&written) {
            value if blanks.contains(value) || blank::is_placeholder(value) => {}
            value if blank::is_error(value) => self.elements.push(Element::Error(value.into())),
            value if value.len() < written.len() => self.elements.extend(Element::of_plain_text(value)),
            _ => return self.elements.push(Element::Text(written)),
        }
        self.set_aside.push(written);
    }
}
