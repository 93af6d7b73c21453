//! The leads that rules are learned from: all of them, or a random sample of a long sheet.
//!
//! Converted and lost leads are sampled apart, so that a rare outcome is kept whole. That shifts every lead's
//! log-odds by the same amount, and so changes neither the rules nor the AUC.

use domain::values::notation::Notation;

use crate::{
    Error,
    backtest::{OutcomeColumn, Outcomes},
    learn::Random,
    sheet::{Row, Sheet},
    statistics::Tally,
    wording,
};

/// Of each outcome. More leads would cost time and memory, and hardly change 25 rules.
const MAX_LEADS: usize = 50_000;
const MAX_CELLS: usize = 2_000_000;
/// A longer cell is cut, and never listed in a rule.
pub const MAX_CELL_BYTES: usize = 200;

pub struct LeadSample {
    /// In the order of the sheet, each with whether it converted.
    pub rows: Vec<(Row, bool)>,
    sampled: Tally,
    all: Tally,
}

impl LeadSample {
    pub fn read(
        sheet: &mut Sheet,
        outcome: &OutcomeColumn,
        column: usize,
        notation: Notation,
    ) -> Result<Self, Error> {
        let capacity = MAX_LEADS.min(MAX_CELLS / sheet.columns().width());
        let mut outcomes = Outcomes::new(outcome, notation);
        let (mut reservoirs, mut all, mut random) = ([Vec::new(), Vec::new()], Tally::default(), Random(0));
        sheet.for_each_lead("Reading", |row| {
            let Some(converted) = outcomes.read(row.cell(column))? else { return Ok(()) };
            all.count(converted);
            let (reservoir, seen) =
                (&mut reservoirs[usize::from(converted)], if converted { all.converted } else { all.lost() });
            if reservoir.len() < capacity {
                reservoir.push((row.shortened(MAX_CELL_BYTES), converted));
            } else if let Some(replaced) = reservoir.get_mut((random.bits() % seen) as usize) {
                *replaced = (row.shortened(MAX_CELL_BYTES), converted);
            }
            Ok(())
        })?;
        outcomes.require_some()?;
        if all.converted.min(all.lost()) == 0 {
            return Err(Error::OneOutcome(if all.converted == 0 { "no" } else { "every" }, outcomes.list()));
        }
        let converted = reservoirs[1].len() as u64;
        let mut rows: Vec<_> = reservoirs.into_iter().flatten().collect();
        rows.sort_by_key(|(row, _)| row.line);
        Ok(Self { sampled: Tally { leads: rows.len() as u64, converted }, rows, all })
    }

    /// The leads of the whole sheet that these sampled ones stand for.
    pub fn scale(&self, tally: Tally) -> Tally {
        let converted = tally.converted * self.all.converted / self.sampled.converted;
        Tally { leads: converted + tally.lost() * self.all.lost() / self.sampled.lost(), converted }
    }

    pub fn note(&self) -> Option<String> {
        let (sampled, all) = (wording::count(self.sampled.leads), wording::leads(self.all.leads));
        (self.sampled.leads < self.all.leads)
            .then(|| format!("the rules are learned from a random {sampled} of the {all}, and tested on all"))
    }

    pub fn into_outcomes(self) -> Vec<bool> {
        self.rows.into_iter().map(|(_, converted)| converted).collect()
    }
}
