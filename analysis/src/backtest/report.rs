//! What a backtest found. A figure is null where there are no leads to work it out from.

use domain::{
    rules::Rule,
    values::ids::{ConfigVersion, ItemId},
};
use serde::Serialize;

use super::{
    Backtest, RuleTally, Warning,
    tally::{Tally, share},
};

#[derive(Debug, Serialize)]
pub struct Report {
    pub scoring_config_version: ConfigVersion,
    pub leads: u64,
    pub converted: u64,
    pub conversion_rate: Option<f64>,
    /// The area under the ROC curve: 0.5 is chance, and 1 is perfect.
    pub auc: Option<f64>,
    /// From the highest scores down.
    pub bands: Vec<Band>,
    /// One for each score that a lead has, from the highest down.
    pub gains: Vec<Gain>,
    pub rules: Vec<RuleStatistics>,
    pub warnings: Vec<Warning>,
}

/// How some of the leads converted.
#[derive(Debug, Serialize)]
pub struct Conversion {
    pub converted: u64,
    pub conversion_rate: Option<f64>,
    /// That rate over the rate of all leads.
    pub lift: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct Band {
    pub min_score: u8,
    pub max_score: u8,
    pub leads: u64,
    #[serde(flatten)]
    pub conversion: Conversion,
}

/// What working only the leads with at least this score costs and brings.
#[derive(Debug, Serialize)]
pub struct Gain {
    pub min_score: u8,
    pub share_of_leads: f64,
    pub share_of_conversions: f64,
}

#[derive(Debug, Serialize)]
pub struct RuleStatistics {
    pub rule_id: ItemId,
    pub points: i32,
    pub matched: u64,
    pub unreadable: u64,
    /// Of the leads it matched.
    #[serde(flatten)]
    pub conversion: Conversion,
    /// Negative where the rule helps.
    pub auc_change_without: Option<f64>,
}

impl Backtest<'_> {
    pub fn report(&self) -> Report {
        let all = self.scores.all();
        let rules = self.plan.config.rules().iter().zip(&self.rules);
        Report {
            scoring_config_version: self.plan.config.version.clone(),
            leads: all.leads,
            converted: all.converted,
            conversion_rate: all.rate(),
            auc: self.scores.auc(),
            bands: (0..10).rev().map(|tens| self.band(tens * 10)).collect(),
            gains: (0..=100).rev().filter_map(|score| self.gain(score)).collect(),
            rules: rules.map(|(rule, tally)| self.statistics(rule, tally)).collect(),
            warnings: self.review(),
        }
    }

    fn conversion(&self, leads: Tally) -> Conversion {
        Conversion {
            converted: leads.converted,
            conversion_rate: leads.rate(),
            lift: leads.lift(self.scores.all()),
        }
    }

    fn band(&self, min_score: u8) -> Band {
        let max_score = if min_score == 90 { 100 } else { min_score + 9 };
        let tally = self.scores.between(min_score, max_score);
        Band { min_score, max_score, leads: tally.leads, conversion: self.conversion(tally) }
    }

    fn gain(&self, min_score: u8) -> Option<Gain> {
        if self.scores.between(min_score, min_score).leads == 0 {
            return None;
        }
        let (top, all) = (self.scores.between(min_score, 100), self.scores.all());
        Some(Gain {
            min_score,
            share_of_leads: share(top.leads, all.leads)?,
            share_of_conversions: share(top.converted, all.converted)?,
        })
    }

    fn statistics(&self, rule: &Rule, tally: &RuleTally) -> RuleStatistics {
        let aucs = tally.scores_without.auc().zip(self.scores.auc());
        RuleStatistics {
            rule_id: rule.id.clone(),
            points: rule.points,
            matched: tally.matched.leads,
            unreadable: tally.unreadable,
            conversion: self.conversion(tally.matched),
            auc_change_without: aucs.map(|(without, with)| without - with),
        }
    }
}
