//! The load: callers that post to any node, post again until they have an answer, and erase some of their leads.

use std::{
    cell::{Cell, RefCell},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use kit::{Client, Reply, Request, WAIT_TIMEOUT, eventually};
use rand::seq::IndexedRandom;
use reqwest::{Method, RequestBuilder};
use serde_json::json;

use super::{cluster::Cluster, requests};

const PAUSE: Duration = Duration::from_millis(40);
/// Shorter than the daemon's own deadline, so that some callers give up on a POST that then succeeds.
const IMPATIENT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Accepted {
    pub request_id: String,
    pub run_id: String,
}

#[derive(Clone)]
pub struct Erased {
    pub run: Accepted,
    pub answered_at: Instant,
}

#[derive(Default)]
pub struct Callers {
    pub accepted: RefCell<Vec<Accepted>>,
    pub erased: RefCell<Vec<Erased>>,
}

impl Callers {
    pub fn accepted(&self) -> usize {
        self.accepted.borrow().len()
    }

    pub async fn call_until(&self, callers: usize, cluster: &Cluster, done: &Cell<bool>) {
        join_all((0..callers).map(async |caller| {
            // A POST that was never answered may be admitted at any time, so only patient callers erase.
            let is_patient = caller % 2 == 0;
            while !done.get() {
                let (request, timeout) =
                    (requests::random(), if is_patient { WAIT_TIMEOUT } else { IMPATIENT });
                let (run, was_retried) = self.post(cluster, &request, timeout).await;
                if is_patient && (was_retried || rand::random_ratio(1, 16)) {
                    self.erase(cluster, run).await;
                }
                tokio::time::sleep(PAUSE).await;
            }
        }))
        .await;
    }

    /// Returns the run, and whether it took more than one POST.
    pub async fn post(&self, cluster: &Cluster, request: &Request, timeout: Duration) -> (Accepted, bool) {
        let (reply, tries) =
            insist(cluster, |client| client.prepare(request.id(), request.body()).timeout(timeout)).await;
        assert!([200, 202].contains(&reply.status), "{}", reply.text);
        let run = Accepted { request_id: request.id().to_owned(), run_id: reply.run_id() };
        self.accepted.borrow_mut().push(run.clone());
        (run, tries > 1)
    }

    pub async fn erase(&self, cluster: &Cluster, run: Accepted) {
        let id = &run.request_id;
        let body = json!({"account_id": requests::account(id), "subject_ref": requests::subject(id)});
        let erasure =
            |client: Client| client.request(Method::POST, "/v1/lead-scoring/erasures").body(body.to_string());
        let (reply, _) = insist(cluster, erasure).await;
        assert_eq!(reply.expect(200).json["more"], false);
        self.erased.borrow_mut().push(Erased { run, answered_at: Instant::now() });
    }
}

/// Sends a request to one node after another until it is answered. Also returns the number of tries.
async fn insist(cluster: &Cluster, request: impl Fn(Client) -> RequestBuilder) -> (Reply, u32) {
    let mut tries = 0;
    let reply = eventually("a node takes the request", async || {
        tries += 1;
        let reply = Reply::try_to(request(cluster.any_client())).await;
        reply.ok().filter(|reply| ![408, 503].contains(&reply.status))
    })
    .await;
    (reply, tries)
}

/// Reads usage and pages of results with 24 callers at once. It never returns.
pub async fn flood_with_reads(cluster: &Cluster) {
    const READS: [&str; 3] =
        ["usage", "runs?include=result&limit=1000", "runs?account_id=account-1&degraded=false&order=newest"];
    join_all((0..24).map(async |_| {
        loop {
            let path = format!("/v1/lead-scoring/{}", READS.choose(&mut rand::rng()).unwrap());
            // The body is left unread, since parsing it would slow the trial's own thread.
            match cluster
                .any_client()
                .request(Method::GET, &path)
                .send()
                .await
                .map(|reply| reply.status().as_u16())
            {
                Ok(200) => {}
                Ok(503) | Err(_) => tokio::time::sleep(PAUSE).await,
                Ok(status) => panic!("{path} answered {status}"),
            }
        }
    }))
    .await;
}
