//! The signs and names of currencies.

use super::Locale;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Currency {
    Dong,
    Dollar,
    Pound,
    Euro,
}

/// A sign stands before any shorter one that it starts or ends with.
const SIGNS: [(Currency, &[&str]); 4] = [
    (Currency::Dollar, &["us$", "$", "usd", "dollars", "dollar", "đô"]),
    (Currency::Pound, &["£", "gbp", "pounds", "pound"]),
    (Currency::Euro, &["€", "euros", "euro", "eur"]),
    (Currency::Dong, &["việt nam đồng", "vnđ", "vnd", "đồng", "dong", "đ", "₫"]),
];

impl Currency {
    pub fn of(locale: Locale) -> Self {
        match locale {
            Locale::Vi => Self::Dong,
            Locale::EnUs => Self::Dollar,
            Locale::EnGb => Self::Pound,
        }
    }

    /// Returns folded text without a currency before it, after it or both, and that currency.
    pub fn split_off(text: &str) -> (&str, Option<Self>) {
        let found = SIGNS.iter().find_map(|&(currency, signs)| {
            let after_sign = signs.iter().find_map(|sign| text.strip_prefix(sign));
            let before_sign = signs.iter().find_map(|sign| after_sign.unwrap_or(text).strip_suffix(sign));
            Some((before_sign.or(after_sign)?, currency))
        });
        // A bare `d` is đồng only after an amount. Before one it is a code, as in the room D5.
        let typed_plainly =
            || Some((text.strip_suffix('d').filter(|_| !text.ends_with("thousand"))?, Self::Dong));
        found.or_else(typed_plainly).map_or((text, None), |(rest, currency)| (rest.trim(), Some(currency)))
    }
}
