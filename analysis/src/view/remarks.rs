//! Warnings, notes and the reasons for leaving a column out, in words.

use domain::values::ids::ItemId;
use serde::Serialize;
use wording::{Conjunction, Language, quote, say};

use crate::{
    history::{Exclusion, Leak, Note, Reason, Sensitive},
    measure::{Concern, Rates, Warning},
};

pub const MAX_NAME_CHARS: usize = 60;

#[derive(Debug, Serialize)]
pub struct WordedWarning {
    pub code: &'static str,
    pub rule_id: Option<ItemId>,
    pub message: String,
}

impl WordedWarning {
    pub fn new(warning: &Warning, language: Language) -> Self {
        Self { code: warning.code(), rule_id: warning.rule_id.clone(), message: message(warning, language) }
    }
}

fn name(text: &str) -> String {
    quote(text, MAX_NAME_CHARS)
}

fn message(warning: &Warning, language: Language) -> String {
    let rule = warning.rule_id.as_ref().map(|id| name(id.as_str())).unwrap_or_default();
    let percent = |share: f64| language.percent(share, 1);
    match &warning.concern {
        Concern::OneOutcome { all_converted: true } => say!(language, "warning-all-converted"),
        Concern::OneOutcome { all_converted: false } => say!(language, "warning-none-converted"),
        Concern::UnseenPositive(value) | Concern::UnseenNegative(value) | Concern::UnseenOpen(value) => {
            say!(language, "warning-unseen-outcome", value = name(value))
        }
        Concern::WorseThanChance => say!(language, "warning-worse-than-chance"),
        Concern::HeldAtLimit { limit: 0, share } => {
            say!(language, "warning-held-at-0", share = percent(*share))
        }
        Concern::HeldAtLimit { share, .. } => say!(language, "warning-held-at-100", share = percent(*share)),
        Concern::AgesFromNow => say!(language, "warning-ages-from-now"),
        Concern::AsOfFarFromData { as_of, latest } => {
            say!(
                language,
                "warning-far-from-data",
                day = language.date(*as_of),
                latest = language.date(*latest)
            )
        }
        Concern::StrongColumn { name: column, .. } => {
            say!(language, "warning-strong-column", column = name(column))
        }
        Concern::AgainstRules(inner) => {
            say!(language, "warning-other-set", warning = message(inner, language))
        }
        Concern::MissingColumn { name: column, nearest: Some(nearest) } => {
            say!(
                language,
                "warning-misspelt-column",
                rule = rule,
                column = name(column),
                nearest = name(nearest)
            )
        }
        Concern::MissingColumn { name: column, nearest: None } => {
            say!(language, "warning-missing-column", rule = rule, column = name(column))
        }
        Concern::ReadsActivity { field } => {
            say!(language, "warning-reads-activity", rule = rule, field = field.as_str())
        }
        Concern::ReadsOutcome => say!(language, "warning-reads-outcome", rule = rule),
        Concern::ReadsDate { column } => {
            say!(language, "warning-reads-date", rule = rule, column = name(column))
        }
        Concern::ReadsLateColumn { column, evidence } => {
            let evidence = leak(*evidence, language);
            say!(language, "warning-late-column", rule = rule, column = name(column), evidence = evidence)
        }
        Concern::Untested => say!(language, "warning-untested", rule = rule),
        Concern::Unreadable { leads, first: Some(first) } if !first.value.is_empty() => {
            let (leads, value, reason) = (*leads, name(&first.value), language.unreadable(first));
            say!(language, "warning-unreadable", rule = rule, leads = leads, value = value, reason = reason)
        }
        Concern::Unreadable { leads, .. } => say!(language, "warning-no-time", rule = rule, leads = *leads),
        Concern::UnreadableValues { leads } => {
            say!(language, "warning-unreadable-values", rule = rule, leads = *leads)
        }
        Concern::NeverFires => say!(language, "warning-never-fires", rule = rule),
        Concern::AlwaysFires => say!(language, "warning-always-fires", rule = rule),
        Concern::LikelyLeak(Rates(own, others)) => {
            say!(
                language,
                "warning-likely-leak",
                rule = rule,
                rate = percent(*own),
                others = percent(*others)
            )
        }
        Concern::WrongSign { points, rates: Rates(own, others) } => {
            let (points, rate, others) = (format!("{points:+}"), percent(*own), percent(*others));
            say!(language, "warning-wrong-sign", rule = rule, points = points, rate = rate, others = others)
        }
    }
}

