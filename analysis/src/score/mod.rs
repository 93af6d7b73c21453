//! Scoring leads from a file, one at a time.

mod requests;
mod writer;

use domain::rules::{Award, RuleOutcome, ScoringConfig, Total};
use serde::Serialize;
use wording::{Language, say};

pub use self::{
    requests::Requests,
    writer::{ScoreWriter, csv_writer, json_writer, workbook_writer},
};
use crate::{
    Error,
    history::AsOf,
    measure::{Unreadable, Warning, age_concerns, field_concerns, rule_columns},
    sheet::{RowReader, Sheet},
    view::WordedWarning,
};

/// These columns name a lead, unless the caller chooses another.
const USUAL_ID_COLUMNS: [&str; 3] = ["id", "ems_lead_id", "lead_id"];

#[derive(Serialize)]
pub struct ScoredLead<'a> {
    pub id: &'a str,
    pub score: u8,
    /// What gave or took points, the largest first.
    pub reasons: Vec<String>,
}

#[derive(Serialize)]
pub struct Summary {
    pub leads: u64,
    pub warnings: Vec<WordedWarning>,
    pub notes: Vec<String>,
    /// No column names the leads, so each id is a line of the file.
    #[serde(skip)]
    pub ids_are_lines: bool,
}

/// It fails before the first score if a rule's column is missing, or if the shape of the sheet is unclear.
pub fn score_sheet(
    sheet: &mut Sheet,
    config: &ScoringConfig,
    as_of: AsOf,
    id: Option<&str>,
    language: Language,
    writer: &mut dyn ScoreWriter,
) -> Result<Summary, Error> {
    let id_column = match id {
        Some(name) => Some(sheet.require("id", name)?),
        None => USUAL_ID_COLUMNS.into_iter().find_map(|name| sheet.find(name).ok().flatten()),
    };
    for name in rule_columns(config) {
        sheet.require_for_rules(name)?;
    }
    let mut reader = RowReader::new(sheet, config, as_of.time)?;
    let mut unreadable: Vec<Unreadable> = config.rules().iter().map(|_| Unreadable::default()).collect();
    let mut leads = 0;
    sheet.for_each_lead("Scoring", |row| {
        let line = row.line.to_string();
        let id = id_column.map_or(line.as_str(), |column| row.cell(column).trim());
        let awards = reader.awards(row);
        for (rule, _) in
            awards.iter().enumerate().filter(|(_, award)| award.outcome == RuleOutcome::Unreadable)
        {
            unreadable[rule].count(|| reader.why_unreadable(row, rule));
        }
        let (score, reasons) = explain(config, &awards, language);
        leads += 1;
        writer.write(&ScoredLead { id, score, reasons })
    })?;
    writer.finish()?;

    let mut warnings: Vec<Warning> =
        age_concerns(config, as_of, reader.ages).map(|it| it.warn(None)).collect();
    for (rule, unreadable) in config.rules().iter().zip(&unreadable) {
        let of_fields = field_concerns(rule, sheet.columns(), None);
        let of_cells = unreadable.concern().filter(|_| of_fields.is_empty());
        warnings.extend(of_fields.into_iter().chain(of_cells).map(|concern| concern.warn(Some(&rule.id))));
    }
    let warnings = warnings.iter().map(|it| WordedWarning::new(it, language)).collect();
    Ok(Summary { leads, warnings, notes: sheet.notes().to_vec(), ids_are_lines: id_column.is_none() })
}

fn explain(config: &ScoringConfig, awards: &[Award], language: Language) -> (u8, Vec<String>) {
    let total = Total::new(config, awards.iter().map(|award| award.points));
    let mut reasons = Vec::new();
    for (rule, award) in config.rules().iter().zip(awards) {
        let name = rule.description.as_deref().filter(|it| !it.trim().is_empty()).unwrap_or(rule.id.as_str());
        match award.outcome {
            RuleOutcome::Matched => {
                reasons.push((award.points.abs(), format!("{name} ({:+})", award.points)))
            }
            RuleOutcome::NotMatched => {}
            RuleOutcome::Unreadable => {
                reasons.push((-1, say!(language, "scored-rule-unreadable", rule = name)))
            }
        }
    }
    for group in total.groups().into_iter().filter(|group| group.points != group.raw_points) {
        let (id, cut) = (group.group_id.as_str(), group.points - group.raw_points);
        let held = say!(language, "scored-group-held", group = id, points = group.points);
        reasons.push((0, format!("{held} ({cut:+})")));
    }
    reasons.sort_by_key(|&(size, _)| -size);
    (total.score().get(), reasons.into_iter().map(|(_, reason)| reason).collect())
}

#[cfg(test)]
mod tests;
