//! Internal to leadscore: the actors that admit, score, record and notify

mod outbound;
mod provider;

pub use provider::ProviderClient;
