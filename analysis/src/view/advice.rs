//! The answers that a report opens with: whether to trust the scores, whom to call, and what to change.

use domain::values::{ids::ItemId, text::excerpt};
use wording::{Conjunction, Language, quote, say};

use super::{
    remarks::{MAX_NAME_CHARS, WordedWarning},
    rules::describe,
};
use crate::{
    learn::{Finding, MIN_LEADS_PER_OUTCOME},
    measure::{BlendReport, Comparison, Concern, Learning, Report, RuleStatistics, Trust},
};

const MAX_RULE_CHARS: usize = 70;

pub fn trust(report: &Report, language: Language) -> Vec<String> {
    let learning = report.parts.learning.as_ref();
    let verdict = match report.trust {
        Trust::OneOutcome => say!(language, "trust-one-outcome"),
        Trust::Leak => say!(language, "trust-leak"),
        Trust::NoRules => no_rules(report, language),
        Trust::Provisional => say!(language, "trust-provisional"),
        Trust::TooFewLeads => say!(language, "trust-too-few"),
        Trust::Backwards => say!(language, "trust-backwards"),
        Trust::Chance => say!(language, "trust-chance"),
        Trust::Weak => say!(language, "trust-weak"),
        Trust::Fair => say!(language, "trust-fair"),
        Trust::Good => say!(language, "trust-good"),
        Trust::VeryGood => say!(language, "trust-very-good"),
        Trust::TooGood => say!(language, "trust-too-good"),
    };
    let in_a_hundred = |auc: f64| (100.0 * auc).round();
    let basis = match (report.trust, report.ranking.auc) {
        (Trust::Leak, _) => report
            .parts
            .auc_without_leaks
            .map(|auc| say!(language, "trust-without-leaks", times = in_a_hundred(auc))),
        (Trust::NoRules | Trust::TooFewLeads, _) | (_, None) => None,
        (_, Some(auc)) => Some(say!(language, "trust-pairs", times = in_a_hundred(auc))),
    };
    let held_out = learning.filter(|it| it.finding.has_new_rules()).map(|it| match it.later_leads {
        Some(leads) => say!(language, "trust-later-leads", leads = leads),
        None => say!(language, "trust-held-out"),
    });
    let comparison = report.parts.against.as_ref().map(|it| comparison(it, learning.is_some(), language));
    [Some(verdict), basis, held_out].into_iter().flatten().chain(comparison.into_iter().flatten()).collect()
}

fn no_rules(report: &Report, language: Language) -> String {
    let (converted, lost) = (report.ranking.converted, report.ranking.leads - report.ranking.converted);
    match report.parts.learning.as_ref().map(|learning| learning.finding) {
        Some(Finding::TooFewLeads) => {
            say!(
                language,
                "trust-no-rules-few",
                least = MIN_LEADS_PER_OUTCOME,
                converted = converted,
                lost = lost
            )
        }
        Some(Finding::NoColumns) => say!(language, "trust-no-rules-columns"),
        _ => say!(language, "trust-no-rules-signal"),
    }
}

fn comparison(other: &Comparison, is_with_start: bool, language: Language) -> Vec<String> {
    let is_better = other.difference.auc_difference > 0.0;
    let finding = match (other.difference.beyond_chance, is_with_start) {
        (true, false) if is_better => say!(language, "against-better"),
        (true, false) => say!(language, "against-worse"),
        (false, false) => say!(language, "against-alike"),
        (true, true) if is_better => say!(language, "start-better"),
        (true, true) => say!(language, "start-worse"),
        (false, true) => say!(language, "start-alike"),
    };
    other
        .without_leaks
        .then(|| say!(language, "against-without-leaks"))
        .into_iter()
        .chain([finding])
        .collect()
}

pub fn call(report: &Report, language: Language) -> Vec<String> {
    let Some(cutoff) = &report.call else { return vec![say!(language, "call-nobody")] };
    let percent = |share: f64| language.percent(share, 0);
    // Whole percentages would make 4.4% and 3.6% look alike.
    let rate =
        |rate: Option<f64>| rate.map(|it| language.percent(it, usize::from(it < 0.1))).unwrap_or_default();
    let (leads, buyers) = (percent(cutoff.gain.share_of_leads), percent(cutoff.gain.share_of_conversions));
    let (own, all) = (rate(cutoff.conversion.conversion_rate), rate(report.ranking.conversion_rate));
    let whom = [
        say!(language, "call-from", score = cutoff.gain.min_score),
        say!(language, "call-reach", leads = leads, buyers = buyers),
        say!(language, "call-rate", rate = own, all = all),
    ];
    whom.into_iter().chain(weightiest_rules(report, language)).collect()
}

/// Says why a lead is among those to call, by the rules that spread the scores most.
fn weightiest_rules(report: &Report, language: Language) -> impl Iterator<Item = String> {
    let spread = |rule: &RuleStatistics| {
        let share = rule.matched as f64 / report.ranking.leads as f64;
        f64::from(rule.points.abs()) * (share * (1.0 - share)).sqrt()
    };
    let mut helpful: Vec<_> = report
        .parts
        .rules
        .iter()
        .filter(|it| {
            !it.harmful && spread(it) > 0.0 && !rules_with(report, is_untested).any(|id| *id == it.rule_id)
        })
        .collect();
    helpful.sort_by(|a, b| spread(b).total_cmp(&spread(a)));
    let words = |sign: i32| {
        let of_sign = helpful.iter().filter(move |rule| rule.points.signum() == sign);
        of_sign.map(move |it| format!("{} ({:+})", in_brief(&describe(&it.rule, language)), it.points))
    };
    let raising: Vec<String> = words(1).take(2).collect();
    let raised = (!raising.is_empty()).then(|| say!(language, "call-raised-by", rules = raising.join("; ")));
    let lowered = words(-1).next().map(|rule| say!(language, "call-lowered-by", rule = rule));
    raised.into_iter().chain(lowered)
}

