//! A queue whose items are worked on a batch at a time.

use std::{ops::Range, panic::AssertUnwindSafe, time::Duration};

use actix::{
    Actor, Message,
    dev::{MessageResponse, OneshotSender},
};
use entities::MAX_BATCH_ROWS;
use futures_util::FutureExt;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};

/// The driver makes several copies of a statement's data, and each connection keeps a buffer as large as its largest.
const MAX_BATCH_BYTES: usize = 1 << 20;
/// A smaller batch means little load, and a full one a backlog. Neither gains by waiting.
const WORTH_SPACING: Range<usize> = 6..MAX_BATCH_ROWS;

/// The queue has no limit of its own, because permits limit the requests, runs and events that fill it.
pub struct Batcher<T, R = ()>(mpsc::UnboundedSender<Queued<T, R>>);

/// An item, and where its answer goes.
pub struct Queued<T, R> {
    pub item: T,
    sender: Option<OneshotSender<R>>,
}

pub struct BatchOptions<T> {
    /// Under load, batches start this far apart, which makes them fewer and larger. For work that no caller waits for.
    pub spacing: Duration,
    /// About how many bytes an item adds to its statement.
    pub bytes: fn(&T) -> usize,
}

impl<T> Default for BatchOptions<T> {
    fn default() -> Self {
        Self { spacing: Duration::ZERO, bytes: |_| 0 }
    }
}

impl<T: 'static, R: 'static> Batcher<T, R> {
    /// Starts a task that calls `work` with one batch at a time. The task ends when the last handle is dropped and the
    /// queue is empty, so a restart of the actor loses nothing in it.
    pub fn start(options: BatchOptions<T>, work: impl AsyncFn(Vec<Queued<T, R>>) + 'static) -> Self {
        let (sender, mut receiver) = mpsc::unbounded_channel::<Queued<T, R>>();
        actix::spawn(async move {
            while let Some(first) = receiver.recv().await {
                let mut bytes = (options.bytes)(&first.item);
                let mut batch = vec![first];
                while batch.len() < MAX_BATCH_ROWS
                    && bytes < MAX_BATCH_BYTES
                    && let Ok(next) = receiver.try_recv()
                {
                    bytes += (options.bytes)(&next.item);
                    batch.push(next);
                }
                let is_spaced = WORTH_SPACING.contains(&batch.len()) && bytes < MAX_BATCH_BYTES;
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

    /// Like [`Self::start`], for work that returns one answer for each item, in order.
    pub fn answering(options: BatchOptions<T>, work: impl AsyncFn(&[T]) -> Vec<R> + 'static) -> Self {
        Self::start(options, async move |batch| {
            let (items, senders): (Vec<_>, Vec<_>) = batch.into_iter().map(Queued::split).unzip();
            senders.into_iter().zip(work(&items).await).for_each(|(sender, answer)| sender.answer(answer));
        })
    }

    /// For a handler to return. Whoever sent the message gets its answer once the item's batch is done.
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
    async fn a_batch_ends_at_its_limit_of_rows_or_of_bytes_and_a_panic_ends_only_its_batch() {
        let (report, mut sizes) = mpsc::unbounded_channel();
        let options = BatchOptions { bytes: |&bytes| bytes, ..Default::default() };
        let batcher = Batcher::<usize>::start(options, async move |batch| {
            report.send(batch.len()).unwrap();
            assert_ne!(batch.len(), 2, "a test asked for it");
        });

        [MAX_BATCH_BYTES / 2; 2]
            .into_iter()
            .chain([1; MAX_BATCH_ROWS + 1])
            .for_each(|bytes| batcher.push(bytes));

        for expected in [2, MAX_BATCH_ROWS, 1] {
            assert_eq!(sizes.recv().await, Some(expected));
        }
    }
}
