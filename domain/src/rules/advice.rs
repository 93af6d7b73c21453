//! What would read a value that is unreadable.

use std::collections::BTreeMap;

use strum::VariantArray;

use crate::values::notation::{Locale, Notation, ThousandsSeparator, Unreadable};

/// No option reads a longer text, and trying them for each of a thousand conditions would be slow.
const MAX_ADVISED_BYTES: usize = 200;
const USUAL_SEPARATORS: [&str; 4] = [";", "|", ", ", "\n"];

/// It has no `Debug`, because it holds customers' values.
#[derive(Clone)]
pub enum Advice {
    /// Each value that the text could be, with the options that would choose it.
    Settle(BTreeMap<String, Vec<Setting>>),
    /// This `separator` would read the text as a list.
    Split(&'static str),
    /// The text may be a placeholder.
    ListAsBlank,
}

#[derive(Clone, Copy, strum::Display)]
pub enum Setting {
    #[strum(to_string = "locale \"{0}\"")]
    Locale(Locale),
    #[strum(to_string = "thousands_separator \"{0}\"")]
    ThousandsSeparator(ThousandsSeparator),
}

/// Reads text as one type, and writes out the result.
type Reader = fn(&Notation, &str) -> Result<String, Unreadable>;

impl Advice {
    pub(super) fn for_text(text: &str, cause: Unreadable, notation: Notation) -> Option<Self> {
        use Unreadable::*;
        let read: Reader = match cause {
            _ if text.len() > MAX_ADVISED_BYTES => return None,
            NotANumber | AmbiguousNumber => |notation, text| Ok(notation.number(text)?.to_string()),
            NotATime | AmbiguousDate | OtherDateOrder => {
                |notation, text| Ok(notation.moment(text)?.to_string())
            }
            NotABoolean => |notation, text| Ok(notation.boolean(text)?.to_string()),
            _ => return None,
        };
        if !matches!(cause, NotANumber | NotATime | NotABoolean) {
            return Self::settle(text, read, notation);
        }
        let parts_it = |separator: &&str| {
            let mut parts = text.split(separator).map(str::trim).filter(|part| !part.is_empty()).peekable();
            parts.peek().is_some() && parts.all(|part| read(&notation, part).is_ok())
        };
        let may_be_placeholder = !text.contains(|c: char| c.is_ascii_digit());
        USUAL_SEPARATORS
            .into_iter()
            .find(parts_it)
            .map(Self::Split)
            .or(may_be_placeholder.then_some(Self::ListAsBlank))
    }

    fn settle(text: &str, read: Reader, notation: Notation) -> Option<Self> {
        let locales = Locale::VARIANTS
            .iter()
            .map(|&it| (Setting::Locale(it), Notation { locale: Some(it), ..notation }));
        let separators = (ThousandsSeparator::VARIANTS.iter()).map(|&it| {
            (Setting::ThousandsSeparator(it), Notation { thousands_separator: Some(it), ..notation })
        });
        let mut readings = BTreeMap::<String, Vec<Setting>>::new();
        for (setting, notation) in locales.chain(separators) {
            if let Ok(value) = read(&notation, text) {
                readings.entry(value).or_default().push(setting);
            }
        }
        (!readings.is_empty()).then_some(Self::Settle(readings))
    }
}
