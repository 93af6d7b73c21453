//! What learned rules are worth on a new lead.
//!
//! The AUC, whom to call and the conversion at each score all come from leads that were held out of the learning.
//! Only the figures of single rules are of the leads that they were fitted to.

use std::collections::{BTreeSet, HashSet};

use domain::{
    rules::{Rule, ScoringConfig},
    values::ids::ItemId,
};
use serde::Serialize;

use super::{
    Comparison, Concern, Ranking, Report, RuleStatistics, Warning,
    report::Parts,
    review::hindsight_concerns,
    rule_set::{Measured, Review, mute},
};
use crate::{
    Error,
    history::{Column, Content, History, LeftOut, Note, Origin, Screening, auc_alone},
    learn::{self, Finding, Learned},
};

/// A column that ranks leads this well by itself deserves a second look.
const STRONG_AUC: f64 = 0.8;

#[derive(Serialize)]
pub struct Learning {
    #[serde(skip)]
    pub finding: Finding,
    pub provisional: bool,
    /// The AUC on the leads that the rules were fitted to, which flatters them.
    pub training_auc: Option<f64>,
    /// How many later leads the AUC is from. It is null where it is from folds of all leads.
    pub later_leads: Option<u64>,
    /// The columns that could have been used, and made no difference.
    pub unused_columns: Vec<String>,
    /// Each starting rule whose points have moved. One that has lost them all is not among the rules any more.
    pub moved_rules: Vec<MovedRule>,
    #[serde(skip)]
    pub starting_ids: HashSet<ItemId>,
    #[serde(skip)]
    pub left_out: Vec<LeftOut>,
}

#[derive(Serialize)]
pub struct MovedRule {
    pub rule_id: ItemId,
    pub from: i32,
    pub to: i32,
}

/// `learned` must come from this `history`, `screening` and `start`.
pub fn suggestion(
    history: &History,
    screening: &Screening,
    start: &ScoringConfig,
    learned: &Learned,
    mut origin: Origin,
) -> Result<Report, Error> {
    let Learned { config, finding, held_out, is_from_later_leads, .. } = learned;
    // A chat holds no hindsight if every buyer is known to have bought after it was cut.
    let are_chats_early = !origin.notes.iter().any(|note| matches!(note, Note::WithoutOutcomeDate(_)));
    let is_untested: Vec<bool> =
        config.rules().iter().map(|rule| rule.fields().any(|field| screening.hides(field))).collect();
    let has_chats = history.columns().iter().any(|column| column.field.activity().is_some());
    let needs_chats = |rule: &Rule| !has_chats && rule.fields().any(|field| field.activity().is_some());
    let review = |(rule, &is_untested): (&Rule, &bool)| match is_untested || needs_chats(rule) {
        true => Review { concerns: vec![Concern::Untested], is_screened: true },
        // Only a column that was kept can still be a leak.
        false => Review {
            concerns: hindsight_concerns(rule, history),
            is_screened: are_chats_early || rule.fields().all(|field| field.profile_path().is_some()),
        },
    };
    let known = config.rules().iter().zip(&is_untested).map(review).collect();
    let testable = history.settle_dates(&mute(config, &is_untested));
    let measured = Measured::new(&mut &*history, (&testable, known), None, Some(history.all()))?;

    let pairs = learn::compare(held_out, |lead| history.decided()[lead].converted());
    let (ranking, against) = match finding.has_new_rules() {
        true => {
            let against = Comparison::new(start, &pairs, false).filter(|_| !start.rules().is_empty());
            (Ranking::expected(&measured.scores, &pairs.first()), against)
        }
        false => (Ranking::new(&measured.scores, measured.scores.estimate()), None),
    };

    let is_read = |column: &&Column| {
        config.fields().iter().any(|field| history.column(field).is_some_and(|it| it.field == column.field))
    };
    let (used, unused): (Vec<_>, Vec<_>) =
        screening.usable.iter().map(|&it| &history.columns()[it]).partition(is_read);
    let strong = used.into_iter().filter_map(|column| {
        let auc = auc_alone(column).filter(|&auc| auc >= STRONG_AUC)?;
        Some(Concern::StrongColumn { name: column.name().to_owned(), auc }.warn(None))
    });
    let warnings = strong.chain(worth_saying(measured.warnings, *finding)).collect();
    // Where the points were just fitted, a rule that does not help on these very leads is no finding.
    let as_suggested = |(statistics, rule): (RuleStatistics, &Rule)| RuleStatistics {
        rule: rule.clone(),
        points: rule.points,
        harmful: statistics.harmful && !finding.has_new_rules(),
        ..statistics
    };
    let was_tried = matches!(finding, Finding::Firm | Finding::Provisional | Finding::NoSignal);
    let learning = Learning {
        finding: *finding,
        provisional: *finding == Finding::Provisional,
        training_auc: measured.scores.auc(),
        later_leads: (*is_from_later_leads && finding.has_new_rules()).then_some(held_out.len() as u64),
        unused_columns: unused
            .iter()
            .filter(|it| was_tried && it.field.profile_path().is_some())
            .map(|column| column.name().to_owned())
            .collect(),
        moved_rules: moved_rules(start, config),
        starting_ids: start.rules().iter().map(|rule| rule.id.clone()).collect(),
        left_out: screening.left_out.clone(),
    };
    origin.notes.extend(notes(history));
    // Where a rule reads the column, its warning says so.
    origin.notes.extend(unused.iter().filter_map(|column| unreadable_numbers(column, history)));
    let parts = Parts {
        auc_without_leaks: measured.auc_without_leaks,
        against,
        rules: measured.rules.into_iter().zip(config.rules()).map(as_suggested).collect(),
        warnings,
        learning: Some(learning),
        ..Parts::of(config)
    };
    Ok(Report::new(ranking, origin, parts))
}

