//! Telling a dead peer from a live one.
//!
//! After a database outage every lock is free and every heartbeat old, so neither proves death. What does is a
//! heartbeat that stands still while an observer, itself connected throughout, watches it. Only the observer's own
//! stopwatch is read, so no wrong clock can cause a verdict.

use std::{collections::HashMap, time::Duration};

use crate::values::{ids::NodeId, time::Timestamp};

pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(500);
/// For a peer that may only be slow, frozen or reconnecting.
const LONG_SILENCE: Duration = Duration::from_secs(20);
/// For a peer whose connection has closed while the database was fine.
const SHORT_SILENCE: Duration = Duration::from_secs(3);
/// An observer that has not looked for this long was itself frozen or cut off.
const BLIND_GAP: Duration = Duration::from_secs(5);

/// One look at the other nodes.
#[derive(Clone, Debug)]
pub struct Survey {
    pub peers: Vec<PeerStatus>,
    pub database_uptime: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeerStatus {
    pub node: NodeId,
    /// Absent for a node that has live runs but no row.
    pub heartbeat: Option<Timestamp>,
    pub holds_lock: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Verdicts {
    pub dead: Vec<PeerStatus>,
    /// Whether some peer has lost its lock, and it is too early to say why.
    pub undecided: bool,
}

#[derive(Default)]
pub struct Watch {
    /// Each peer's heartbeat, and since when it has been that.
    still: HashMap<NodeId, (Option<Timestamp>, Duration)>,
    last_look: Option<Duration>,
    last_blind: Option<Duration>,
}

impl Watch {
    /// The observer could not look at `now`, a reading of its stopwatch.
    pub fn reset_observations(&mut self, now: Duration) {
        self.still.clear();
        self.last_blind = Some(now);
    }

    pub fn observe(&mut self, survey: &Survey, now: Duration) -> Verdicts {
        if self.last_look.replace(now).is_some_and(|last| now - last > BLIND_GAP) {
            self.reset_observations(now);
        }
        // Whatever cut this node off, or restarted the database, may have freed its peers' locks too.
        let locks_are_telling = survey.database_uptime >= LONG_SILENCE
            && self.last_blind.is_none_or(|then| now - then >= LONG_SILENCE);
        let before = std::mem::take(&mut self.still);
        let mut verdicts = Verdicts::default();
        for peer in &survey.peers {
            let unchanged = before.get(&peer.node).filter(|(heartbeat, _)| *heartbeat == peer.heartbeat);
            let since = unchanged.map_or(now, |&(_, since)| since);
            self.still.insert(peer.node, (peer.heartbeat, since));
            let patience = if locks_are_telling && !peer.holds_lock { SHORT_SILENCE } else { LONG_SILENCE };
            if now - since >= patience {
                verdicts.dead.push(*peer);
            } else {
                let has_just_moved = unchanged.is_none() && before.contains_key(&peer.node);
                verdicts.undecided |= !peer.holds_lock && !has_just_moved;
            }
        }
        verdicts
    }
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use uuid::Uuid;

    use super::*;

    const HOUR: u64 = 3600;

    /// Looks once a second, and gives the second at which the peer is first called dead.
    fn death(
        mut watch: Watch,
        seconds: impl IntoIterator<Item = u64>,
        uptime: u64,
        holds_lock: bool,
        beat: fn(u64) -> i64,
    ) -> Option<u64> {
        seconds.into_iter().find(|&second| {
            let heartbeat = DateTime::from_timestamp(beat(second), 0).map(Into::into);
            let peers = vec![PeerStatus { node: NodeId(Uuid::nil()), heartbeat, holds_lock }];
            let survey = Survey { peers, database_uptime: Duration::from_secs(uptime + second) };
            !watch.observe(&survey, Duration::from_secs(second)).dead.is_empty()
        })
    }

    #[test]
    fn a_killed_peer_is_dead_after_three_seconds_and_a_frozen_one_after_twenty() {
        assert_eq!(death(Watch::default(), 0..60, HOUR, false, |_| 0), Some(3));
        assert_eq!(death(Watch::default(), 0..60, HOUR, true, |_| 0), Some(20));
    }

    #[test]
    fn a_heartbeat_that_moves_is_alive_whatever_time_it_shows() {
        assert_eq!(death(Watch::default(), 0..60, HOUR, false, |second| -(second as i64)), None);
    }

    #[test]
    fn a_free_lock_proves_nothing_just_after_an_outage() {
        assert_eq!(death(Watch::default(), 0..60, 0, false, |_| 0), Some(20));

        let mut watch = Watch::default();
        watch.reset_observations(Duration::ZERO);
        assert_eq!(death(watch, 1..60, HOUR, false, |_| 0), Some(20));
    }

    #[test]
    fn time_in_which_the_observer_was_frozen_does_not_count() {
        assert_eq!(death(Watch::default(), (0..2).chain(100..160), HOUR, true, |_| 0), Some(120));
    }
}