/// A long list is cut between its items.
fn in_brief(rule: &str) -> String {
    let brief = excerpt(rule, MAX_RULE_CHARS);
    match brief.rsplit_once(", ") {
        Some((whole_items, _)) if brief != rule => format!("{whole_items}, …"),
        _ => brief,
    }
}

/// Says what is wrong with the rules. Leaks come first, since they decide what the rest is worth.
pub fn faults(report: &Report, language: Language) -> Vec<String> {
    // A whole set of chat rules may be untested or match nobody, and one sentence does for them all.
    let several = |has: fn(&Concern) -> bool| {
        let names: Vec<_> = rules_with(report, has).map(|id| quote(id.as_str(), MAX_NAME_CHARS)).collect();
        (names.len() > 1).then(|| language.list(names, Conjunction::And))
    };
    let of_untested = several(is_untested).map(|rules| say!(language, "change-untested", rules = rules));
    let of_idle = several(is_idle).map(|rules| say!(language, "change-idle", rules = rules));
    let is_told =
        |concern| (of_untested.is_some() && is_untested(concern)) || (of_idle.is_some() && is_idle(concern));
    let warnings = report.parts.warnings.iter().filter(|it| !is_told(&it.concern));
    let (leaks, others): (Vec<_>, Vec<_>) = warnings.partition(|it| it.concern.is_leak());
    let warnings =
        leaks.into_iter().chain(others).map(|warning| WordedWarning::new(warning, language).message);
    let is_warned_of = |id| report.parts.warnings.iter().any(|warning| warning.rule_id.as_ref() == Some(id));
    let harmful = report.parts.rules.iter().filter(|rule| rule.harmful && !is_warned_of(&rule.rule_id));
    let harmful =
        harmful.map(|it| say!(language, "change-harmful", rule = quote(it.rule_id.as_str(), MAX_NAME_CHARS)));
    warnings.chain(harmful).chain(of_idle).chain(of_untested).collect()
}

pub fn changes(report: &Report, language: Language) -> Vec<String> {
    let of_learning = report.parts.learning.iter().flat_map(|it| after_learning(report, it, language));
    let of_blend = report.parts.blend.iter().filter_map(|blend| ai_weight(blend, language));
    let changes: Vec<String> = of_learning.chain(faults(report, language)).chain(of_blend).collect();
    if changes.is_empty() { vec![say!(language, "change-nothing")] } else { changes }
}

fn rules_with(report: &Report, has: fn(&Concern) -> bool) -> impl Iterator<Item = &ItemId> {
    let warnings = report.parts.warnings.iter().filter(move |warning| has(&warning.concern));
    warnings.filter_map(|warning| warning.rule_id.as_ref())
}

fn is_untested(concern: &Concern) -> bool {
    matches!(concern, Concern::Untested)
}

fn is_idle(concern: &Concern) -> bool {
    matches!(concern, Concern::NeverFires)
}

fn after_learning(report: &Report, learning: &Learning, language: Language) -> Vec<String> {
    let new = report.parts.rules.iter().filter(|rule| !learning.starting_ids.contains(&rule.rule_id)).count();
    let first = match (learning.finding.has_new_rules(), learning.starting_ids.is_empty()) {
        (true, true) => say!(language, "change-use-rules", count = new),
        (true, false) => say!(language, "change-moved-rules", moved = learning.moved_rules.len(), new = new),
        (false, true) => say!(language, "change-collect-more"),
        (false, false) => say!(language, "change-keep-rules"),
    };
    let dropped = learning.moved_rules.iter().filter(|rule| rule.to == 0);
    let dropped =
        dropped.map(|it| say!(language, "change-dropped", rule = quote(it.rule_id.as_str(), MAX_NAME_CHARS)));
    let again = learning.provisional.then(|| say!(language, "change-learn-again"));
    let columns = learning.unused_columns.iter().map(|column| quote(column, MAX_NAME_CHARS));
    let unused = (!learning.unused_columns.is_empty())
        .then(|| say!(language, "change-unused-columns", columns = language.list(columns, Conjunction::And)));
    [first].into_iter().chain(dropped).chain(again).chain(unused).collect()
}

pub fn ai_weight(blend: &BlendReport, language: Language) -> Option<String> {
    let (best, [low, high], gain) = (blend.best_ai_weight?, blend.ai_weight_interval?, blend.ai_gain?);
    let ([best, low, high], leads) =
        ([best, low, high].map(|it| language.decimal(it, 2)), blend.leads_with_ai_score);
    Some(match gain.beyond_chance {
        true => say!(language, "change-ai-helps", leads = leads, best = best, low = low, high = high),
        false => say!(language, "change-ai-unproven", leads = leads),
    })
}
