use serde_json::json;
use wording::Language;

use super::*;
use crate::{
    history::Choices,
    measure::Report,
    suggest::{self, Plan},
    testing,
};

const LEADS: &str = include_str!("../../../examples/leads.csv");

fn printed(report: &Report, language: &str) -> String {
    let document = Document::new(report, &Subject::default(), language.parse().unwrap());
    console::strip_ansi_codes(&document.for_terminal(str::to_owned)).into_owned()
}

fn backtest() -> Report {
    let plan = testing::plan(include_str!("../../../examples/rules.json").parse().unwrap());
    testing::backtest(LEADS.replacen("enrolled", "won", 1), &plan).unwrap()
}

fn suggestion() -> suggest::Suggestion {
    let rows = (0..400)
        .map(|lead| format!("{},{},{}\n", ["<b>a", "b"][lead % 2], lead / 2 % 3, lead / 6 % 4 <= lead % 2));
    let options = testing::options(testing::outcome(&[], &[]));
    let export = testing::export(format!("<i>x,idle,won\n{}", rows.collect::<String>()), &options).unwrap();
    let plan = Plan { start: testing::rules(json!({})), choices: Choices::default(), max_rules: 25 };
    suggest::from_export(export, &plan, &|_| {}).unwrap()
}

#[test]
fn a_report_answers_a_manager_before_it_gives_statistics() {
    let text = printed(&backtest(), "en");
    let parts = [
        "Can you trust the scores?",
        "Call leads with a score of",
        "What raises a score most: trial_class is yes (+30)",
        "What to change",
        "the base of 0, plus",
        "AUC",
    ];
    let places = parts.map(|part| text.find(part).unwrap_or_else(|| panic!("{part}: {text}")));
    assert!(places.is_sorted(), "{text}");
    assert!(text.contains("the points halve every 14 days after last_contact"), "{text}");
}

#[test]
fn a_rule_that_helps_is_worth_more_than_nothing_and_a_harmful_one_less() {
    let text = printed(&backtest(), "en");
    let worth = |id: &str| {
        text.lines().find(|line| line.contains(&format!("[{id}"))).unwrap().split_whitespace().nth(3)
    };
    assert!(
        worth("took-trial").unwrap().starts_with('+') && worth("wants-ielts").unwrap().starts_with('-'),
        "{text}"
    );
}

#[test]
fn a_suggestion_names_the_columns_that_made_no_difference() {
    assert!(printed(&suggestion().report, "en").contains("made no difference: “idle”"));
}

#[test]
fn a_vietnamese_report_has_vietnamese_figures_and_no_english() {
    for report in [backtest(), suggestion().report] {
        let text = printed(&report, "vi");
        assert!(
            text.contains("Gọi trước những khách từ") && text.contains("30/09/2026") && text.contains(" 0,"),
            "{text}"
        );
        assert!(![" the ", " lead", "Rule"].iter().any(|english| text.contains(english)), "{text}");
    }
}

#[test]
fn a_column_and_its_values_stay_text_on_the_page() {
    let report = suggestion().report;
    for language in Language::all() {
        let page = Document::new(&report, &Subject::default(), language).as_page().unwrap();
        assert!(
            page.contains("&#60;i&#62;x") && page.contains("&#60;b&#62;") && !page.contains("<i>"),
            "{page}"
        );
    }
}

#[test]
fn new_rules_are_described_only_where_no_model_would_read_that() {
    let found = suggestion();
    let mut config = found.config.clone();
    let start = testing::rules(json!({"rule_weight": 0.5, "ai_weight": 0.5}));
    assert_eq!(
        with_descriptions(&config, &start, Language::default()).descriptions().count(),
        config.rules().len()
    );
    config.weights = start.weights;
    assert_eq!(with_descriptions(&config, &start, Language::default()).descriptions().count(), 0);
}
