//! `lead-scoring/v2`: the HTTP API and the `notification` protocol.

use anyhow::{Context, anyhow};
use domain::{
    request::ScoringRequest,
    run::{FailureCode, RunStatus, result::ScoringMode},
    webhook::{Protocol, body::Notification},
};
use serde::Serialize;
use serde_json::json;
use strum::IntoEnumIterator;
use wording::{Explanation, Language, Preview, StoredRun};

use super::{
    example::Example,
    openapi::{API_VERSION, openapi},
    pack::{Pack, pretty},
    study_pack, vectors,
};
use crate::{
    http::{
        erasure::ErasureResult,
        listing::{ListedRun, RunPage},
        problem::{ErrorCode, Problem},
    },
    listen::inbox,
};

const NOTIFICATION: &str = "notification.schema.json";

pub fn build() -> anyhow::Result<Pack> {
    let mut pack = Pack::new("lead-scoring/v2");
    pack.add("openapi.json", &openapi())?;
    add_runs(&mut pack)?;
    add_preview(&mut pack)?;
    add_support(&mut pack)?;
    study_pack::add_studies(&mut pack)?;
    add_problems(&mut pack)?;

    pack.add_schema::<Notification>(NOTIFICATION)?;
    let events = [
        ("notifications/completed", Example::completed(ScoringMode::Hybrid)?),
        ("notifications/failed", Example::failed(FailureCode::WorkerInterrupted)?),
    ];
    vectors::add_events(&mut pack, NOTIFICATION, Protocol::Notification.into(), &events)?;

    pack.finish(json!({
        "pack": "lead-scoring",
        "pack_version": API_VERSION,
        "protocol": Protocol::Notification,
        "receiver_path": inbox::path(Protocol::Notification),
    }))
}

pub fn add(pack: &mut Pack, name: &str, component: &str, json: &impl Serialize) -> anyhow::Result<()> {
    pack.add_fixture(name, &format!("openapi.json#/components/schemas/{component}"), pretty(json)?);
    Ok(())
}

fn add_runs(pack: &mut Pack) -> anyhow::Result<()> {
    let mut runs = Vec::new();
    for mode in ScoringMode::iter() {
        let example = Example::completed(mode)?;
        add(pack, &format!("requests/{mode}"), "ScoringRequest", &example.request)?;
        add(pack, &format!("runs/{mode}"), "RunDetail", &example.finished())?;
        runs.push(ListedRun::new(example.finished(), false));
    }
    for code in FailureCode::iter() {
        let example = Example::failed(code)?;
        add(pack, &format!("requests/{code}"), "ScoringRequest", &example.request)?;
        add(pack, &format!("runs/{code}"), "RunDetail", &example.finished())?;
    }
    let hybrid = Example::completed(ScoringMode::Hybrid)?;
    for status in [RunStatus::Pending, RunStatus::Running] {
        add(pack, &format!("runs/{status}"), "RunDetail", &hybrid.live(status))?;
    }
    add(pack, "responses/accepted", "RunSummary", &hybrid.run.summary(RunStatus::Pending))?;
    add(pack, "responses/replayed", "RunSummary", &hybrid.run.summary(RunStatus::Completed))?;
    add(pack, "responses/page", "RunPage", &RunPage { runs, next_cursor: None })
}

fn add_preview(pack: &mut Pack) -> anyhow::Result<()> {
    let run = Example::completed(ScoringMode::RulesOnly)?.request;
    let request = json!({"snapshot": run["snapshot"], "scoring_config": run["scoring_config"]});
    let reply = Preview::of_body(request.to_string().as_bytes(), Language::default())
        .map_err(|faults| anyhow!("{faults:?}"))?;
    add(pack, "requests/preview", "PreviewRequest", &request)?;
    add(pack, "responses/preview", "Preview", &reply)
}

fn add_support(pack: &mut Pack) -> anyhow::Result<()> {
    let example = Example::completed(ScoringMode::Hybrid)?;
    let (run, finished) = (&example.run, example.finished());
    let earlier = Example::completed(ScoringMode::RulesOnlyFallback)?;
    let parse = |it: &Example| {
        ScoringRequest::parse(it.request.to_string().as_bytes()).map_err(|it| anyhow!("{it:?}"))
    };
    let (request, earlier_request, earlier_run) = (parse(&example)?, parse(&earlier)?, earlier.finished());
    let stored = StoredRun { run_id: run.run_id, request: &request, result: finished.result.as_ref() };
    let against = StoredRun {
        run_id: earlier.run.run_id,
        request: &earlier_request,
        result: earlier_run.result.as_ref(),
    };
    add(pack, "responses/explanation", "Explanation", &Explanation::of(stored, None, Language::default()))?;
    let change = Explanation::of(stored, Some(against), "vi".parse()?);
    add(pack, "responses/explanation_of_a_change", "Explanation", &change)?;
    let page = RunPage { runs: vec![ListedRun::new(finished, true)], next_cursor: None };
    add(pack, "responses/page_with_results", "RunPage", &page)?;
    let erasure = json!({"account_id": run.account_id, "subject_ref": run.subject_ref});
    add(pack, "requests/erasure", "ErasureRequest", &erasure)?;
    add(pack, "responses/erasure", "ErasureResult", &ErasureResult { runs_erased: 1, more: false })
}

fn add_problems(pack: &mut Pack) -> anyhow::Result<()> {
    // This request is valid by its schema, which cannot say that two numbers sum to 1.
    let Example { request: mut invalid, run, .. } = Example::completed(ScoringMode::Hybrid)?;
    invalid["scoring_config"]["ai_weight"] = json!(0.5);
    let faults = ScoringRequest::parse(invalid.to_string().as_bytes()).err().context("weights sum to 1.1")?;
    add(pack, "requests/validation_failed", "ScoringRequest", &invalid)?;

    for code in ErrorCode::iter() {
        let problem = match code {
            ErrorCode::ValidationFailed => Problem::invalid(faults.clone()),
            ErrorCode::IdempotencyConflict => Problem::about_run(code, run.run_id),
            ErrorCode::SchedulingFailed => {
                Problem::about_run(code, Example::failed(FailureCode::SchedulingFailed)?.run.run_id)
            }
            _ => code.into(),
        };
        add(pack, &format!("problems/{code}"), "Problem", &problem)?;
    }
    Ok(())
}
