//! The load: callers that post to any node, and post again until they have an answer.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use futures_util::future::join_all;
use kit::{Reply, Request, eventually};
use rand::seq::IndexedRandom;

use super::{cluster::Cluster, requests};

const CALLERS: usize = 32;
const PAUSE: Duration = Duration::from_millis(40);
/// Shorter than the daemon's own deadline, so that some callers give up on a POST that then succeeds.
const TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Accepted {
    pub request_id: String,
    pub run_id: String,
}

#[derive(Default)]
pub struct Callers(pub RefCell<Vec<Accepted>>);

impl Callers {
    pub fn accepted(&self) -> usize {
        self.0.borrow().len()
    }

    pub async fn call_until(&self, cluster: &Cluster, done: &Cell<bool>) {
        join_all((0..CALLERS).map(async |_| {
            while !done.get() {
                self.call(cluster, &requests::random()).await;
                tokio::time::sleep(PAUSE).await;
            }
        }))
        .await;
    }

    /// Returns the run's id.
    pub async fn call(&self, cluster: &Cluster, request: &Request) -> String {
        let reply = eventually("a node takes the run", async || {
            let client = cluster.client(cluster.members.choose(&mut rand::rng()).unwrap());
            let reply = Reply::try_to(client.prepare(request.id(), request.body()).timeout(TIMEOUT)).await;
            reply.ok().filter(|reply| ![408, 503].contains(&reply.status))
        })
        .await;
        assert!([200, 202].contains(&reply.status), "{}", reply.text);
        self.0.borrow_mut().push(Accepted { request_id: request.id().to_owned(), run_id: reply.run_id() });
        reply.run_id()
    }
}
