//! What most commands need: the settings, the database, and whose name goes in the audit log.

use std::env;

use anyhow::bail;
use config::{Settings, Sources};
use domain::values::ids::AppId;
use entities::{
    Purpose, Store,
    apps::{self, App, ChangeError},
    audit::Author,
};

use super::output::Output;

pub struct Context {
    pub settings: Settings,
    pub store: Store,
    pub author: Author,
    pub output: Output,
}

impl Context {
    pub async fn open(sources: &Sources, output: Output, purpose: Purpose) -> anyhow::Result<Self> {
        let settings = Settings::load(sources)?;
        let store = Store::connect_in(settings.environment, &settings.database_url, purpose).await?;
        let user = ["SUDO_USER", "USER"].into_iter().find_map(|name| env::var(name).ok());
        let author =
            Author::Command(user.unwrap_or_else(|| format!("uid {}", rustix::process::getuid().as_raw())));
        Ok(Self { settings, store, author, output })
    }

    pub async fn app(&self, id: AppId) -> anyhow::Result<App> {
        match apps::find(&self.store, id).await? {
            Some(app) => Ok(app),
            None => bail!(ChangeError::NoSuchApp(id)),
        }
    }
}
