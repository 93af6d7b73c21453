//! Gatekeeper says which app a key belongs to, and which AI profile is active.
//!
//! It takes one message, [`Authenticate`], and owns a queue of them, which share round trips to the database. Each
//! look-up is made after its request arrived, so a revoked key stops working at once, with no cache to expire.
//!
//! A restart loses only its copy of the active profile, which is read again.

use std::{cell::RefCell, sync::Arc};

use actix::{Actor, Context, Handler, Message, Supervised};
use domain::{ai::AiProfile, values::ids::AppId};
use entities::{Store, StoreError, app_key::KeyHash, apps, profiles};
use tracing::{error, warn};

use crate::{
    AuthError, MemoryPermit,
    batch::{BatchResponse, Batcher, isolating_bad_rows},
    fail_point::fail_point,
    supervisor::long_lived,
};

#[derive(Message)]
#[rtype(result = "Result<Caller, AuthError>")]
pub struct Authenticate {
    pub key: KeyHash,
    pub _memory: MemoryPermit,
}

/// An app that may score leads.
#[derive(Clone, Debug)]
pub struct Caller {
    pub app_id: AppId,
    pub may_erase: bool,
    pub(crate) active_profile: Option<Arc<AiProfile>>,
}

pub struct Gatekeeper {
    store: Store,
    lookups: Batcher<Authenticate, Result<Caller, AuthError>>,
}

long_lived!(Gatekeeper, "gatekeeper");

impl Gatekeeper {
    pub fn new(store: Store) -> Self {
        Self { store, lookups: Batcher::default() }
    }
}

impl Actor for Gatekeeper {
    type Context = Context<Self>;

    fn started(&mut self, _: &mut Context<Self>) {
        let lookup = KeyLookup { store: self.store.clone(), last_profile: RefCell::default() };
        self.lookups = Batcher::answering(Default::default(), async move |batch| {
            let look_up = async |batch: &[_]| {
                lookup.look_up(batch).await.inspect_err(|error| warn!(%error, "cannot authenticate"))
            };
            let answers = isolating_bad_rows(batch, look_up).await.into_iter();
            answers.map(|answer| answer.unwrap_or(Err(AuthError::StorageUnavailable))).collect()
        });
    }
}

impl Supervised for Gatekeeper {}

impl Handler<Authenticate> for Gatekeeper {
    type Result = BatchResponse<Authenticate, Result<Caller, AuthError>>;

    fn handle(&mut self, message: Authenticate, _: &mut Context<Self>) -> Self::Result {
        fail_point("gatekeeper.authenticate");
        self.lookups.respond_later(message)
    }
}

struct KeyLookup {
    store: Store,
    /// A version never changes, so it is safe to remember.
    last_profile: RefCell<Option<Arc<AiProfile>>>,
}

impl KeyLookup {
    async fn look_up(&self, batch: &[Authenticate]) -> Result<Vec<Result<Caller, AuthError>>, StoreError> {
        let mut keys: Vec<_> = batch.iter().map(|message| message.key).collect();
        keys.sort_unstable();
        keys.dedup();
        let known = apps::authenticate(&self.store, keys).await?;
        let active_profile = match known.values().find_map(|access| access.active_profile) {
            Some(version) => self.profile(version).await?,
            None => None,
        };
        let answer = |message: &Authenticate| match known.get(&message.key) {
            None => Err(AuthError::Unauthorized),
            Some(access) if !access.lead_scoring => Err(AuthError::Forbidden),
            Some(access) => Ok(Caller {
                app_id: access.app_id,
                may_erase: access.erasure,
                active_profile: active_profile.clone(),
            }),
        };
        Ok(batch.iter().map(answer).collect())
    }

    async fn profile(&self, version: i32) -> Result<Option<Arc<AiProfile>>, StoreError> {
        if self.last_profile.borrow().as_ref().is_none_or(|profile| profile.version != version) {
            let found = match profiles::find(&self.store, version).await {
                Err(error) if !error.is_transient() => {
                    error!(%error, version, "the active AI profile is broken, so runs go without. Activate another");
                    None
                }
                found => found?,
            };
            self.last_profile.replace(found.map(|stored| Arc::new(stored.profile)));
        }
        Ok(self.last_profile.borrow().clone())
    }
}

#[cfg(test)]
mod tests;
