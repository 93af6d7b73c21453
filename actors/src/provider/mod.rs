//! Provider: the AI calls, of which only `AI_CONCURRENCY` are made at once.
//!
//! Taking a slot and using it are two messages, because the run is written as `running` in between. How many may wait
//! for a slot is settled by their tickets.

mod client;

use std::{sync::Arc, time::Instant};

use actix::{Actor, Context, Handler, Message, ResponseFuture, Supervised};
pub use client::ProviderClient;
use domain::ai::{AiFailure, Assessment, PromptInput, Route};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Metrics, supervisor::long_lived};

/// Answered when a slot is free, first come first served.
#[derive(Message)]
#[rtype(result = "Option<Slot>")]
pub struct TakeSlot;

pub struct Slot {
    _permit: OwnedSemaphorePermit,
}

/// Both passes. The route, and the key in it, is dropped before the answer is sent.
#[derive(Message)]
#[rtype(result = "Result<Assessment, AiFailure>")]
pub struct Assess {
    pub input: PromptInput,
    pub route: Route,
    pub slot: Slot,
}

pub struct Provider {
    client: ProviderClient,
    slots: Arc<Semaphore>,
    metrics: Metrics,
}

long_lived!(Provider, "provider");

impl Provider {
    pub fn new(client: ProviderClient, slots: usize, metrics: Metrics) -> Self {
        Self { client, slots: Arc::new(Semaphore::new(slots)), metrics }
    }
}

impl Actor for Provider {
    type Context = Context<Self>;
}

impl Supervised for Provider {}

impl Handler<TakeSlot> for Provider {
    type Result = ResponseFuture<Option<Slot>>;

    fn handle(&mut self, _: TakeSlot, _: &mut Context<Self>) -> Self::Result {
        let permit = self.slots.clone().acquire_owned();
        Box::pin(async { Some(Slot { _permit: permit.await.ok()? }) })
    }
}

impl Handler<Assess> for Provider {
    type Result = ResponseFuture<Result<Assessment, AiFailure>>;

    fn handle(&mut self, Assess { input, route, slot }: Assess, _: &mut Context<Self>) -> Self::Result {
        let (client, metrics) = (self.client.clone(), self.metrics.clone());
        Box::pin(async move {
            let started = Instant::now();
            let answer = client.assess(&input, route).await;
            drop(slot);
            let usage = answer.as_ref().map_or_else(|failure| failure.usage, |assessment| assessment.usage);
            metrics.ai_step(started.elapsed(), usage);
            answer
        })
    }
}

#[cfg(test)]
mod tests;
