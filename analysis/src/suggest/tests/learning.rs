//! What is learned from many leads, from few, and from starting rules.

use super::*;

#[test]
fn planted_rules_are_recovered_and_the_reported_figures_hold_on_fresh_leads() {
    let found = suggestion(&plain_leads(2_000, 1, 1.0), &plan());
    let largest = |column: &str| {
        let rules =
            found.config.rules().iter().filter(|it| it.fields().any(|it| it.profile_path() == Some(column)));
        rules.map(|rule| rule.points.abs()).max().unwrap_or_default()
    };
    let (planted, idle) =
        (["source", "budget", "birth_date", "courses"].map(largest), ["visits", "city"].map(largest));
    assert!(
        planted.iter().all(|&it| it >= 10) && idle.iter().all(|&it| it <= 4),
        "{}",
        found.config.to_json()
    );
    assert_eq!((found.finding(), testing::codes(&found.report)), (Finding::Firm, vec![]));

    let fresh = found.on(&plain_leads(5_000, 2, 1.0)).ranking;
    let [low, high] = found.report.ranking.auc_interval.unwrap();
    assert!((low..=high).contains(&fresh.auc.unwrap()) && high - low < 0.06, "{low} {high} {:?}", fresh.auc);
    let advised = found.report.call.unwrap().gain;
    let real = fresh.gains.iter().rfind(|gain| gain.min_score >= advised.min_score).unwrap();
    assert!((real.share_of_conversions - advised.share_of_conversions).abs() < 0.05, "{advised:?} {real:?}");
}

#[test]
fn outcomes_that_are_random_give_no_rules() {
    for seed in 0..6 {
        let found = suggestion(&plain_leads(400, seed, 0.0), &plan());
        assert!(found.finding() == Finding::NoSignal && found.config.rules().is_empty(), "{seed}");
    }
}

#[test]
fn the_rules_do_not_depend_on_how_the_file_is_written() {
    let plan = Plan { max_rules: 4, ..plan() };
    let sheet = plain_leads(500, 3, 1.0);
    let found = suggestion(&sheet, &plan);
    assert!((1..=4).contains(&found.config.rules().len()));
    let respell = |cell: &str| match cell.parse::<chrono::NaiveDate>() {
        Ok(day) => day.format("%d/%m/%Y").to_string(),
        Err(_) => cell.replace("yes", "t").replace("no", "f"),
    };
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(sheet.as_bytes()).into_records();
    let reversed: String =
        rows.map(|row| row.unwrap().iter().rev().map(respell).collect::<Vec<_>>().join(";") + "\n").collect();
    let rules = |found: &Suggestion| found.config.to_json().parse::<Value>().unwrap()["rules"].take();
    assert_eq!(rules(&suggestion(&reversed, &plan)), rules(&found));
}

#[test]
fn a_hundred_leads_mostly_give_a_few_provisional_rules_and_noise_seldom_does() {
    let fresh = plain_leads(1_000, 99, 1.0);
    let with_rules = |signal| {
        let found = (0..10).map(|seed| suggestion(&plain_leads(100, seed, signal), &plan()));
        found.filter(|it| !it.config.rules().is_empty()).collect::<Vec<_>>()
    };
    let found = with_rules(1.5);
    assert!(found.len() >= 8 && with_rules(0.0).len() <= 1, "{}", found.len());
    for found in found {
        assert_eq!((found.finding(), found.config.version.as_str()), (Finding::Provisional, "provisional"));
        assert!(found.config.rules().len() <= 10 && found.on(&fresh).ranking.auc > Some(0.6));
    }
}

