//! The fixtures of studies: one study of made-up leads in each of its states.

use analysis::study::{Study as Learner, StudyResult};
use anyhow::anyhow;
use chrono::{DateTime, TimeDelta, Utc};
use domain::{
    request::study::{DEFAULT_JUDGE_AFTER_HOURS, StudyLead},
    rules::ScoringConfig,
    run::FailureCode,
    study::{StudyFailureCode, StudyStatus, StudySummary},
    values::ids::{RequestId, StudyId},
};
use serde_json::{Value, json};
use uuid::Uuid;
use wording::Language;

use super::{api_pack::add, example::Example, pack::Pack};
use crate::{http::studies::view::Study, samples::past_leads};

const REQUEST_ID: RequestId = RequestId(Uuid::from_u128(0x7b0c2f0e_5d1a_4c63_9a52_000000000030));
const STUDY_ID: StudyId = StudyId(Uuid::from_u128(0x01a0f153_7c00_7000_8000_000000000030));
const LEADS: u16 = 400;

pub fn request() -> Value {
    let rule = json!({
        "id": "asked-price", "field": "activity.lead_text", "operator": "mentions", "value": "học phí", "points": 30,
    });
    let rules = json!({"version": "v1", "rule_weight": 1, "ai_weight": 0, "rules": [rule]});
    json!({"request_id": REQUEST_ID, "account_id": "42", "scoring_config": rules})
}

/// Returns a lead with its snapshot, and one that is known by its stored runs.
pub fn upload() -> Value {
    let mut leads = past_leads(1);
    leads.push(json!({"subject_ref": "L-1001", "outcome": "open"}));
    json!({ "leads": leads })
}

pub fn add_studies(pack: &mut Pack) -> anyhow::Result<()> {
    add(pack, "requests/study", "StudyRequest", &request())?;
    add(pack, "requests/study_leads", "StudyLeads", &upload())?;

    let run = Example::failed(FailureCode::InternalError)?.run;
    let (created_at, ended_at) =
        (run.created_at, Some((run.created_at.utc() + TimeDelta::seconds(5)).into()));
    let summary = |status, finished_at, error| StudySummary {
        study_id: STUDY_ID,
        app_id: run.app_id,
        account_id: run.account_id.clone(),
        request_id: REQUEST_ID,
        status,
        judge_after_hours: DEFAULT_JUDGE_AFTER_HOURS,
        lead_count: LEADS.into(),
        created_at,
        finished_at,
        error,
    };
    for (summary, result) in [
        (summary(StudyStatus::Open, None, None), None),
        (summary(StudyStatus::Pending, None, None), None),
        (summary(StudyStatus::Running, None, None), None),
        (summary(StudyStatus::Completed, ended_at, None), Some(result(created_at.utc())?)),
        (summary(StudyStatus::Failed, ended_at, Some(StudyFailureCode::TimedOut.into())), None),
    ] {
        add(pack, &format!("studies/{}", summary.status), "Study", &Study { summary, result })?;
    }
    Ok(())
}

fn result(now: DateTime<Utc>) -> anyhow::Result<StudyResult> {
    let invalid = |faults| anyhow!("the example study is not valid: {faults:?}");
    let rules = ScoringConfig::parse(request()["scoring_config"].to_string().as_bytes()).map_err(invalid)?;
    let mut study = Learner::new(Some(rules), TimeDelta::hours(DEFAULT_JUDGE_AFTER_HOURS.into()), now);
    for lead in past_leads(LEADS) {
        study.add(StudyLead::parse(lead.to_string().as_bytes()).map_err(invalid)?, std::iter::empty());
    }
    Ok(study.finish().result(Language::default()))
}
