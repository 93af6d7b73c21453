//! Finding the markup in a text that may or may not be HTML.
//!
//! An HTML parser would take `<tuvan@example.com>` and `<học thử>` for tags, and drop them. A chat is seldom HTML, so
//! only the tags of known elements count here.

use std::ops::Range;

use super::Hidden;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Inline,
    LineBreak,
    /// Where there is one, the line breaks of the source are only spaces.
    Block,
    Preformatted,
    /// Its content is not shown.
    Metadata,
    Quotation,
}

impl Element {
    fn named(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "a" | "abbr" | "b" | "big" | "cite" | "code" | "del" | "em" | "font" | "i" | "img" | "ins"
            | "label" | "link" | "mark" | "meta" | "s" | "small" | "span" | "strike" | "strong" | "sub"
            | "sup" | "tt" | "u" | "wbr" => Self::Inline,
            "br" | "hr" => Self::LineBreak,
            "article" | "body" | "caption" | "center" | "col" | "colgroup" | "dd" | "div" | "dl" | "dt"
            | "figure" | "footer" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "html" | "li"
            | "ol" | "p" | "section" | "table" | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" | "ul" => {
                Self::Block
            }
            "pre" => Self::Preformatted,
            "head" | "script" | "style" | "title" | "xml" => Self::Metadata,
            "blockquote" => Self::Quotation,
            // Outlook writes the elements of Office with these prefixes.
            name if matches!(name.split_once(':'), Some(("o" | "v" | "w" | "st1", _))) => Self::Inline,
            _ => return None,
        })
    }
}

struct Tag {
    range: Range<usize>,
    element: Element,
    is_closing: bool,
}

/// Returns the markup in order. A quotation becomes an empty quoted line, as plain-text mail would mark it.
pub(super) fn find(text: &str) -> Vec<Hidden> {
    let tags = tags(text);
    let has = |element| tags.iter().any(|tag| tag.element == element);
    let is_reflowed = has(Element::Block) && !has(Element::Preformatted);
    let mut hidden = Vec::new();
    let (mut tags, mut shown_from) = (tags.iter(), 0);
    while let Some(tag) = tags.next() {
        if is_reflowed {
            let line_breaks = text[shown_from..tag.range.start].match_indices(['\r', '\n']);
            hidden.extend(
                line_breaks
                    .map(|(at, _)| Hidden { range: shown_from + at..shown_from + at + 1, shown_as: " " }),
            );
        }
        let mut end_of_element = || end_of(tag.element, &mut tags).unwrap_or(text.len());
        let (end, shown_as) = match tag.element {
            Element::Metadata if !tag.is_closing => (end_of_element(), ""),
            Element::Quotation if !tag.is_closing => (end_of_element(), "\n>\n"),
            Element::Inline => (tag.range.end, ""),
            _ => (tag.range.end, "\n"),
        };
        hidden.push(Hidden { range: tag.range.start..end, shown_as });
        shown_from = end;
    }
    hidden
}

/// Takes the tags up to the one that closes an open `element`, and returns where that one ends.
fn end_of<'a>(element: Element, tags: impl Iterator<Item = &'a Tag>) -> Option<usize> {
    let mut depth = 1;
    let closing = tags.filter(|tag| tag.element == element).find(|tag| {
        depth += if tag.is_closing { -1 } else { 1 };
        depth == 0
    });
    closing.map(|tag| tag.range.end)
}

fn tags(text: &str) -> Vec<Tag> {
    let (mut tags, mut searched) = (Vec::new(), 0);
    while let Some(start) = text[searched..].find('<').map(|at| searched + at) {
        let tag = tag_at(text, start);
        searched = tag.as_ref().map_or(start + 1, |tag| tag.range.end);
        tags.extend(tag);
    }
    tags
}

fn tag_at(text: &str, start: usize) -> Option<Tag> {
    let rest = &text[start + 1..];
    let tag = |len: usize, element, is_closing| Tag { range: start..start + 1 + len, element, is_closing };
    if rest.starts_with("!--") {
        return Some(tag(rest.find("-->").map_or(rest.len(), |at| at + 3), Element::Inline, false));
    }
    let len = rest.find(['<', '>']).filter(|&at| rest[at..].starts_with('>'))?;
    if rest.starts_with(['!', '?']) {
        return Some(tag(len + 1, Element::Inline, false));
    }
    let inside = rest[..len].trim_matches('/');
    let (name, attributes) = inside.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((inside, ""));
    // The words of `<a ơi>` are no attributes.
    let is_tag = attributes.contains('=') || attributes.trim().is_empty() || inside.is_ascii();
    Some(tag(len + 1, Element::named(name).filter(|_| is_tag)?, rest.starts_with('/')))
}
