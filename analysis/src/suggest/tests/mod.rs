mod columns;
mod hindsight;
mod learning;

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::*;
use crate::{
    history::{ExportOptions, Reason},
    learn::Finding,
    statistics::Random,
    testing,
};

const HEADER: &str = "source,budget,birth_date,trial,courses,visits,city";

/// A made-up lead's cells, and the log-odds that the planted rules give it.
fn lead(random: &mut Random) -> (String, f64) {
    let mut pick = |count: u64| random.bits() % count;
    let source = ["Referral", "Facebook", "Google", "Website", "Event"][pick(5) as usize];
    let (budget, age, trial) = (pick(20) * 1_000_000, 3_000 + pick(3_000), pick(3) == 0);
    let courses = ["^ielts^", "\"^ielts^,^kids^\"", "^toeic^", "^kids^", ""][pick(5) as usize];
    let planted = [
        (source == "Referral", 1.5),
        (budget >= 12_000_000, 1.2),
        (age <= 4_000, 1.4),
        (trial && courses.contains("ielts"), 2.0),
    ];
    let day = testing::as_of().time.date_naive() - TimeDelta::days(age as i64);
    let city = ["Huế", "Vinh", "Hà Nội"][pick(3) as usize];
    let cells =
        format!("{source},{budget},{day},{},{courses},{},{city}", if trial { "yes" } else { "no" }, pick(40));
    (cells, planted.iter().filter(|rule| rule.0).map(|rule| rule.1).sum::<f64>() - 2.5)
}

/// `more` gives further cells from a lead's number and outcome. A `signal` of 0 makes outcomes random.
fn leads(count: u64, seed: u64, signal: f64, header: &str, more: impl Fn(u64, bool) -> String) -> String {
    let mut random = Random(seed);
    let row = |number| {
        let (cells, log_odds) = lead(&mut random);
        let won = random.fraction() < 1.0 / (1.0 + (-signal * log_odds).exp());
        format!("{cells},{won}{}\n", more(number, won))
    };
    format!("{HEADER},won{header}\n{}", (0..count).map(row).collect::<String>())
}

fn plain_leads(count: u64, seed: u64, signal: f64) -> String {
    leads(count, seed, signal, "", |_, _| String::new())
}

fn plan() -> Plan {
    Plan { start: testing::rules(json!({"base_score": 50})), choices: Choices::default(), max_rules: 25 }
}

fn suggestion(sheet: &str, plan: &Plan) -> Suggestion {
    suggestion_with(sheet, plan, &testing::options(testing::outcome(&[], &[])))
}

fn suggestion_with(sheet: &str, plan: &Plan, options: &ExportOptions) -> Suggestion {
    from_export(testing::export(sheet, options).unwrap(), plan, &|_| {}).unwrap()
}

impl Suggestion {
    fn finding(&self) -> Finding {
        self.report.parts.learning.as_ref().unwrap().finding
    }

    fn reason(&self, column: &str) -> Option<Reason> {
        let left_out = &self.report.parts.learning.as_ref().unwrap().left_out;
        left_out.iter().find(|it| it.column == column).map(|it| it.reason)
    }

    /// Backtests the rules as they would be written, and read again.
    fn on(&self, sheet: &str) -> Report {
        testing::backtest(sheet, &testing::plan(self.config.to_json().parse().unwrap())).unwrap()
    }

    fn columns(&self) -> Vec<&str> {
        measure::rule_columns(&self.config).collect()
    }
}
