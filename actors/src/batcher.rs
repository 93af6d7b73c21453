//! Group commit. A commit costs an fsync, so each one takes all that arrived while the last was in flight.
//!
//! One client gets batches of one, at once, and two hundred get batches of up to two hundred.

use std::{ops::Range, time::Duration};

use actix::{
    Actor, AsyncContext, Context, MailboxError, Message,
    dev::{MessageResponse, OneshotSender},
    fut,
};
use entities::{MAX_BATCH_ROWS, StoreError};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep, sleep_until},
};

const RESEND_AFTER: Duration = Duration::from_millis(250);
/// A smaller batch means little load, and a full one a backlog. Neither gains by waiting.
const WORTH_PACING: Range<usize> = 6..MAX_BATCH_ROWS;

/// Its queue is as long as the permits that its items carry allow.
pub struct Batcher<T, R>(mpsc::UnboundedSender<(T, oneshot::Sender<R>)>);

impl<T: 'static, R: 'static> Batcher<T, R> {
    /// `commit` gives one answer per item, in order. It runs on the actor's context, so a restart ends it, and those
    /// who were waiting see their mailbox error.
    pub fn start<A>(ctx: &mut Context<A>, commit: impl AsyncFn(Vec<T>) -> Vec<R> + 'static) -> Self
    where
        A: Actor<Context = Context<A>>,
    {
        Self::paced(ctx, Duration::ZERO, commit)
    }

    /// For commits that no caller waits for. Under load they start `pace` apart, which makes them fewer and larger.
    pub fn paced<A>(
        ctx: &mut Context<A>,
        pace: Duration,
        commit: impl AsyncFn(Vec<T>) -> Vec<R> + 'static,
    ) -> Self
    where
        A: Actor<Context = Context<A>>,
    {
        let (sender, mut receiver) = mpsc::unbounded_channel::<(T, oneshot::Sender<R>)>();
        ctx.spawn(fut::wrap_future(async move {
            let mut waiting = Vec::new();
            while receiver.recv_many(&mut waiting, MAX_BATCH_ROWS).await > 0 {
                let (items, replies): (Vec<_>, Vec<_>) = waiting.drain(..).unzip();
                let next = WORTH_PACING.contains(&items.len()).then(|| Instant::now() + pace);
                for (answer, reply) in commit(items).await.into_iter().zip(replies) {
                    _ = reply.send(answer);
                }
                if let Some(next) = next.filter(|&next| next > Instant::now()) {
                    sleep_until(next).await;
                }
            }
        }));
        Self(sender)
    }

    pub fn push(&self, item: T) -> BatchResponse<R> {
        let (sender, receiver) = oneshot::channel();
        _ = self.0.send((item, sender));
        BatchResponse(receiver)
    }
}

/// A placeholder until the actor has started.
impl<T, R> Default for Batcher<T, R> {
    fn default() -> Self {
        Self(mpsc::unbounded_channel().0)
    }
}

/// A handler's answer, once its batch is done. It waits outside the context, which polls all its futures at each wake.
pub struct BatchResponse<R>(oneshot::Receiver<R>);

impl<A: Actor, M: Message<Result = R>, R: 'static> MessageResponse<A, M> for BatchResponse<R> {
    fn handle(self, _: &mut A::Context, sender: Option<OneshotSender<R>>) {
        if let Some(sender) = sender {
            actix::spawn(async move { self.0.await.map(|answer| sender.send(answer)).map(drop) });
        }
    }
}

/// Runs `work` on the whole batch. If the database blames a row, each item goes by itself, so the bad one fails alone.
pub async fn isolating_bad_rows<T, R>(
    items: &[T],
    work: impl AsyncFn(&[T]) -> Result<Vec<R>, StoreError>,
) -> Vec<Result<R, StoreError>> {
    let spread = |result: Result<Vec<R>, StoreError>, count| -> Vec<_> {
        match result {
            Ok(answers) => answers.into_iter().map(Ok).collect(),
            Err(error) => (0..count).map(|_| Err(error.clone())).collect(),
        }
    };
    match work(items).await {
        Err(error) if !error.is_transient() && items.len() > 1 => {
            let mut answers = Vec::with_capacity(items.len());
            for item in items.chunks(1) {
                answers.extend(spread(work(item).await, 1));
            }
            answers
        }
        result => spread(result, items.len()),
    }
}

/// Sends a message again and again, until it has been stored or the database has blamed its data.
pub async fn until_stored<R, Sent>(send: impl Fn() -> Sent) -> Result<R, StoreError>
where
    Sent: Future<Output = Result<Result<R, StoreError>, MailboxError>>,
{
    loop {
        match send().await {
            Ok(Err(error)) if error.is_transient() => {}
            Ok(answer) => return answer,
            Err(_restarting) => {}
        }
        sleep(RESEND_AFTER).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[actix::test]
    async fn a_bad_row_fails_alone_and_an_outage_fails_all() {
        let refused = StoreError::Refused("two".into());
        let picky =
            async |items: &[u8]| if items.contains(&2) { Err(refused.clone()) } else { Ok(items.to_vec()) };
        assert_eq!(isolating_bad_rows(&[1, 2, 3], picky).await, [Ok(1), Err(refused.clone()), Ok(3)]);

        let away = async |_: &[u8]| Err::<Vec<u8>, _>(StoreError::TimedOut);
        assert_eq!(
            isolating_bad_rows(&[1, 2], away).await,
            [Err(StoreError::TimedOut), Err(StoreError::TimedOut)]
        );
    }
}
