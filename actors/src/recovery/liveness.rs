//! Telling a dead peer from a live one.
//!
//! After a database outage every lock is free and every heartbeat is old, so neither proves that a node is dead. The
//! proof is a heartbeat that does not change while an observer, itself connected throughout, watches it. Only the
//! observer's own stopwatch is read, so a wrong clock cannot make a node look dead.

use std::{collections::HashMap, time::Duration};

use domain::values::{ids::NodeId, time::Timestamp};
use entities::nodes::ClusterStatus;

/// A peer that may only be slow, frozen or reconnecting is dead after this silence.
/// It covers a stall of 20 s and the heartbeats around it.
const LONG_SILENCE: Duration = Duration::from_secs(22);
/// A peer whose connection has closed while the database was fine is dead after this silence.
const SHORT_SILENCE: Duration = Duration::from_secs(3);
/// An observer that has not looked for this long was itself frozen or cut off.
const MAX_GAP: Duration = Duration::from_secs(5);

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Liveness {
    pub dead: Vec<NodeId>,
    /// True if some peer has lost its lock, and it is too early to say why.
    pub is_undecided: bool,
}

/// All its times are readings of the observer's stopwatch.
#[derive(Default)]
pub struct FailureDetector {
    peers: HashMap<NodeId, Observation>,
    last_look: Option<Duration>,
    last_reset: Option<Duration>,
}

#[derive(Clone, Copy)]
struct Observation {
    heartbeat: Option<Timestamp>,
    silent_since: Duration,
    /// The time since which the peer has been both silent and without its lock.
    disconnected_since: Option<Duration>,
}

impl FailureDetector {
    /// The observer could not look at `now`, so what it saw before proves nothing.
    pub fn reset_observations(&mut self, now: Duration) {
        self.peers.clear();
        self.last_reset = Some(now);
    }

    pub fn observe(&mut self, cluster: &ClusterStatus, now: Duration) -> Liveness {
        if self.last_look.replace(now).is_some_and(|last| now - last > MAX_GAP) {
            self.reset_observations(now);
        }
        // Whatever cut this node off, or restarted the database, may have freed its peers' locks too.
        let free_lock_means_crash = cluster.database_uptime >= LONG_SILENCE
            && self.last_reset.is_none_or(|then| now - then >= LONG_SILENCE);
        let before = std::mem::take(&mut self.peers);
        let mut liveness = Liveness::default();
        for peer in &cluster.peers {
            let unchanged = before.get(&peer.node).filter(|seen| seen.heartbeat == peer.heartbeat);
            let silent_since = unchanged.map_or(now, |seen| seen.silent_since);
            let disconnected_since =
                (!peer.holds_lock).then(|| unchanged.and_then(|seen| seen.disconnected_since).unwrap_or(now));
            self.peers.insert(
                peer.node,
                Observation { heartbeat: peer.heartbeat, silent_since, disconnected_since },
            );

            let has_crashed =
                free_lock_means_crash && disconnected_since.is_some_and(|since| now - since >= SHORT_SILENCE);
            if has_crashed || now - silent_since >= LONG_SILENCE {
                liveness.dead.push(peer.node);
            } else {
                let has_just_moved = unchanged.is_none() && before.contains_key(&peer.node);
                liveness.is_undecided |= !peer.holds_lock && !has_just_moved;
            }
        }
        liveness
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use entities::nodes::PeerStatus;
    use uuid::Uuid;

    use super::*;

    const HOUR: u64 = 3600;

    /// Looks once a second, and returns the second at which the peer is first called dead.
    fn death(
        mut detector: FailureDetector,
        seconds: impl IntoIterator<Item = u64>,
        uptime: u64,
        holds_lock: bool,
        beat: fn(u64) -> i64,
    ) -> Option<u64> {
        seconds.into_iter().find(|&second| {
            let heartbeat = DateTime::from_timestamp(beat(second), 0).map(Into::into);
            let peers = vec![PeerStatus { node: NodeId(Uuid::nil()), heartbeat, holds_lock }];
            let cluster = ClusterStatus { peers, database_uptime: Duration::from_secs(uptime + second) };
            !detector.observe(&cluster, Duration::from_secs(second)).dead.is_empty()
        })
    }

    #[test]
    fn a_killed_peer_is_dead_after_three_seconds_and_a_frozen_one_after_twenty_two() {
        assert_eq!(death(FailureDetector::default(), 0..60, HOUR, false, |_| 0), Some(3));
        assert_eq!(death(FailureDetector::default(), 0..60, HOUR, true, |_| 0), Some(22));
    }

    #[test]
    fn a_heartbeat_that_moves_is_alive_whatever_time_it_shows() {
        assert_eq!(death(FailureDetector::default(), 0..60, HOUR, false, |second| -(second as i64)), None);
    }

    #[test]
    fn a_free_lock_proves_nothing_just_after_an_outage() {
        assert_eq!(death(FailureDetector::default(), 0..60, 0, false, |_| 0), Some(22));

        let mut detector = FailureDetector::default();
        detector.reset_observations(Duration::ZERO);
        assert_eq!(death(detector, 1..60, HOUR, false, |_| 0), Some(22));
    }

    #[test]
    fn time_in_which_the_observer_was_frozen_does_not_count() {
        assert_eq!(death(FailureDetector::default(), (0..2).chain(100..160), HOUR, true, |_| 0), Some(122));
    }
}
