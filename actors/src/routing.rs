//! Where events and AI calls go: the settings that SIGHUP replaces.

use std::sync::Arc;

use config::{Settings, Webhooks};
use domain::{ai::ProviderAccess, values::ids::AppId, webhook::Mapping};
use entities::events::Destination;
use parking_lot::RwLock;

#[derive(Clone)]
pub struct Routing(Arc<RwLock<(Webhooks, Arc<ProviderAccess>)>>);

impl Routing {
    pub fn new(settings: &Settings) -> Self {
        Self(Arc::new(RwLock::new((settings.webhooks.clone(), Arc::new(settings.providers.clone())))))
    }

    /// Takes the webhook mappings and the provider keys, and nothing else.
    pub fn reload(&self, settings: &Settings) {
        let mut current = self.0.write();
        let providers = ProviderAccess { keys: settings.providers.keys.clone(), ..(*current.1).clone() };
        *current = (settings.webhooks.clone(), Arc::new(providers));
    }

    pub fn mapping(&self, app: AppId) -> Option<Arc<Mapping>> {
        self.0.read().0.get(&app).cloned()
    }

    pub fn providers(&self) -> Arc<ProviderAccess> {
        self.0.read().1.clone()
    }

    pub(crate) fn destinations(&self) -> Vec<Destination> {
        self.0
            .read()
            .0
            .iter()
            .map(|(&app_id, mapping)| Destination { app_id, protocol: mapping.protocol() })
            .collect()
    }
}
