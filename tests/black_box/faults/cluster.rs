//! The system on trial: three nodes on PostgreSQL, each behind a proxy of its own, or one on SQLite.

use std::{
    cell::RefCell,
    ops::Range,
    rc::Rc,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use kit::{Answer, Client, Node, PostgresServer, Proxy, SIGNING_SECRET, TestApp, TestDatabase};
use rand::seq::IndexedRandom;

use crate::leadscore;

pub struct Cluster {
    pub members: Vec<Member>,
    pub receiver_is_failing: Arc<AtomicBool>,
    pub deliveries: Arc<Mutex<Vec<Delivery>>>,
    pub injuries: RefCell<Vec<Injury>>,
    /// When a node was frozen. It may then finish a request that it had decided to send.
    pub freezes: RefCell<Vec<Range<Instant>>>,
    /// True if the trial may change the settings of PostgreSQL.
    pub has_own_server: bool,
    pub app: TestApp,
}

#[derive(Clone)]
pub struct Delivery {
    pub run_id: String,
    pub body: String,
    pub acknowledged: bool,
    pub at: Instant,
}

/// A time in which a node may lose its live runs.
pub struct Injury {
    pub node_id: String,
    pub during: Range<DateTime<Utc>>,
}

/// One of the cluster's nodes, and after a kill or a restart its successor.
pub struct Member {
    node: RefCell<Rc<Node>>,
    pub proxy: Option<Proxy>,
    database_url: String,
}

impl Member {
    pub fn node(&self) -> Rc<Node> {
        self.node.borrow().clone()
    }

    pub fn node_id(&self) -> String {
        let log = self.node().log();
        let line = log.lines().find(|line| line.contains("listening")).unwrap();
        let value = line.split_once("node_id").unwrap().1.trim_start_matches(['"', ':', '=']);
        value[..36].to_owned()
    }
}

impl Cluster {
    pub async fn start() -> Self {
        let has_own_server = TestDatabase::postgres_is_configured() && PostgresServer::is_installed();
        let builder = if has_own_server { leadscore().own_postgres() } else { leadscore() };
        let app = builder.ai().set("RETRY_DELAYS", "200ms,400ms,800ms,1s").start().await;
        app.node.stop().await;
        app.json(&["set-app-permission", &app.app().id, "--erasure", "true"]).await;
        app.ai.delay(Duration::from_millis(100));
        let tables =
            "CREATE TABLE changed_results (run_id uuid); CREATE TABLE admissions (run_id uuid, node_id uuid)";
        app.database.execute(tables).await;
        for (operation, action) in [
            ("UPDATE ON results", "INSERT INTO changed_results VALUES (OLD.run_id)"),
            ("INSERT ON live_runs", "INSERT INTO admissions VALUES (NEW.run_id, NEW.node_id)"),
        ] {
            app.database.trigger(operation, "true", action).await;
        }

        let mut members = Vec::new();
        for _ in 0..if app.database.is_postgres() { 3 } else { 1 } {
            let (proxy, url) = app.database.is_postgres().then(|| app.database.proxy()).unzip();
            let database_url = url.unwrap_or_else(|| app.database.url().to_owned());
            members.push(Member {
                node: Rc::new(app.serve_through(&database_url).await).into(),
                proxy,
                database_url,
            });
        }
        let cluster = Self {
            members,
            receiver_is_failing: Arc::default(),
            deliveries: Arc::default(),
            injuries: RefCell::default(),
            freezes: RefCell::default(),
            has_own_server,
            app,
        };
        cluster.record_deliveries();
        cluster
    }

    fn record_deliveries(&self) {
        let (failing, deliveries) = (self.receiver_is_failing.clone(), self.deliveries.clone());
        self.app.receiver().answer_with(move |call| {
            let acknowledged = !failing.load(Ordering::SeqCst) && call.is_signed_with(SIGNING_SECRET);
            let run_id = call.json()["run_id"].as_str().unwrap().to_owned();
            deliveries.lock().unwrap().push(Delivery {
                run_id,
                body: call.text().to_owned(),
                acknowledged,
                at: call.at,
            });
            Answer::status(if acknowledged { 202 } else { 500 })
        });
    }

    pub fn client(&self, member: &Member) -> Client {
        member.node().client(&self.app.app().key)
    }

    pub fn any_client(&self) -> Client {
        self.client(self.members.choose(&mut rand::rng()).unwrap())
    }

    pub async fn replace_node(&self, member: &Member) {
        member.node.replace(self.app.serve_through(&member.database_url).await.into());
    }
}
