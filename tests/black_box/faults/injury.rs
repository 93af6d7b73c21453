//! The faults. Each one mends what it broke before it returns.

use std::{sync::atomic::Ordering, time::Duration};

use kit::{Proxy, Signal, eventually};
use rand::{
    RngExt,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use tokio::{io::AsyncWriteExt, net::TcpStream, time::sleep};

use super::{
    callers::{self, MARK},
    cluster::{Cluster, Seat},
};

const UNTIL_TAKEN_FOR_DEAD: Duration = Duration::from_secs(24);
/// Text that only the commit of an admission, of a result and of a delivery holds.
const COMMITS: [&str; 3] = [MARK, "final_score", "delivered"];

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
}

#[derive(Debug)]
pub struct Fault {
    kind: Kind,
    seat: usize,
    lasts: Duration,
}

impl Fault {
    /// Every kind comes once before any comes again.
    pub fn plan(cluster: &Cluster, count: usize, long_faults: bool, random: &mut StdRng) -> Vec<Self> {
        use Kind::*;
        let mut kinds = vec![Kill, Restart, Freeze, ResetClients, FailReceiver, HangReceiver];
        if cluster.app.database.is_postgres() {
            kinds.extend([CutDatabase, HangDatabase, LoseCommits]);
        }
        let mut plan = Vec::new();
        while plan.len() < count {
            kinds.shuffle(random);
            for &kind in kinds.iter().take(count - plan.len()) {
                let is_long = long_faults
                    && matches!(kind, Freeze | CutDatabase | HangDatabase)
                    && random.random_bool(0.2);
                let usual = Duration::from_millis(random.random_range(200..5000));
                let lasts = if is_long { UNTIL_TAKEN_FOR_DEAD } else { usual };
                plan.push(Self { kind, seat: random.random_range(0..cluster.seats.len()), lasts });
            }
        }
        plan
    }

    pub async fn inflict(&self, cluster: &Cluster, random: &mut StdRng) {
        eprintln!("{self:?}");
        let seat = &cluster.seats[self.seat];
        match self.kind {
            Kind::Kill => {
                seat.node().kill();
                cluster.replace_node(seat).await;
            }
            Kind::Restart => {
                seat.node().stop().await;
                cluster.replace_node(seat).await;
            }
            Kind::Freeze => {
                seat.node().signal(Signal::STOP);
                sleep(self.lasts).await;
                seat.node().signal(Signal::CONT);
            }
            Kind::ResetClients => reset_clients(cluster, seat, random).await,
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
            Kind::CutDatabase => self.outage(cluster, Proxy::cut, random).await,
            Kind::HangDatabase => self.outage(cluster, Proxy::hang, random).await,
            Kind::LoseCommits => lose_commits(seat.proxy.as_ref().unwrap()).await,
        }
    }

    /// For one node, or for all of them.
    async fn outage(&self, cluster: &Cluster, begin: fn(&Proxy), random: &mut StdRng) {
        let seats = *[&cluster.seats[self.seat..=self.seat], &cluster.seats].choose(random).unwrap();
        let proxies = seats.iter().filter_map(|seat| seat.proxy.as_ref());
        proxies.clone().for_each(begin);
        sleep(self.lasts).await;
        proxies.for_each(Proxy::restore);
    }
}

async fn reset_clients(cluster: &Cluster, seat: &Seat, random: &mut StdRng) {
    for _ in 0..50 {
        let post = cluster.client(seat).raw_post(&callers::request(random.random()));
        let sent = if random.random() { post.len() } else { random.random_range(1..post.len()) };
        let mut socket = TcpStream::connect(seat.node().address()).await.unwrap();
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