fn leak(evidence: Leak, language: Language) -> String {
    let percent = |share: f64| language.percent(share, usize::from(share > 0.0 && share < 0.1));
    match evidence {
        Leak::FilledInLate { of_new, of_decided } => {
            say!(language, "leak-late", new = percent(of_new), decided = percent(of_decided))
        }
        Leak::Presence { rate, others } => {
            say!(language, "leak-presence", rate = percent(rate), others = percent(others))
        }
        Leak::Values { rate, others } => {
            say!(language, "leak-values", rate = percent(rate), others = percent(others))
        }
        Leak::RanksAlone { .. } => say!(language, "leak-ranks-alone"),
        Leak::Name => say!(language, "leak-name"),
    }
}

pub fn reason(reason: Reason, language: Language) -> String {
    match reason {
        Reason::Ignored => say!(language, "left-out-ignored"),
        Reason::NoNameOfItsOwn => say!(language, "left-out-no-name"),
        Reason::Empty => say!(language, "left-out-empty"),
        Reason::Constant => say!(language, "left-out-constant"),
        Reason::Dates => say!(language, "left-out-dates"),
        Reason::UnclearDates => say!(language, "left-out-unclear-dates"),
        Reason::UnclearNumbers => say!(language, "left-out-unclear-numbers"),
        Reason::Id => say!(language, "left-out-id"),
        Reason::Name => say!(language, "left-out-name"),
        Reason::Contact => say!(language, "left-out-contact"),
        Reason::FreeText => say!(language, "left-out-free-text"),
        Reason::Staff => say!(language, "left-out-staff"),
        Reason::TooVaried => say!(language, "left-out-too-varied"),
        Reason::Sensitive(Sensitive::Gender) => say!(language, "left-out-gender"),
        Reason::Sensitive(Sensitive::Religion) => say!(language, "left-out-religion"),
        Reason::Sensitive(Sensitive::Ethnicity) => say!(language, "left-out-ethnicity"),
        Reason::Sensitive(Sensitive::Health) => say!(language, "left-out-health"),
        Reason::Sensitive(Sensitive::SexualOrientation) => say!(language, "left-out-sexual-orientation"),
        Reason::Leak(evidence) => say!(language, "left-out-leak", evidence = leak(evidence, language)),
    }
}

pub fn exclusion(exclusion: Exclusion, language: Language) -> String {
    match exclusion {
        Exclusion::NoSnapshot => say!(language, "excluded-no-snapshot"),
        Exclusion::BeginningMissing => say!(language, "excluded-beginning-missing"),
        Exclusion::DecidedEarly => say!(language, "excluded-decided-early"),
        Exclusion::TooYoung => say!(language, "excluded-too-young"),
        Exclusion::StillOpen => say!(language, "excluded-still-open"),
    }
}

pub fn note(note: &Note, language: Language) -> String {
    match *note {
        Note::Sheet(ref words) => words.clone(),
        Note::RepeatedRows(rows) => say!(language, "note-repeated-rows", count = rows),
        Note::Sampled { sampled, all } => say!(language, "note-sampled", sampled = sampled, all = all),
        Note::OptionsSet(notation) => {
            let locale = notation.locale.map(|locale| format!("locale \"{locale}\""));
            let separator = notation.thousands_separator.map(|it| format!("thousands_separator \"{it}\""));
            say!(
                language,
                "note-options-set",
                options = language.list(locale.into_iter().chain(separator), Conjunction::And)
            )
        }
        Note::UnreadableNumbers { ref column, leads, ref example } => say!(
            language,
            "note-unreadable-numbers",
            column = name(column),
            value = name(example),
            count = leads
        ),
        Note::TooYoung(leads) => say!(language, "note-too-young", count = leads),
        Note::WithoutId(leads) => say!(language, "note-without-id", count = leads),
        Note::WithoutRun(leads) => say!(language, "note-without-run", count = leads),
        Note::DecidedEarly(leads) => say!(language, "note-decided-early", count = leads),
        Note::WithoutOutcomeDate(leads) => say!(language, "note-without-outcome-date", count = leads),
        Note::Excluded(why, leads) => {
            say!(language, "note-excluded", count = leads, reason = exclusion(why, language))
        }
        Note::OpenCountedAsLost(leads) => say!(language, "note-open-as-lost", count = leads),
        Note::RunsOfOtherLeads(runs) => say!(language, "note-other-runs", count = runs),
    }
}
