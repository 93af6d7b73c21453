use super::*;
use crate::request::study::{LeadOutcome, StudyLead, StudyRequest, UploadedLead};

fn lead() -> Value {
    let request = example();
    json!({
        "subject_ref": request["subject_ref"],
        "outcome": "converted",
        "outcome_at": "2026-10-02T09:00:00+07:00",
        "snapshot": request["snapshot"],
    })
}

fn upload_faults(leads: &[Value]) -> Vec<String> {
    let faults = UploadedLead::parse_all(json!({ "leads": leads }).to_string().as_bytes()).err();
    faults.unwrap_or_default().into_iter().map(|fault| fault.pointer).collect()
}

#[test]
fn a_stored_lead_is_one_line_that_reads_back() {
    let sent = with(lead(), &format!("{MESSAGE}/content"), json!("two\nlines"));
    let body =
        serde_json::to_string_pretty(&json!({"leads": [sent, {"subject_ref": "7", "outcome": "open"}]}));

    let leads = UploadedLead::parse_all(body.unwrap().as_bytes()).unwrap();

    assert_eq!(
        (leads[0].has_snapshot, leads[1].has_snapshot, leads[0].json.lines().count()),
        (true, false, 1)
    );
    let read = StudyLead::parse(leads[0].json.as_bytes()).unwrap();
    assert_eq!(read.outcome, LeadOutcome::Converted);
    assert_eq!(read.snapshot.unwrap().messages().next().unwrap().content.as_deref(), Some("two\nlines"));
}

#[test]
fn an_outcome_has_an_instant_or_a_day_and_an_open_lead_has_neither() {
    for (outcome, sent, read) in [
        ("converted", json!("2026-10-02T09:00:00+07:00"), Some("2026-10-02T02:00:00Z")),
        ("converted", json!(1_790_000_000), Some("2026-09-21T14:13:20Z")),
        ("lost", json!("2026-10-02"), Some("2026-10-02")),
        ("lost", json!(null), None),
        ("open", json!("2026-10-02"), None),
    ] {
        let lead = json!({"subject_ref": "7", "outcome": outcome, "outcome_at": sent}).to_string();
        let time = StudyLead::parse(lead.as_bytes()).unwrap().outcome_at;
        assert_eq!(time.map(|time| time.to_string()).as_deref(), read, "{lead}");
    }
}

#[test]
fn each_fault_of_an_upload_is_named_by_its_place() {
    for (pointer, value) in [
        ("/outcome", json!("won")),
        ("/outcome_at", json!(null)),
        ("/outcome_at", json!("2026-10-02 09:00")),
        ("/outcome_at", json!(1_790_000_000_000_u64)),
        ("/subject_ref", json!("another lead than the snapshot's")),
        ("/snapshot/captured_at", json!("today")),
        ("/score", json!(1)),
    ] {
        assert_eq!(upload_faults(&[lead(), with(lead(), pointer, value)]), [format!("/leads/1{pointer}")]);
    }
}

#[test]
fn a_chat_may_be_years_older_than_its_capture() {
    let old = with(lead(), &format!("{MESSAGE}/sent_at"), json!("2019-01-05T08:00:00Z"));
    assert_eq!(upload_faults(&[old]), [""; 0]);
}

#[test]
fn a_fingerprint_follows_the_meaning_of_the_request_and_is_frozen() {
    let fingerprint = |more: Value| {
        let ids = json!({"request_id": example()["request_id"], "account_id": "42"});
        hex::encode(StudyRequest::parse(merged(ids, more).to_string().as_bytes()).unwrap().fingerprint().0)
    };
    let plain = fingerprint(json!({}));

    assert_eq!(plain, "b5609376c87f00c645433e48648cb02e6a3f83467f2c827194de5d58f971c8f0");
    assert_eq!(plain, fingerprint(json!({"judge_after_hours": "24.0", "scoring_config": null})));
    assert_ne!(plain, fingerprint(json!({"judge_after_hours": 48})));
    assert_ne!(plain, fingerprint(json!({"scoring_config": example()["scoring_config"]})));
}
