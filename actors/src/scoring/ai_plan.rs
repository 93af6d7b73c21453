//! What a run will do about AI. It is decided at admission, and only a run that calls the provider keeps its V-Key.

use std::sync::Arc;

use domain::{
    ai::{self, AiFailure, AiProfile, Assessment, Route, VKey},
    request::ScoringRequest,
    run::blend::ReusableAnswer,
};

use crate::{
    Overload, Routing,
    capacity::Workload,
    provider::{AiPermit, AiPermits, AiRequest},
};

/// The AI part of a result, which is `None` if the request's weights ask for none.
pub type AiPart = Option<Result<Assessment, AiFailure>>;

/// Whether a run needs the provider.
pub enum AiNeed {
    NoCall(AiPart),
    Reused(Box<ReusableAnswer>),
    Call(Route),
}

/// What a run will do about AI. A plan to call the provider holds the permit for it.
pub enum AiPlan {
    NoCall(AiPart),
    Reused(Box<ReusableAnswer>),
    Call(Route, AiPermit),
}

impl AiNeed {
    pub fn of(
        request: &ScoringRequest,
        profile: Option<Arc<AiProfile>>,
        vkey: Option<VKey>,
        routing: &Routing,
    ) -> Self {
        if !request.scoring_config.weights.wants_ai() {
            return Self::NoCall(None);
        }
        ai::route(profile, vkey, &routing.providers())
            .map_or_else(|code| Self::NoCall(Some(Err(AiFailure::without_a_call(code)))), Self::Call)
    }

    /// Takes an earlier answer in place of calls. A run that could not have made them, as without its V-Key, gets none.
    pub fn unless_answered(self, earlier: Option<ReusableAnswer>) -> Self {
        match (self, earlier) {
            (Self::Call(_), Some(answer)) => Self::Reused(answer.into()),
            (need, _) => need,
        }
    }

    pub fn reserve(
        self,
        permits: &AiPermits,
        workload: Workload,
        is_dry_run: bool,
    ) -> Result<AiPlan, Overload> {
        Ok(match self {
            Self::NoCall(part) => AiPlan::NoCall(part),
            Self::Reused(answer) => AiPlan::Reused(answer),
            Self::Call(route) => {
                let permit = permits.take(AiRequest { is_dry_run, ..AiRequest::new(workload, &route) })?;
                AiPlan::Call(route, permit)
            }
        })
    }
}
