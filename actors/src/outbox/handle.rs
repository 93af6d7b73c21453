//! How Recorder hands new events over.
//!
//! While an app's lane keeps up, its event is inserted already leased and goes straight to a courier. That saves the
//! claim, which is one commit of a run's four.

use actix::Addr;
use domain::values::{ids::NodeId, time::Timestamp};
use entities::{
    events::{Claimed, LaneKey, Lease},
    runs::FinishedRun,
};

use super::{Deliver, LEASE, Lanes, Outbox, Wake, lanes::Place};

#[derive(Clone)]
pub struct OutboxHandle {
    pub outbox: Addr<Outbox>,
    pub lanes: Lanes,
    pub node: NodeId,
}

impl OutboxHandle {
    /// Before the commit. Where it gives a place, the finished now carries a lease.
    pub fn book(&self, finished: &mut FinishedRun, now: Timestamp) -> Option<Place> {
        let place = self.lanes.book(finished.app_id)?;
        finished.lease = Some(Lease::new(self.node, Timestamp::from(now.utc() + LEASE)));
        Some(place)
    }

    /// After the commit.
    pub fn hand_over(&self, finished: FinishedRun, place: Option<Place>) {
        let FinishedRun { app_id, run_id, event_id, protocol, event_body: body, lease, .. } = finished;
        match lease.zip(place) {
            Some((lease, place)) => {
                let event = Claimed { event_id, run_id, lease, redeliveries: 0, attempts: 0, body };
                self.outbox.do_send(Deliver { lane: LaneKey { app_id, protocol }, event, place });
            }
            None => self.outbox.do_send(Wake(app_id)),
        }
    }
}
