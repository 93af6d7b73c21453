//! The load: callers that post to any node, and post again until they have an answer.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use futures_util::future::join_all;
use kit::{Reply, Request, eventually};
use rand::seq::IndexedRandom;

use super::{checker::Accepted, cluster::Cluster};

const CALLERS: usize = 32;
const AI_SHARE: f64 = 0.25;
const PAUSE: Duration = Duration::from_millis(40);
/// Shorter than the daemon's own patience, so that some callers give up on a POST that then succeeds.
const TIMEOUT: Duration = Duration::from_secs(2);
/// Put before a request's id in its profile, so that the provider's calls can be traced to it.
pub const MARK: &str = "marked-";

#[derive(Default)]
pub struct Callers(pub RefCell<Vec<Accepted>>);

pub fn request(wants_ai: bool) -> Request {
    let request = if wants_ai { Request::ai() } else { Request::rules_only() };
    let mark = format!("{MARK}{}", request.id());
    request.profile("notes", mark)
}

impl Callers {
    pub fn accepted(&self) -> usize {
        self.0.borrow().len()
    }

    pub async fn call_until(&self, cluster: &Cluster, done: &Cell<bool>) {
        join_all((0..CALLERS).map(async |_| {
            while !done.get() {
                self.call(cluster, &request(rand::random_bool(AI_SHARE))).await;
                tokio::time::sleep(PAUSE).await;
            }
        }))
        .await;
    }

    /// Gives the run's id.
    pub async fn call(&self, cluster: &Cluster, request: &Request) -> String {
        let reply = eventually("a node takes the run", async || {
            let client = cluster.client(cluster.seats.choose(&mut rand::rng()).unwrap());
            let reply = Reply::try_to(client.prepare(request.id(), request.body()).timeout(TIMEOUT)).await;
            reply.ok().filter(|reply| ![408, 503].contains(&reply.status))
        })
        .await;
        assert!([200, 202].contains(&reply.status), "{}", reply.text);
        self.0.borrow_mut().push(Accepted { request_id: request.id().to_owned(), run_id: reply.run_id() });
        reply.run_id()
    }
}
