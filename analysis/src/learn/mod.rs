//! Leads become a few readable rules that rank them nearly as well as a black box.
//!
//! Rules that are fitted straight to outcomes chase luck, since each is picked as the best of thousands. So a teacher
//! first estimates each lead's log-odds: the starting rules, then an additive model with cautious priors, then as
//! many small trees as help. Rules are chosen one at a time to imitate those estimates, which have far less noise.
//!
//! All of that is repeated on five folds, and on the earlier leads alone. The leads that each attempt holds out choose
//! the number of trees, and show what the rules are worth. Nothing depends on the clock or the number of cores.

mod additive;
mod attempt;
mod bins;
mod boost;
mod conditions;
mod config;
mod cuts;
mod data;
mod folds;
mod grouping;
mod lead_set;
mod least_squares;
mod phrases;
mod prior;
mod scorecard;
mod search;
mod signal;
mod split;
mod start;

use std::{panic, thread};

use domain::rules::{Condition, ScoringConfig};

pub use self::phrases::Phrases;
use self::{
    attempt::Attempt,
    boost::Booster,
    data::Dataset,
    folds::{Division, FOLDS},
    start::Start,
};
use crate::{
    history::{History, Screening},
    statistics::{PairedHistogram, SIGNIFICANT, Tally},
};

/// The fewest converted leads, and the fewest lost ones: one for each fold.
pub const MIN_LEADS_PER_OUTCOME: u64 = FOLDS as u64;
/// With fewer leads than this, or fewer of either outcome, rules are provisional.
const ENOUGH_LEADS: u64 = 300;
const ENOUGH_OF_EACH_OUTCOME: u64 = 50;
/// A file gets one new rule for this many leads, but always room for a few.
const LEADS_PER_RULE: usize = 20;
const FEW_RULES: usize = 8;
/// Where starting rules are dropped, this many places are freed for new ones.
const ROOM_AFTER_DROPPING: usize = 5;
const TREES_PER_ROUND: usize = 10;
const MAX_ROUNDS: usize = 30;
/// Boosting stops after this many rounds without a gain on the held-out leads.
const MAX_IDLE_ROUNDS: usize = 3;
/// The log loss that a round must save, so that a few lucky leads do not earn it.
const MIN_ROUND_GAIN: f64 = 1.0;
/// The standard errors of a held-out gain that is beyond doubt. It is more than the usual 1.96, because the folds
/// train on each other's leads.
const FIRM_SIGNAL: f64 = 3.3;

/// A condition that a rule may be made of, beside those on the columns.
pub struct Candidate {
    pub condition: Condition,
    /// The positions of all the decided leads that meet it, held-out ones too.
    pub matched: Vec<usize>,
    /// The log-odds that it adds. It was chosen for fitting the outcomes, so fitting it to them again would flatter it.
    pub effect: f64,
}

pub struct Learner<'a> {
    /// The rules to start from, which may be none. The result keeps this config's weights, groups and options.
    pub start: &'a ScoringConfig,
    pub max_rules: usize,
    /// If this is false, more starting rules than `max_rules` are all kept, and only their points move.
    pub may_drop_rules: bool,
    /// Every attempt chooses among these anew, so that what it finds by luck cannot flatter the held-out figures.
    pub phrases: Option<&'a Phrases>,
    /// If this is false, the attempts are made one after another on the calling thread.
    pub is_parallel: bool,
    /// Is told the share of the work that is done.
    pub on_progress: &'a dyn Fn(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The leads bear the new rules out.
    Firm,
    /// A signal is likely, but the leads are few.
    Provisional,
    /// The leads show nothing beyond the starting rules, which are returned as they were. So it is in the next two.
    NoSignal,
    TooFewLeads,
    NoColumns,
}

/// A lead's percentile among the leads that one attempt did not learn from.
#[derive(Clone, Copy)]
pub struct HeldOut {
    /// Its position among the history's decided leads.
    pub lead: usize,
    pub rank: u8,
    /// Its percentile by the starting rules.
    pub starting_rank: u8,
}

pub struct Learned {
    /// New rules have no description.
    pub config: ScoringConfig,
    pub finding: Finding,
    /// The later leads where that is possible, and otherwise all leads, fold by fold. It is empty if nothing was tried.
    pub held_out: Vec<HeldOut>,
    pub is_from_later_leads: bool,
    pub of_folds: Vec<HeldOut>,
    /// It is true where the folds show a gain over the starting rules that is beyond doubt.
    pub is_firm: bool,
}

impl Learned {
    pub fn unchanged(start: &ScoringConfig, finding: Finding) -> Self {
        let (held_out, of_folds) = (Vec::new(), Vec::new());
        Self {
            config: start.clone(),
            finding,
            held_out,
            is_from_later_leads: false,
            of_folds,
            is_firm: false,
        }
    }
}

impl Finding {
    pub fn has_new_rules(self) -> bool {
        matches!(self, Self::Firm | Self::Provisional)
    }
}

