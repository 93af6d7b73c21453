//! A queue whose items are worked on a batch at a time.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    iter,
    panic::AssertUnwindSafe,
    time::Duration,
};

use actix::{
    Actor, Message,
    dev::{MessageResponse, OneshotSender},
};
use futures_util::FutureExt;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};

use super::backlog::Backlog;

/// A smaller batch means little load, and gains nothing by waiting.
const MIN_SPACED_ROWS: usize = 6;

/// The queue has no limit of its own, because permits limit the requests, runs and events that fill it.
pub struct Batcher<T, R = ()>(mpsc::UnboundedSender<Queued<T, R>>);

/// An item, and where its answer goes.
pub struct Queued<T, R> {
    pub item: T,
    sender: Option<OneshotSender<R>>,
}

pub struct BatchOptions<T> {
    /// Under load, batches start this far apart, which makes them fewer and larger. Set it only where no caller waits.
    pub spacing: Duration,
    /// Estimates how many bytes an item adds to its statement.
    pub bytes: fn(&T) -> usize,
    /// Returns an item's owner, as an [`owner_key`]. With this, a backlog is shared among its owners.
    pub owner: Option<fn(&T) -> u64>,
}

pub fn owner_key(owner: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(owner)
}

impl<T> Default for BatchOptions<T> {
    fn default() -> Self {
        Self { spacing: Duration::ZERO, bytes: |_| 0, owner: None }
    }
}

impl<T: 'static, R: 'static> Batcher<T, R> {
    /// Starts a task that calls `work` with one batch at a time. The task ends when the last handle is dropped and the
    /// queue is empty, so a restart of the actor loses nothing in it.
    pub fn start(options: BatchOptions<T>, work: impl AsyncFn(Vec<Queued<T, R>>) + 'static) -> Self {
        let (sender, mut receiver) = mpsc::unbounded_channel::<Queued<T, R>>();
        actix::spawn(async move {
            let (mut backlog, mut arrived) = (Backlog::default(), Vec::new());
            while !backlog.is_empty() || receiver.recv_many(&mut arrived, 1).await > 0 {
                for queued in arrived.drain(..).chain(iter::from_fn(|| receiver.try_recv().ok())) {
                    let bytes = (options.bytes)(&queued.item);
                    backlog.push(queued, bytes);
                }
                let batch = match options.owner {
                    Some(owner) => backlog.take_fairly(|queued| owner(&queued.item)),
                    None => backlog.take_oldest(),
                };
                let is_spaced = batch.len() >= MIN_SPACED_ROWS && backlog.is_empty();
                let next_start = Instant::now() + options.spacing;
                // The panic hook has logged it, and those who wait for this batch get a mailbox error.
                _ = AssertUnwindSafe(work(batch)).catch_unwind().await;
                if is_spaced && next_start > Instant::now() {
                    sleep_until(next_start).await;
                }
            }
        });
        Self(sender)
    }

    /// Works like [`Self::start`], for work that returns one answer for each item, in order.
    pub fn answering(options: BatchOptions<T>, work: impl AsyncFn(&[T]) -> Vec<R> + 'static) -> Self {
        Self::start(options, async move |batch| {
            let (items, senders): (Vec<_>, Vec<_>) = batch.into_iter().map(Queued::split).unzip();
            senders.into_iter().zip(work(&items).await).for_each(|(sender, answer)| sender.answer(answer));
        })
    }

    /// Returns a handler's response. Whoever sent the message gets its answer once the item's batch is done.
    pub fn respond_later(&self, item: T) -> BatchResponse<T, R> {
        BatchResponse { item, batcher: self.clone() }
    }

    pub fn push(&self, queued: impl Into<Queued<T, R>>) {
        _ = self.0.send(queued.into());
    }
}

impl<T, R> Clone for Batcher<T, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A placeholder until the actor has started.
impl<T, R> Default for Batcher<T, R> {
    fn default() -> Self {
        Self(mpsc::unbounded_channel().0)
    }
}

impl<T, R> Queued<T, R> {
    pub fn answer(self, answer: R) {
        if let Some(sender) = self.sender {
            _ = sender.send(answer);
        }
    }

    /// Takes the item out, and leaves what is needed to answer it.
    pub fn split(self) -> (T, Queued<(), R>) {
        (self.item, Queued { item: (), sender: self.sender })
    }

    pub fn with<U>(self, item: U) -> Queued<U, R> {
        Queued { item, sender: self.sender }
    }
}

/// An item whose answer nobody waits for.
impl<T> From<T> for Queued<T, ()> {
    fn from(item: T) -> Self {
        Self { item, sender: None }
    }
}

pub struct BatchResponse<T, R> {
    item: T,
    batcher: Batcher<T, R>,
}

impl<A: Actor, M: Message<Result = R>, T, R> MessageResponse<A, M> for BatchResponse<T, R> {
    fn handle(self, _: &mut A::Context, sender: Option<OneshotSender<R>>) {
        _ = self.batcher.0.send(Queued { item: self.item, sender });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[actix::test]
    async fn a_panic_ends_only_its_batch() {
        let (report, mut sizes) = mpsc::unbounded_channel();
        let batcher = Batcher::<()>::start(BatchOptions::default(), async move |batch| {
            report.send(batch.len()).unwrap();
            assert_eq!(batch.len(), 1, "a test asked for it");
        });

        (0..=entities::MAX_BATCH_ROWS).for_each(|_| batcher.push(()));

        for expected in [entities::MAX_BATCH_ROWS, 1] {
            assert_eq!(sizes.recv().await, Some(expected));
        }
    }
}
