//! Committing one batch of transitions.

use std::time::Instant;

use domain::{run::Outcome, values::ids::RunId, webhook::event_body};
use entities::{
    Store, StoreError,
    runs::{self, FinishedRun},
};
use tracing::{info, warn};

use super::{Finish, Recorded, Transition};
use crate::{
    Metrics,
    outbox::{NewEvent, OutboxHandle},
};

#[cfg(test)]
pub const PANICKING_SUBJECT: &str = "makes Recorder panic";

#[derive(Clone)]
pub struct TransitionWriter {
    pub store: Store,
    pub outbox: OutboxHandle,
    pub metrics: Metrics,
}

impl TransitionWriter {
    pub async fn start(&self, batch: &[RunId]) -> Result<Vec<Transition>, StoreError> {
        let started = Instant::now();
        let live = runs::mark_running(&self.store, batch).await?;
        self.metrics.commit("start", started.elapsed());
        Ok(batch
            .iter()
            .map(|run| if live.contains(run) { Transition::Made } else { Transition::Lost })
            .collect())
    }

    pub async fn check_live(&self, batch: &[RunId]) -> Result<Vec<bool>, StoreError> {
        let live = runs::live_among(&self.store, batch).await?;
        Ok(batch.iter().map(|run| live.contains(run)).collect())
    }

    pub async fn finish(&self, batch: &[Finish]) -> Result<Vec<Recorded>, StoreError> {
        let mut rows: Vec<_> = batch.iter().map(|finish| self.row(finish)).collect();
        let permits = self.outbox.lease(&mut rows, self.store.now()).await;
        let started = Instant::now();
        let committed = runs::finish(&self.store, &rows).await;
        let mut ended = committed.inspect_err(|error| warn!(%error, runs = batch.len(), "cannot record"))?;
        self.metrics.commit("finish", started.elapsed());

        let (mut events, mut not_live) = (Vec::new(), Vec::new());
        for (position, (row, permit)) in rows.into_iter().zip(permits).enumerate() {
            if ended.remove(&row.identity.run_id) {
                self.report(&batch[position]);
                events.push(NewEvent::of(row, permit));
            } else {
                not_live.push((position, row));
            }
        }
        self.outbox.hand_over(events);

        let mut answers = vec![Ok(Transition::Made); batch.len()];
        if !not_live.is_empty() {
            self.find_late_commits(batch, &not_live, &mut answers).await;
        }
        Ok(answers)
    }

    /// A run that is no longer live may have been ended by an earlier try of the same message, whose answer never came.
    /// If its result has our event id, that try did commit, so we report the run and have its event sent now.
    async fn find_late_commits(
        &self,
        batch: &[Finish],
        rows: &[(usize, FinishedRun<'_>)],
        answers: &mut [Recorded],
    ) {
        let events: Vec<_> = rows.iter().map(|(_, row)| row.event_id).collect();
        let committed = runs::ended_with(&self.store, &events).await;
        for (position, row) in rows {
            match &committed {
                Ok(committed) if committed.contains(&row.event_id) => {
                    self.report(&batch[*position]);
                    self.outbox.hand_over(vec![NewEvent::late(row)]);
                }
                Ok(_) => answers[*position] = Ok(Transition::Lost),
                Err(error) => answers[*position] = Err(error.clone()),
            }
        }
    }

    fn row<'a>(&self, Finish { run, outcome, event_id }: &'a Finish) -> FinishedRun<'a> {
        #[cfg(test)]
        assert_ne!(run.identity.subject_ref.as_str(), PANICKING_SUBJECT, "a test asked for it");
        let finished_at = self.store.now().max(run.identity.created_at);
        FinishedRun {
            identity: &run.identity,
            outcome,
            finished_at,
            reuse: run.reuse,
            event_id: *event_id,
            event_body: event_body(run.format, *event_id, &run.identity, outcome, finished_at),
            protocol: run.format.protocol,
            priority: run.priority,
            lease: None,
        }
    }

    fn report(&self, Finish { run, outcome, .. }: &Finish) {
        self.metrics.run_ended(outcome);
        let (run_id, app_id) = (run.identity.run_id, run.identity.app_id);
        run.span.in_scope(|| match &**outcome {
            Outcome::Completed(result) => match result.ai_error_code {
                None => info!(%run_id, %app_id, mode = %result.scoring_mode, "run completed"),
                Some(code) => {
                    warn!(%run_id, %app_id, mode = %result.scoring_mode, ai_error_code = %code, "run completed")
                }
            },
            Outcome::Failed(error_code) => warn!(%run_id, %app_id, %error_code, "run failed"),
        });
    }
}
