//! The system on trial: three nodes on PostgreSQL, each behind a proxy of its own, or one on SQLite.

use std::{
    cell::RefCell,
    rc::Rc,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use kit::{Answer, Client, Node, Proxy, SIGNING_SECRET, TestApp};

use super::checker::Delivery;
use crate::leadscore;

pub struct Cluster {
    pub seats: Vec<Seat>,
    pub receiver_is_failing: Arc<AtomicBool>,
    pub deliveries: Arc<Mutex<Vec<Delivery>>>,
    pub app: TestApp,
}

/// A place for one node after another.
pub struct Seat {
    node: RefCell<Rc<Node>>,
    pub proxy: Option<Proxy>,
    database_url: String,
}

impl Seat {
    pub fn node(&self) -> Rc<Node> {
        self.node.borrow().clone()
    }
}

impl Cluster {
    pub async fn start() -> Self {
        let app = leadscore().ai().set("RETRY_DELAYS", "200ms,400ms,800ms,1s").start().await;
        app.node.stop().await;
        app.ai.delay(Duration::from_millis(100));
        app.database.execute("CREATE TABLE changed_runs (id uuid)").await;
        let note_it = "INSERT INTO changed_runs VALUES (OLD.id)";
        app.database.trigger("UPDATE ON runs", "OLD.finished_at IS NOT NULL", note_it).await;

        let mut seats = Vec::new();
        for _ in 0..if app.database.is_postgres() { 3 } else { 1 } {
            let (proxy, url) = app.database.is_postgres().then(|| app.database.proxy()).unzip();
            let database_url = url.unwrap_or_else(|| app.database.url().to_owned());
            seats.push(Seat { node: serve(&app, &database_url).await.into(), proxy, database_url });
        }
        let cluster = Self { seats, receiver_is_failing: Arc::default(), deliveries: Arc::default(), app };
        cluster.keep_the_receivers_books();
        cluster
    }

    fn keep_the_receivers_books(&self) {
        let (failing, deliveries) = (self.receiver_is_failing.clone(), self.deliveries.clone());
        self.app.receiver().answer_with(move |call| {
            let acknowledged = !failing.load(Ordering::SeqCst) && call.is_signed_with(SIGNING_SECRET);
            let run_id = call.json()["run_id"].as_str().unwrap().to_owned();
            deliveries.lock().unwrap().push(Delivery { run_id, body: call.text().to_owned(), acknowledged });
            Answer::status(if acknowledged { 202 } else { 500 })
        });
    }

    pub fn client(&self, seat: &Seat) -> Client {
        seat.node().client(&self.app.app().key)
    }

    pub async fn replace_node(&self, seat: &Seat) {
        seat.node.replace(serve(&self.app, &seat.database_url).await);
    }
}

async fn serve(app: &TestApp, database_url: &str) -> Rc<Node> {
    let mut command = app.command(&["serve"]);
    command.env("AI_PLATFORM_DATABASE_URL", database_url);
    Node::start(command).await.into()
}
