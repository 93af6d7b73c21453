//! Whose job goes next. This is policy only: it has no I/O and no clock.
//!
//! Apps take turns, and within an app its parties do. Whoever has the fewest jobs running goes first, and of those
//! whoever has used the least time. Time is counted rather than jobs, so a party with slow jobs gets fewer of them.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use domain::{run::Priority, values::ids::AppId};

use super::{Group, Party};

/// Bulk work is charged this many times its time, so against normal work it gets about one part in eight.
const BULK_CHARGE: u32 = 7;

/// The jobs that wait for one kind of slot.
pub struct Line<Job> {
    slots: usize,
    running: usize,
    apps: Rota<AppId, Rota<Group, VecDeque<Job>>>,
}

impl<Job> Line<Job> {
    pub fn new(slots: usize) -> Self {
        Self { slots, running: 0, apps: Rota::default() }
    }

    pub fn join(&mut self, party: Party, job: Job) {
        self.apps.join(party.app).join(party.group).push_back(job);
    }

    /// Takes out the job that may start now, if any. Call [`Self::finish`] when it has ended.
    pub fn start_next(&mut self) -> Option<(Party, Job)> {
        // A job cannot be taken back once it runs, so the last slot is kept for a party that has none.
        let most_running = match self.slots - self.running {
            0 => return None,
            1 => 0,
            _ => usize::MAX,
        };
        let may_start = |group: &Member<_>| group.running <= most_running;
        let app = *self.apps.first(|app| app.queue.first(may_start).is_some())?;
        let groups = self.apps.start(&app)?;
        let group = groups.first(may_start)?.clone();
        let job = groups.start(&group)?.pop_front()?;
        self.running += 1;
        Some((Party { app, group }, job))
    }

    pub fn finish(&mut self, party: &Party, took: Duration) {
        self.running -= 1;
        if let Some(app) = self.apps.members.get_mut(&party.app) {
            let is_bulk = matches!(party.group, Group::Account(_, Priority::Bulk));
            app.queue.finish(&party.group, if is_bulk { took * BULK_CHARGE } else { took });
        }
        self.apps.finish(&party.app, took);
    }

    pub fn has_waiting(&self) -> bool {
        self.apps.first(|_| true).is_some()
    }
}

/// Those who take turns with each other, each with its own queue.
struct Rota<Key, Queue> {
    members: BTreeMap<Key, Member<Queue>>,
    /// The time that a member would have used by now under perfectly even shares. A newcomer starts from here.
    even_share: Duration,
}

struct Member<Queue> {
    waiting: usize,
    running: usize,
    used: Duration,
    queue: Queue,
}

impl<Key, Queue> Default for Rota<Key, Queue> {
    fn default() -> Self {
        Self { members: BTreeMap::new(), even_share: Duration::ZERO }
    }
}

impl<Queue> Member<Queue> {
    fn is_busy(&self) -> bool {
        self.waiting + self.running > 0
    }
}

impl<Key: Ord, Queue: Default> Rota<Key, Queue> {
    fn join(&mut self, key: Key) -> &mut Queue {
        let newcomer = Member { waiting: 0, running: 0, used: self.even_share, queue: Queue::default() };
        let member = self.members.entry(key).or_insert(newcomer);
        member.waiting += 1;
        &mut member.queue
    }

    fn first(&self, may_start: impl Fn(&Member<Queue>) -> bool) -> Option<&Key> {
        let waiting = self.members.iter().filter(|(_, member)| member.waiting > 0 && may_start(member));
        waiting.min_by_key(|(_, member)| (member.running, member.used)).map(|(key, _)| key)
    }

    fn start(&mut self, key: &Key) -> Option<&mut Queue> {
        let member = self.members.get_mut(key)?;
        (member.waiting, member.running) = (member.waiting - 1, member.running + 1);
        Some(&mut member.queue)
    }

    fn finish(&mut self, key: &Key, took: Duration) {
        let busy = self.members.values().filter(|member| member.is_busy()).count();
        self.even_share += took.div_f64(busy.max(1) as f64);
        if let Some(member) = self.members.get_mut(key) {
            (member.running, member.used) = (member.running - 1, member.used + took);
        }
        // An idle member is remembered while it is ahead of the others, or it could start afresh with every job.
        let is_anyone_busy = self.members.values().any(Member::is_busy);
        self.members
            .retain(|_, member| member.is_busy() || (is_anyone_busy && member.used > self.even_share));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::workload;

    fn party(app: u128, account: usize) -> Party {
        Party::from(&workload(app, account, Priority::Normal))
    }

    /// Keeps one slot busy for ten simulated seconds with jobs of the given milliseconds. Each party asks again as soon
    /// as a job of its own has ended. Returns the percentage of the time that each got.
    fn shares<const N: usize>(callers: [(Party, usize, u64); N]) -> [u64; N] {
        let (mut line, mut used) = (Line::new(1), [0; N]);
        for (position, (party, count, _)) in callers.iter().enumerate() {
            (0..*count).for_each(|_| line.join(party.clone(), position));
        }
        while used.iter().sum::<u64>() < 10_000 {
            let (party, position) = line.start_next().unwrap();
            used[position] += callers[position].2;
            line.finish(&party, Duration::from_millis(callers[position].2));
            line.join(party, position);
        }
        used.map(|millis| (millis + 50) / 100)
    }

    #[test]
    fn time_is_shared_among_apps_and_then_accounts_whatever_their_jobs_cost() {
        assert_eq!(shares([(party(1, 1), 64, 20), (party(1, 2), 2, 1), (party(2, 1), 2, 1)]), [25, 25, 50]);
    }

    #[test]
    fn a_party_gains_nothing_by_sending_slow_jobs_one_at_a_time() {
        assert_eq!(shares([(party(1, 1), 1, 20), (party(1, 2), 8, 1)]), [50, 50]);
    }

    #[test]
    fn bulk_work_yields_and_is_not_starved() {
        let bulk = Party::from(&workload(1, 1, Priority::Bulk));
        assert_eq!(shares([(bulk, 8, 1), (party(1, 1), 8, 1)]), [13, 88]);
    }

    #[test]
    fn a_flood_leaves_a_slot_for_a_newcomer_and_nobody_is_remembered_afterwards() {
        let mut line = Line::new(3);
        (0..5).for_each(|job| line.join(party(1, 1), job));
        let mut running: Vec<_> = std::iter::from_fn(|| line.start_next()).collect();
        assert_eq!(running.len(), 2);

        line.join(party(1, 2), 9);
        running.extend(line.start_next());
        assert_eq!(running[2].1, 9);

        while let Some((party, _)) = running.pop() {
            line.finish(&party, Duration::from_millis(1));
            running.extend(line.start_next());
        }
        assert!(!line.has_waiting() && line.apps.members.is_empty());
    }
}