impl Learner<'_> {
    pub fn learn(&self, history: &History, screening: &Screening) -> Learned {
        let unchanged = |finding| Learned::unchanged(self.start, finding);
        let converted: Vec<bool> = history.decided().iter().map(|lead| lead.converted()).collect();
        let leads = history.old_enough();
        let tally: Tally = leads.iter().map(|&lead| converted[lead]).collect();
        if tally.rarer() < MIN_LEADS_PER_OUTCOME {
            return unchanged(Finding::TooFewLeads);
        }
        let present = Start::new(self.start, history, screening);
        let is_too_long = self.may_drop_rules && self.start.rules().len() > self.max_rules;
        let shorter = is_too_long.then(|| present.weightiest(self.max_rules - ROOM_AFTER_DROPPING));
        let shorter = shorter.as_ref().map(|config| Start::new(config, history, screening));
        let start = shorter.as_ref().unwrap_or(&present);
        let (features, meanings) = bins::of_columns(history, screening, self.start.timezone);
        let shared = Dataset { features: start.features().chain(features).collect(), converted };

        // The folds come first, then the attempt with all leads, and then any with the earlier ones.
        let mut divisions = folds::at_random(&leads, &shared.converted);
        divisions.push(Division { training: leads.clone(), held_out: Vec::new() });
        divisions.extend(folds::by_time(&leads, history));
        let (phrases, is_parallel) = (self.phrases, self.is_parallel);
        if shared.features.is_empty() && phrases.is_none() {
            return unchanged(Finding::NoColumns);
        }
        let attempts =
            map(divisions, is_parallel, |division| Attempt::new(division, &shared, phrases, start));
        let room = self.start.rules().len() + FEW_RULES.max(leads.len() / LEADS_PER_RULE);
        let max_rules = self.max_rules.min(room);
        let taught = attempts.iter().zip(teach(&attempts, is_parallel, self.on_progress));
        let scorecards =
            map(taught, is_parallel, |(attempt, log_odds)| attempt.imitate(&log_odds, max_rules));
        (self.on_progress)(1.0);

        let held_out = |attempt: usize| attempts[attempt].rank_held_out(&scorecards[attempt], &present);
        let of_folds: Vec<HeldOut> = (0..FOLDS).flat_map(held_out).collect();
        let is_firm = is_firm_gain(&of_folds, &shared.converted);
        let is_likely = || {
            let offset = start.offset(&shared.converted, &leads).log_odds;
            let offset: Vec<f64> = leads.iter().map(|&lead| offset[lead]).collect();
            signal::is_likely(&shared.select(&leads), &offset, start.belief())
        };
        let scorecard = &scorecards[FOLDS];
        let is_new = !scorecard.rules.is_empty() || scorecard.starting_points != start.points();
        let finding = match is_too_long || (is_new && (is_firm || is_likely())) {
            false => Finding::NoSignal,
            true if is_firm && tally.leads >= ENOUGH_LEADS && tally.rarer() >= ENOUGH_OF_EACH_OUTCOME => {
                Finding::Firm
            }
            true => Finding::Provisional,
        };
        let config = match finding {
            Finding::NoSignal => self.start.clone(),
            _ => config::build(scorecard, start, &meanings, &attempts[FOLDS].candidates, finding),
        };
        let is_from_later_leads = attempts.len() > FOLDS + 1;
        let held_out = if is_from_later_leads { held_out(FOLDS + 1) } else { of_folds.clone() };
        Learned { config, finding, held_out, is_from_later_leads, of_folds, is_firm }
    }
}

/// Returns each attempt's log-odds for all leads, after the number of trees that is best for the folds together.
fn teach(attempts: &[Attempt], is_parallel: bool, on_progress: &dyn Fn(f64)) -> Vec<Vec<f64>> {
    let mut boosters: Vec<Booster> = map(attempts, is_parallel, Attempt::booster);
    let loss = |boosters: &[Booster]| -> f64 {
        boosters.iter().zip(&attempts[..FOLDS]).map(|(booster, it)| booster.loss(&it.division.held_out)).sum()
    };
    let log_odds = |boosters: &[Booster]| boosters.iter().map(|it| it.log_odds.clone()).collect();
    let (mut best_loss, mut best_round, mut best) = (loss(&boosters), 0, log_odds(&boosters));
    for round in 1..=MAX_ROUNDS {
        on_progress(0.8 * round as f64 / MAX_ROUNDS as f64);
        map(&mut boosters, is_parallel, |booster| (0..TREES_PER_ROUND).for_each(|_| booster.add_tree()));
        let loss = loss(&boosters);
        if loss < best_loss - MIN_ROUND_GAIN {
            (best_loss, best_round, best) = (loss, round, log_odds(&boosters));
        } else if round >= best_round + MAX_IDLE_ROUNDS {
            break;
        }
    }
    best
}

/// Counts the leads by their rank under the new rules and under the starting ones.
pub fn compare(held_out: &[HeldOut], converted: impl Fn(usize) -> bool) -> PairedHistogram {
    let mut pairs = PairedHistogram::default();
    held_out.iter().for_each(|it| pairs.count(it.rank, it.starting_rank, converted(it.lead)));
    pairs
}

fn is_firm_gain(held_out: &[HeldOut], converted: &[bool]) -> bool {
    let pairs = compare(held_out, |lead| converted[lead]);
    let beats_start = pairs.difference().is_some_and(|gain| {
        let standard_error = (gain.difference_interval[1] - gain.auc_difference) / SIGNIFICANT;
        gain.auc_difference > FIRM_SIGNAL * standard_error
    });
    beats_start && pairs.first().estimate().is_some_and(|estimate| estimate.z_score() > FIRM_SIGNAL)
}

fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    is_parallel: bool,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if !is_parallel {
        return items.into_iter().map(work).collect();
    }
    thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    })
}
