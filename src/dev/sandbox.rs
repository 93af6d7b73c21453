//! The folder that `dev` keeps: a database with one app, and a settings file for the other commands.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::Context as _;
use domain::{
    ai::{AiProfile, ProfileSpec},
    values::ids::AppId,
};
use entities::{
    Purpose, Store,
    admins::{self, AdminError},
    app_key::AppKey,
    apps::{self, Change},
    audit::Author,
    profiles, schema,
};
use serde_json::json;
use url::Url;

use crate::admin::passwords::{self, Password};

const APP_NAME: &str = "dev";
pub const ADMIN_NAME: &str = "dev";

pub struct Sandbox {
    pub app: AppId,
    pub store: Store,
    pub author: Author,
    folder: PathBuf,
    database_url: String,
}

impl Sandbox {
    pub async fn open(folder: &Path) -> anyhow::Result<Self> {
        let cannot_write =
            || format!("cannot write to {}. Choose another folder with --dir", folder.display());
        let folder = path::absolute(folder).with_context(cannot_write)?;
        fs::create_dir_all(&folder).with_context(cannot_write)?;
        let file = Url::from_file_path(folder.join("leadscore.db")).ok().with_context(cannot_write)?;
        let database_url = format!("sqlite://{}", file.path());

        let store = Store::connect(&database_url.as_str().into(), Purpose::Migration).await?;
        schema::migrate(&store, drop).await?;
        let author = Author::Command("dev".into());
        let app = match apps::list(&store).await?.into_iter().find(|app| app.name == APP_NAME) {
            Some(app) => app,
            None => apps::create(&store, &author, &APP_NAME.parse()?, true, new_key().hash()).await?,
        };
        Ok(Self { app: app.app_id, store, author, folder, database_url })
    }

    pub fn database_url(&self) -> &str {
        &self.database_url
    }

    /// Makes `wanted` the active profile, or else keeps the one that is. Returns the active one.
    pub async fn choose_profile(&self, wanted: Option<ProfileSpec>) -> anyhow::Result<Option<AiProfile>> {
        let active = profiles::active(&self.store).await?.map(|stored| stored.profile);
        match wanted {
            Some(spec) if active.as_ref().is_none_or(|active| active.spec != spec) => {
                Ok(Some(profiles::create(&self.store, &self.author, &spec, true).await?.profile))
            }
            _ => Ok(active),
        }
    }

    /// Gives the app a fresh key.
    pub async fn renew_key(&self) -> anyhow::Result<AppKey> {
        let Self { app, store, author, .. } = self;
        let key = new_key();
        for change in [Change::RotateKey(key.hash()), Change::SetLeadScoring(true)] {
            apps::change(store, author, *app, change).await?;
        }
        Ok(key)
    }

    /// Gives the admin a fresh password.
    pub async fn renew_login(&self) -> anyhow::Result<Password> {
        let password = Password::chosen(&hex::encode(rand::random::<[u8; 12]>()))?;
        let (username, hash) = (ADMIN_NAME.parse()?, passwords::hash(&password)?);
        match admins::create(&self.store, &self.author, &username, &hash).await {
            Err(AdminError::Exists(_)) => {
                admins::set_password(&self.store, &self.author, &username, &hash).await?
            }
            created => created?,
        }
        Ok(password)
    }

    /// Lets the other commands find this database. It holds no secret.
    pub fn write_settings(&self) -> anyhow::Result<PathBuf> {
        self.write(
            "leadscore.toml",
            &format!("environment = \"development\"\ndatabase_url = {}\n", json!(self.database_url)),
        )
    }

    pub fn write(&self, name: &str, text: &str) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

fn new_key() -> AppKey {
    AppKey::from_random(rand::random())
}
