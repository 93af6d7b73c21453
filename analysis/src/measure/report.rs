//! What a backtest or a suggestion found. It is put together once, from parts that are all measured by then.

use domain::values::ids::ConfigVersion;
use serde::Serialize;

use super::{BlendReport, Comparison, Concern, Cutoff, Learning, Ranking, RuleStatistics, Trust, Warning};
use crate::{history::Origin, learn::Finding};

/// What is skipped here needs words, and `view` adds it to the JSON.
#[derive(Serialize)]
pub struct Report {
    pub trust: Trust,
    /// The score to call from. It is null where no cut-off can be relied on to beat calling at random.
    pub call: Option<Cutoff>,
    #[serde(flatten)]
    pub ranking: Ranking,
    #[serde(flatten)]
    pub parts: Parts,
    #[serde(skip)]
    pub origin: Origin,
}

#[derive(Default, Serialize)]
pub struct Parts {
    /// These two are null where stored scores are measured, and no rules.
    pub scoring_config_version: Option<ConfigVersion>,
    pub base_score: Option<u8>,
    /// This is set where some rules seem to read the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc_without_leaks: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Comparison>,
    pub rules: Vec<RuleStatistics>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    #[serde(flatten)]
    pub blend: Option<BlendReport>,
    #[serde(flatten)]
    pub learning: Option<Learning>,
}

impl Report {
    pub(super) fn new(ranking: Ranking, origin: Origin, mut parts: Parts) -> Self {
        let finding = parts.learning.as_ref().map(|learning| learning.finding);
        let trust = match ranking.trust() {
            Trust::OneOutcome => Trust::OneOutcome,
            _ if parts.rules.iter().any(|rule| rule.leak) => Trust::Leak,
            _ if finding.is_some() && parts.rules.is_empty() => Trust::NoRules,
            _ if finding == Some(Finding::Provisional) => Trust::Provisional,
            trust => trust,
        };
        let concern = match trust {
            Trust::OneOutcome => Some(Concern::OneOutcome { all_converted: ranking.converted > 0 }),
            Trust::Backwards => Some(Concern::WorseThanChance),
            _ => None,
        };
        parts.warnings.splice(0..0, concern.map(|concern| concern.warn(None)));
        use Trust::*;
        let may_advise = matches!(trust, Provisional | Weak | Fair | Good | VeryGood | TooGood);
        Self { trust, call: ranking.advised_cutoff().filter(|_| may_advise), ranking, parts, origin }
    }
}
