//! The routes under `/v1/lead-scoring/studies`.

mod refusal;
pub mod view;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{
        StatusCode,
        header::{self, HeaderValue},
    },
    web::{Data, Payload},
};
use actors::{Node, Party, Resource};
use domain::{
    request::study::{StudyRequest, UploadedLead},
    study::{StudyStatus, StudySummary},
};
use entities::{
    Store,
    studies::{self, IntakeError, Opened, StoredStudy},
};
use tracing::info;
use wording::Language;

use super::{
    body::Body,
    call::Call,
    parameters,
    problem::{ErrorCode, Refusal},
    reply::Reply,
};

/// The report holds a centre's own words, so a browser is told to load and run nothing for it.
const REPORT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub async fn create(node: Data<Node>, http: HttpRequest, payload: Payload) -> Result<HttpResponse, Refusal> {
    let mut call = Call::authenticate(&node, &http).await?;
    let (app, language) = (call.caller.app_id, parameters::only_language(http.query_string())?);
    let body = Body::read(&call, &http, payload).await?;
    let (request, memory) = body.parse(&mut call, "study", |body| Ok(StudyRequest::parse(body)?)).await?;

    let (party, limit) = (Party::account(app, &request.account_id), node.study_limits().per_account);
    let open = async move |store: &Store| {
        let _memory = memory;
        studies::open(store, app, &request, limit).await
    };
    let (status, study) = match write(&node, &mut call, party, open).await? {
        Opened::New(study) => (StatusCode::CREATED, study),
        Opened::Replay(study) => (StatusCode::OK, study),
    };
    let location = HeaderValue::try_from(format!("/v1/lead-scoring/studies/{}", study.summary.study_id));
    let mut reply = answer(&mut call, status, study, language).await?;
    reply.headers_mut().insert(header::LOCATION, location.map_err(|_| ErrorCode::InternalError)?);
    Ok(reply)
}

pub async fn add_leads(
    node: Data<Node>,
    http: HttpRequest,
    payload: Payload,
) -> Result<HttpResponse, Refusal> {
    let (mut call, StoredStudy { summary, .. }, language) = find(&node, &http).await?;
    let body = Body::read(&call, &http, payload).await?;
    if summary.status != StudyStatus::Open {
        return Err(Refusal::from(IntakeError::NotOpen).of_app(summary.app_id));
    }
    let (leads, memory) = body.parse(&mut call, "study", |body| Ok(UploadedLead::parse_all(body)?)).await?;

    let (party, limit) = (owner(&summary), node.study_limits().bytes_per_account);
    let add = async move |store: &Store| {
        let _memory = memory;
        studies::add_leads(store, &summary, &leads, limit).await
    };
    let study = write(&node, &mut call, party, add).await?;
    answer(&mut call, StatusCode::OK, study, language).await
}

pub async fn start(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let (mut call, StoredStudy { summary, .. }, language) = find(&node, &http).await?;
    let StudySummary { app_id, study_id, .. } = summary;
    let start = async move |store: &Store| studies::start(store, app_id, study_id).await;
    let study = write(&node, &mut call, owner(&summary), start).await?;
    node.claim_study();
    answer(&mut call, StatusCode::ACCEPTED, study, language).await
}

pub async fn show(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let (mut call, study, language) = find(&node, &http).await?;
    answer(&mut call, StatusCode::OK, study, language).await
}

pub async fn report(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let (mut call, study, language) = find(&node, &http).await?;
    let mut reply =
        encode(&mut call, study, move |study| view::report(&study, language).map(Reply::html)).await?;
    reply.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(REPORT_POLICY));
    Ok(reply)
}

pub async fn delete(node: Data<Node>, http: HttpRequest) -> Result<HttpResponse, Refusal> {
    let (mut call, StoredStudy { summary, .. }, _) = find(&node, &http).await?;
    let StudySummary { app_id, study_id, .. } = summary;
    let turn = call.turn(Resource::BulkWrites, owner(&summary)).await?;
    if !call.wait(node.delete_study(app_id, study_id, turn)).await? {
        return Err(ErrorCode::StudyNotFound.into());
    }
    info!(%app_id, %study_id, "study deleted");
    Ok(HttpResponse::NoContent().finish())
}

/// Begins every request that names a study. Another app's study, an unknown id and a malformed one are all not found.
async fn find<'a>(node: &'a Node, http: &HttpRequest) -> Result<(Call<'a>, StoredStudy, Language), Refusal> {
    let mut call = Call::authenticate(node, http).await?;
    let (app, language) = (call.caller.app_id, parameters::only_language(http.query_string())?);
    let not_found = || Refusal::from(ErrorCode::StudyNotFound).of_app(app);
    let study_id = http.match_info().query("study_id").parse().map_err(|_| not_found())?;
    let read = async move |store: &Store| Ok(studies::find(store, app, study_id).await?);
    let study = call.read(call.party(None, "study"), read).await?.ok_or_else(not_found)?;
    Ok((call, study, language))
}

fn owner(study: &StudySummary) -> Party {
    Party::account(study.app_id, &study.account_id)
}

/// Runs a transaction in the party's turn among the large writes.
async fn write<T: Send + 'static>(
    node: &Node,
    call: &mut Call<'_>,
    party: Party,
    work: impl AsyncFnOnce(&Store) -> Result<T, IntakeError> + Send + 'static,
) -> Result<T, Refusal> {
    let (turn, store) = (call.turn(Resource::BulkWrites, party).await?, node.store().clone());
    let written = call.wait(turn.run(async move |_| work(&store).await)).await?;
    written.map_err(|error| Refusal::from(error).of_app(call.caller.app_id))
}

async fn answer(
    call: &mut Call<'_>,
    status: StatusCode,
    study: StoredStudy,
    language: Language,
) -> Result<HttpResponse, Refusal> {
    let mut reply = encode(call, study, move |study| Reply::json(&view::Study::of(study, language)?)).await?;
    *reply.status_mut() = status;
    Ok(reply)
}

/// Findings can be large, so they count against the app's memory and are decoded in the account's turn.
async fn encode(
    call: &mut Call<'_>,
    study: StoredStudy,
    to_reply: impl FnOnce(StoredStudy) -> Result<Reply, Refusal> + Send + 'static,
) -> Result<HttpResponse, Refusal> {
    let Some(findings) = &study.findings else { return call.reply(to_reply(study)?) };
    let (party, mut memory) = (owner(&study.summary), call.memory()?);
    memory.grow(findings.len())?;
    let work = move || {
        let _memory = memory;
        to_reply(study)
    };
    let reply = call.compute(party, work).await?;
    call.reply(reply)
}
