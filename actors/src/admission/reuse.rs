//! Looking for an earlier AI answer before a run's permits are taken, since a run that has one needs no AI slot.

use domain::{ai::ReuseKey, run::blend::ReusableAnswer};
use entities::{
    Store,
    runs::{self, ReuseQuery, ReuseTag},
};
use tracing::warn;

use super::{Admit, Admitted, Waiting};
use crate::{
    AdmitError,
    batch::{Batcher, isolating_bad_rows},
};

/// A request on its way to the insert.
pub struct Arrival {
    pub(super) message: Admit,
    /// The tag is set if the request wants AI and a profile is active.
    pub(super) tag: Option<ReuseTag>,
    pub(super) earlier_answer: Option<ReusableAnswer>,
}

impl Arrival {
    pub(super) fn new(message: Admit) -> Self {
        let Admit { request, caller, .. } = &message;
        let profile = caller.active_profile.as_ref().filter(|_| request.scoring_config.weights.wants_ai());
        let captured_at = request.snapshot.captured_at.into();
        let tag =
            profile.map(|profile| ReuseTag { key: ReuseKey::of(request, profile.version), captured_at });
        Self { message, tag, earlier_answer: None }
    }

    /// Returns `None` unless the request allows reuse.
    pub(super) fn query(&self) -> Option<ReuseQuery> {
        let (Admit { request, caller, .. }, ReuseTag { key, captured_at }) = (&self.message, self.tag?);
        let earliest = captured_at.utc() - request.scoring_config.ai_reuse_window()?;
        Some(ReuseQuery {
            app_id: caller.app_id,
            account_id: request.account_id.clone(),
            subject_ref: request.subject_ref.clone(),
            key,
            captured: earliest.into()..=captured_at,
        })
    }
}

/// Passes each arrival on to `inserts`, with its earlier answer if there is one. Each must have a query.
pub(super) async fn look_up(
    store: &Store,
    batch: Vec<Waiting<Arrival>>,
    inserts: &Batcher<Arrival, Result<Admitted, AdmitError>>,
) {
    let find = async |batch: &[Waiting<Arrival>]| {
        let queries: Vec<_> = batch.iter().filter_map(|waiting| waiting.item.query()).collect();
        let found = runs::find_reusable(store, &queries).await;
        found.inspect_err(|error| warn!(%error, requests = batch.len(), "cannot look for earlier AI answers"))
    };
    let answers = isolating_bad_rows(&batch, find).await;
    for (mut waiting, answer) in batch.into_iter().zip(answers) {
        match answer {
            // Going on without the answer would bill the tenant for calls that it has asked us to avoid.
            Err(error) if error.is_transient() => waiting.answer(Err(AdmitError::StorageUnavailable)),
            answer => {
                waiting.item.earlier_answer = answer.ok().flatten();
                inserts.push(waiting);
            }
        }
    }
}