/// Several rules on one column fail on the same cells, and fitted points have their sign for a reason.
fn worth_saying(warnings: Vec<Warning>, finding: Finding) -> impl Iterator<Item = Warning> {
    let mut unreadable_fields = BTreeSet::new();
    warnings.into_iter().filter(move |warning| match &warning.concern {
        Concern::Unreadable { first: Some(first), .. } => unreadable_fields.insert(first.field.clone()),
        Concern::WrongSign { .. } => !finding.has_new_rules(),
        _ => true,
    })
}

fn moved_rules(start: &ScoringConfig, config: &ScoringConfig) -> Vec<MovedRule> {
    let moved = |old: &Rule| {
        let to = config.rules().iter().find(|rule| rule.id == old.id).map_or(0, |rule| rule.points);
        (to != old.points).then(|| MovedRule { rule_id: old.id.clone(), from: old.points, to })
    };
    start.rules().iter().filter_map(moved).collect()
}

fn unreadable_numbers(column: &Column, history: &History) -> Option<Note> {
    let Content::Numbers(numbers) = &column.content else { return None };
    let values = column.values.iter().zip(numbers).skip(1);
    let unreadable =
        values.filter(|(value, number)| number.is_none() && value.tally.leads > 0).map(|it| it.0);
    let example = unreadable.clone().next()?.text().into_owned();
    let leads = history.scale(unreadable.map(|value| value.tally).sum()).leads;
    Some(Note::UnreadableNumbers { column: column.name().to_owned(), leads, example })
}

fn notes(history: &History) -> impl Iterator<Item = Note> {
    let (sampled, all) = (history.decided().len() as u64, history.all().leads);
    let old_enough = history.old_enough().into_iter().map(|lead| history.decided()[lead].converted());
    let too_young = all.saturating_sub(history.scale(old_enough.collect()).leads);
    let notes = [
        (sampled < all).then_some(Note::Sampled { sampled, all }),
        (too_young > 0).then_some(Note::TooYoung(too_young)),
    ];
    notes.into_iter().flatten()
}
