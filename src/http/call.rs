//! One authenticated request, and how its handler gets a share of the node.
//!
//! A handler does nothing slow by itself. It passes queries to [`Call::read`] and heavy computation to
//! [`Call::compute`], which wait for the tenant's turn, and it answers through [`Call::reply`], which counts the bytes.

use std::time::Duration;

use actix_web::{HttpRequest, HttpResponse, http::header};
use actors::{Caller, Limit, MemoryPermit, Node, Overload, Party, Resource, Turn};
use domain::values::ids::AccountId;
use entities::{Store, app_key::KeyHash};
use tokio::time::{Instant, timeout};

use super::{
    problem::{ErrorCode, Refusal},
    reply::Reply,
};

/// How long one request may wait for the database, over all its steps. The time that its body takes does not count.
const DATABASE_TIME: Duration = Duration::from_millis(4500);
/// The part of that which may pass in line, so that a query still has time once it starts.
const MAX_WAIT_FOR_DATABASE: Duration = Duration::from_millis(2500);
const MAX_WAIT_FOR_CPU: Duration = Duration::from_secs(5);

pub struct Call<'a> {
    node: &'a Node,
    pub caller: Caller,
    time_left: Duration,
}

impl<'a> Call<'a> {
    pub async fn authenticate(node: &'a Node, request: &HttpRequest) -> Result<Self, Refusal> {
        let header = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let key = header.and_then(KeyHash::from_authorization).ok_or(ErrorCode::Unauthorized)?;
        let mut time_left = DATABASE_TIME;
        let caller = spend(&mut time_left, node.authenticate(key)).await??;
        Ok(Self { node, caller, time_left })
    }

    /// Returns the time at which the request will be answered with a 503, if its next step has not ended.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.time_left
    }

    /// Waits for a step that needs the database.
    pub async fn wait<T, E: Into<Refusal>>(
        &mut self,
        step: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Refusal> {
        spend(&mut self.time_left, step).await?.map_err(Into::into)
    }

    /// The account, if the request names one. Otherwise the app's requests of this kind count as one account.
    pub fn party(&self, account: Option<&AccountId>, kind: &'static str) -> Party {
        let app = self.caller.app_id;
        account.map_or_else(|| Party::unnamed(app, kind, 0), |account| Party::account(app, account))
    }

    /// A permit for this request without its body.
    pub fn memory(&self) -> Result<MemoryPermit, Refusal> {
        self.node.memory_permit(&self.caller).map_err(|overload| self.refuse(overload))
    }

    /// Waits for the party's turn, and refuses the request if that takes too long.
    pub async fn turn(&mut self, resource: Resource, party: Party) -> Result<Turn, Refusal> {
        let (_waiting, turn) = (self.memory()?, self.node.turns().take(resource, party));
        let turn = match resource {
            Resource::Cpu => timeout(MAX_WAIT_FOR_CPU, turn).await,
            _ => spend(&mut self.time_left, timeout(MAX_WAIT_FOR_DATABASE, turn)).await?,
        };
        turn.map_err(|_| self.refuse(Limit::Turns.into()))
    }

    /// Runs queries that can read many rows, and whatever decodes and encodes those rows.
    pub async fn read<T: Send + 'static>(
        &mut self,
        party: Party,
        work: impl AsyncFnOnce(&Store) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (turn, store) = (self.turn(Resource::Reads, party).await?, self.node.store().clone());
        self.wait(turn.run(async move |_| work(&store).await)).await?
    }

    pub async fn compute<T: Send + 'static>(
        &mut self,
        party: Party,
        work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.turn(Resource::Cpu, party).await?.run(async |_| work()).await?
    }

    /// Answers 200. The reply counts against the app's memory until the caller has taken it.
    pub fn reply(&self, reply: Reply) -> Result<HttpResponse, Refusal> {
        reply.send(self.memory()?).map_err(|overload| self.refuse(overload))
    }

    fn refuse(&self, overload: Overload) -> Refusal {
        Refusal::from(overload).of_app(self.caller.app_id)
    }
}

async fn spend<T>(time_left: &mut Duration, step: impl Future<Output = T>) -> Result<T, Refusal> {
    let started = Instant::now();
    let answer = timeout(*time_left, step).await.map_err(|_| ErrorCode::StorageUnavailable)?;
    *time_left = time_left.saturating_sub(started.elapsed());
    Ok(answer)
}
