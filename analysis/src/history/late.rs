//! Finding columns that a new lead does not have yet, by comparing decided leads with the open and the newest ones.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{Column, Content, History, Leak, Outcome};
use crate::statistics::{Tally, odds_ratio};

/// The shares of the leads that are tried as the newest, since nothing says how soon staff fill a column in.
const NEWEST_SHARES: [f64; 4] = [0.02, 0.05, 0.1, 0.2];
const MIN_NEW_LEADS: usize = 12;
/// The standard errors by which new leads must lack the column more often than decided ones do.
const MIN_SHORTFALL: f64 = 3.3;
/// They must also have it at most this often, as a share of how often decided ones do.
const MAX_SHARE_FILLED: f64 = 0.85;
/// The won or the lost leads must have it with this many times the odds. A change of campaigns makes less difference.
const MIN_ODDS_RATIO: f64 = 5.0;
/// A value is a form's default if nearly all new leads have it, and some old ones still do.
const DEFAULT_SHARES: (f64, f64) = (0.9, 0.05);

/// Groups of leads that look as new ones do.
pub struct NewLeads<'a> {
    history: &'a History,
    /// Each group says of every lead whether it belongs.
    groups: Vec<Vec<bool>>,
    /// The older half of the leads, or all decided ones where there are no times.
    old: Vec<usize>,
}

impl<'a> NewLeads<'a> {
    pub fn of(history: &'a History) -> Self {
        let leads = &history.leads;
        let mut dated: Vec<usize> = (0..leads.len()).filter(|&it| leads[it].created_at.is_some()).collect();
        dated.sort_by_key(|&lead| Reverse(leads[lead].created_at));
        let newest = NEWEST_SHARES.into_iter().filter_map(|share| {
            let from = leads[*dated.get((share * dated.len() as f64) as usize)?].created_at;
            Some(leads.iter().map(|lead| lead.created_at >= from).collect())
        });
        let open = leads.iter().map(|lead| lead.outcome == Outcome::Open).collect();
        let is_enough = |group: &Vec<bool>| group.iter().filter(|&&belongs| belongs).count() >= MIN_NEW_LEADS;
        let groups = [open].into_iter().chain(newest).filter(is_enough).collect();
        let old = if dated.is_empty() {
            (0..history.decided().len()).collect()
        } else {
            dated.split_off(dated.len() / 2)
        };
        Self { history, groups, old }
    }

    pub fn lack(&self, column: &Column) -> Option<Leak> {
        self.groups.iter().find_map(|group| {
            let default = self.default_value(column, group);
            let is_set = |lead: usize| {
                let code = column.codes[lead];
                Some(code) != default && !is_untouched(column, code as usize)
            };
            let new = self.share(|lead| group[lead], is_set);
            let others = |wanted: fn(Outcome) -> bool| {
                self.share(|lead| !group[lead] && wanted(self.history.leads[lead].outcome), is_set)
            };
            let decided = others(|it| it != Outcome::Open);
            if decided.z_score(new)? < MIN_SHORTFALL || new.lift(decided)? > MAX_SHARE_FILLED {
                return None;
            }
            let outcomes = [others(|it| it == Outcome::Converted), others(|it| it == Outcome::Lost)];
            let is_far = outcomes.into_iter().any(|it| it.leads > 0 && odds_ratio(it, new) >= MIN_ODDS_RATIO);
            is_far.then_some(Leak::FilledInLate { of_new: new.rate()?, of_decided: decided.rate()? })
        })
    }

    fn default_value(&self, column: &Column, group: &[bool]) -> Option<u32> {
        let mut counts = BTreeMap::<u32, usize>::new();
        let codes = column.codes.iter().zip(group).filter(|(_, belongs)| **belongs);
        codes.for_each(|(&code, _)| *counts.entry(code).or_default() += 1);
        let leads: usize = counts.values().sum();
        let (code, _) =
            counts.into_iter().find(|&(_, count)| count as f64 >= DEFAULT_SHARES.0 * leads as f64)?;
        let of_old = self.old.iter().filter(|&&lead| column.codes[lead] == code).count();
        (of_old as f64 >= DEFAULT_SHARES.1 * self.old.len() as f64).then_some(code)
    }

    /// Counts the sampled leads that `belong`. The tally's rate is the share of the whole history's that `pass`.
    fn share(&self, belong: impl Fn(usize) -> bool, pass: impl Fn(usize) -> bool) -> Tally {
        let (mut leads, mut weight, mut passed) = (0, f64::MIN_POSITIVE, 0.0);
        for (position, lead) in self.history.leads.iter().enumerate().filter(|it| belong(it.0)) {
            let own = self.history.weight(lead.outcome);
            (leads, weight) = (leads + 1, weight + own);
            passed += if pass(position) { own } else { 0.0 };
        }
        Tally { leads, converted: (leads as f64 * passed / weight).round() as u64 }
    }
}

/// Blank, 0 and no are what a column holds until someone fills it in.
fn is_untouched(column: &Column, value: usize) -> bool {
    match &column.content {
        _ if value == 0 => true,
        Content::Numbers(numbers) => numbers[value] == Some(0.0),
        Content::YesNo(answers) => answers[value] == Some(false),
        _ => false,
    }
}
