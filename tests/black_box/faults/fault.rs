//! The faults. Each one mends what it broke before it returns.

use std::{
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use chrono::Utc;
use kit::{Proxy, Signal, eventually};
use rand::{RngExt, rngs::StdRng, seq::SliceRandom};
use tokio::{io::AsyncWriteExt, net::TcpStream, time::sleep};

use super::{
    callers::flood_with_reads,
    cluster::{Cluster, Injury, Member},
    requests::{self, MARK},
};

const UNTIL_TAKEN_FOR_DEAD: Duration = Duration::from_secs(25);
/// A node's heartbeat needs this long to have its connection and its lock again.
const RECONNECTION: Duration = Duration::from_secs(2);
/// The receiver's status, 202, as an element of a PostgreSQL array of integers.
const ACKNOWLEDGED: &[u8] = b"\0\0\0\x04\0\0\0\xca";
/// Bytes that only the commit of an admission, of a result and of a delivery holds.
const COMMITS: [&[u8]; 3] = [MARK.as_bytes(), b"final_score", ACKNOWLEDGED];

#[derive(Clone, Copy, Debug)]
enum Kind {
    Kill,
    Restart,
    Freeze,
    ResetClients,
    FailReceiver,
    HangReceiver,
    CutDatabase,
    HangDatabase,
    LoseCommits,
    StallCommits,
    RefuseWrites,
}

#[derive(Debug)]
pub struct Fault {
    kind: Kind,
    member: usize,
    /// For an outage: whether it hits the other nodes too.
    hits_all: bool,
    lasts: Duration,
    /// Whether a flood of reads goes on at the same time.
    with_reads: bool,
}

impl Fault {
    /// Every kind comes once before any comes again.
    pub fn plan(cluster: &Cluster, count: usize, long_faults: bool, random: &mut StdRng) -> Vec<Self> {
        use Kind::*;
        let mut kinds = vec![Kill, Restart, Freeze, ResetClients, FailReceiver, HangReceiver];
        if cluster.app.database.is_postgres() {
            kinds.extend([CutDatabase, HangDatabase, LoseCommits]);
        }
        if cluster.has_own_server {
            kinds.extend([StallCommits, RefuseWrites]);
        }
        let mut plan = Vec::new();
        while plan.len() < count {
            kinds.shuffle(random);
            for &kind in kinds.iter().take(count - plan.len()) {
                let is_long = long_faults
                    && matches!(kind, Freeze | CutDatabase | HangDatabase)
                    && random.random_bool(0.06);
                // The longer ones outlast the daemon's deadline for the database.
                let millis = if random.random_bool(0.25) { 4000..6500 } else { 200..1000 };
                let usual = Duration::from_millis(random.random_range(millis));
                let lasts = if is_long { UNTIL_TAKEN_FOR_DEAD } else { usual };
                let member = random.random_range(0..cluster.members.len());
                plan.push(Self {
                    kind,
                    member,
                    hits_all: random.random(),
                    lasts,
                    with_reads: random.random_bool(0.25),
                });
            }
        }
        plan
    }

    pub async fn inflict(&self, cluster: &Cluster, random: &mut StdRng) {
        eprintln!("{self:?}");
        let (node_ids, start) =
            (self.injured(cluster).iter().map(Member::node_id).collect::<Vec<_>>(), Utc::now());
        tokio::select! {
            () = self.break_and_mend(cluster, random) => {}
            () = flood_with_reads(cluster), if self.with_reads => {}
        }
        let during = start..Utc::now() + RECONNECTION;
        let injuries = node_ids.into_iter().map(|node_id| Injury { node_id, during: during.clone() });
        cluster.injuries.borrow_mut().extend(injuries);
    }

    /// The nodes that this fault entitles to lose their live runs.
    fn injured<'a>(&self, cluster: &'a Cluster) -> &'a [Member] {
        match self.kind {
            Kind::Kill => self.target(cluster),
            // To its peers, closed connections look just like a crash.
            Kind::CutDatabase if !self.hits_all => self.target(cluster),
            Kind::Freeze if self.lasts == UNTIL_TAKEN_FOR_DEAD => self.target(cluster),
            Kind::HangDatabase if self.lasts == UNTIL_TAKEN_FOR_DEAD && !self.hits_all => {
                self.target(cluster)
            }
            _ => &[],
        }
    }

    fn target<'a>(&self, cluster: &'a Cluster) -> &'a [Member] {
        &cluster.members[self.member..=self.member]
    }

    async fn break_and_mend(&self, cluster: &Cluster, random: &mut StdRng) {
        let member = &cluster.members[self.member];
        match self.kind {
            Kind::Kill => {
                member.node().kill();
                cluster.replace_node(member).await;
            }
            Kind::Restart => {
                member.node().stop().await;
                cluster.replace_node(member).await;
            }
            Kind::Freeze => {
                let start = Instant::now();
                member.node().signal(Signal::STOP);
                sleep(self.lasts).await;
                member.node().signal(Signal::CONT);
                cluster.freezes.borrow_mut().push(start..Instant::now());
            }
            Kind::ResetClients => reset_clients(cluster, member, random).await,
            Kind::FailReceiver => {
                cluster.receiver_is_failing.store(true, Ordering::SeqCst);
                sleep(self.lasts).await;
                cluster.receiver_is_failing.store(false, Ordering::SeqCst);
            }
            Kind::HangReceiver => {
                cluster.app.receiver().hold();
                sleep(self.lasts).await;
                cluster.app.receiver().release();
            }
            Kind::CutDatabase => self.outage(cluster, Proxy::cut).await,
            Kind::HangDatabase => self.outage(cluster, Proxy::hang).await,
            Kind::LoseCommits => lose_commits(member.proxy.as_ref().unwrap()).await,
            Kind::StallCommits => {
                cluster.app.database.own_server().stall_commits(true).await;
                sleep(self.lasts).await;
                cluster.app.database.own_server().stall_commits(false).await;
            }
            Kind::RefuseWrites => {
                cluster.app.database.own_server().refuse_writes(true).await;
                sleep(self.lasts).await;
                cluster.app.database.own_server().refuse_writes(false).await;
            }
        }
    }

    async fn outage(&self, cluster: &Cluster, begin: fn(&Proxy)) {
        let members = if self.hits_all { &cluster.members } else { self.target(cluster) };
        let proxies = members.iter().filter_map(|member| member.proxy.as_ref());
        proxies.clone().for_each(begin);
        sleep(self.lasts).await;
        proxies.for_each(Proxy::restore);
    }
}

async fn reset_clients(cluster: &Cluster, member: &Member, random: &mut StdRng) {
    for _ in 0..50 {
        let post = cluster.client(member).raw_post(&requests::random());
        let sent = if random.random() { post.len() } else { random.random_range(1..post.len()) };
        let mut socket = TcpStream::connect(member.node().address()).await.unwrap();
        socket.set_zero_linger().unwrap();
        socket.write_all(&post[..sent]).await.unwrap();
        sleep(Duration::from_millis(random.random_range(0..8))).await;
    }
}

async fn lose_commits(proxy: &Proxy) {
    for commit in COMMITS {
        let lost = proxy.lost_commits();
        proxy.lose_commit_of(commit);
        eventually("a commit's answer is lost", async || proxy.lost_commits() > lost).await;
    }
}