#[test]
fn a_category_that_the_export_did_not_have_scores_as_the_average() {
    let rows = [("Facebook", 600, 10), ("Zalo", 200, 4), ("Referral", 200, 2)];
    let rows = rows.map(|(source, leads, one_in)| {
        (0..leads).map(|it| format!("{source},{}\n", it % one_in == 0)).collect::<String>()
    });
    let sheet = format!("source,won\n{}", rows.concat());
    let found = suggestion(&sheet, &plan());
    let (mut mean, mut above) = (0.0, 0.0);
    for gain in found.on(&sheet).ranking.gains {
        mean += f64::from(gain.min_score) * (gain.share_of_leads - above);
        above = gain.share_of_leads;
    }
    let new = found.on("source,won\nTikTok,y\n").ranking.gains[0].min_score;
    assert!((f64::from(new) - mean).abs() <= 1.0, "{mean} {}", found.config.to_json());
    assert!(new > found.on("source,won\nFacebook,y\n").ranking.gains[0].min_score + 5);
}

#[test]
fn figures_of_a_sample_are_scaled_back_to_all_leads() {
    // The best fifth holds 600 of the 1,000 buyers. With only a third of the lost leads, it would seem a larger part.
    let row = |lead: u64| {
        format!(
            "{},{}\n",
            lead.is_multiple_of(5),
            lead / 5 % 300 < if lead.is_multiple_of(5) { 6 } else { 1 }
        )
    };
    let sheet = format!("x,won\n{}", (0..150_000).map(row).collect::<String>());
    let report = suggestion(&sheet, &plan()).report;
    assert!(testing::notes(&report).contains("a random 51,000 of the 150,000 leads"));
    let gain = report.call.unwrap().gain;
    assert!(
        (gain.share_of_leads - 0.2).abs() < 0.01 && (gain.share_of_conversions - 0.6).abs() < 0.02,
        "{gain:?}"
    );
    assert_eq!((report.ranking.leads, report.ranking.converted), (150_000, 1_000));
}

fn starting_from(referral_points: i32) -> Plan {
    let rules = json!([
        {"id": "referral", "field": "lead_profile.source", "operator": "eq", "value": "Referral", "points": referral_points},
        {"id": "budget", "field": "lead_profile.budget", "operator": "gte", "value": 12_000_000, "points": 12},
        {"id": "young", "field": "lead_profile.birth_date", "operator": "within_days", "value": 4_000, "points": 14},
        {"id": "tried", "points": 20, "all": [
            {"field": "lead_profile.trial", "operator": "eq", "value": true},
            {"field": "lead_profile.courses", "operator": "eq", "value": "ielts"},
        ]},
        {"id": "chat", "field": "activity.lead_text", "operator": "mentions", "value": "học phí", "points": 9},
    ]);
    Plan { start: testing::rules(json!({"base_score": 25, "rules": rules})), ..plan() }
}

#[test]
fn a_hundred_leads_leave_good_starting_rules_as_they_are() {
    let plan = starting_from(15);
    let is_kept = |seed: &u64| {
        suggestion(&plain_leads(100, *seed, 1.0), &plan).config.to_json() == plan.start.to_json()
    };
    assert!((0..10).filter(is_kept).count() >= 9);
}

#[test]
fn many_leads_mend_a_wrong_starting_rule_and_leave_one_that_they_cannot_test() {
    let found = suggestion(&plain_leads(1_500, 7, 1.0), &starting_from(-15));
    let points = |id: &str| found.config.rules().iter().find(|rule| rule.id.as_str() == id).unwrap().points;
    assert!(
        points("referral") > 5 && points("tried") > 5 && points("chat") == 9,
        "{}",
        found.config.to_json()
    );
    assert!(found.report.parts.against.as_ref().unwrap().difference.beyond_chance);
    assert_eq!(testing::codes(&found.report), ["untested"]);
}

#[test]
fn a_starting_rule_on_a_leak_keeps_its_points_and_flatters_nothing() {
    let sheet = leads(400, 8, 0.0, ",code", |_, won| if won { ",S".into() } else { ",".into() });
    let rule = json!({"id": "code", "field": "lead_profile.Code", "operator": "exists", "points": 40});
    let found = suggestion(&sheet, &Plan { start: testing::rules(json!({"rules": [rule]})), ..plan() });
    assert_eq!((found.config.rules()[0].points, found.report.ranking.auc), (40, Some(0.5)));
    assert_eq!(testing::codes(&found.report), ["untested"]);
}
