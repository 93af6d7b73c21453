//! `dev`: the real daemon and a verifying receiver on this machine, with nothing to set up.

mod sandbox;
mod study;
mod tour;

use std::{net::TcpListener, path::PathBuf};

use anyhow::Context as _;
use clap::Args;
use config::{Settings, Sources};
use domain::{
    ai::{ProfileDraft, ProfileOptions, ProfileSpec, ProfileTimeout, ProviderKind},
    values::endpoint::Environment,
    verify::Key,
    webhook::Protocol,
};
use serde_json::json;
use tokio::sync::mpsc;

use self::{sandbox::Sandbox, tour::Tour};
use crate::{
    cli::{output::Output, profiles},
    listen::{
        self,
        inbox::{self, Inbox},
    },
    serve::{Daemon, logging},
};

const ANY_FREE_PORT: &str = "127.0.0.1:0";
const STARTER_RULES: &str = include_str!("../../examples/starter-rules.json");

#[derive(Args)]
pub struct Dev {
    /// Exit after the sample leads and the study
    #[arg(long)]
    once: bool,
    /// The base URL of an OpenAI-compatible server. Its key, if any, goes in AI_PLATFORM_PROVIDER_KEYS
    #[arg(long, value_name = "URL", requires = "ai_model")]
    ai_url: Option<String>,
    /// The model to ask there
    #[arg(long, value_name = "MODEL", requires = "ai_url")]
    ai_model: Option<String>,
    /// Where the database is kept
    #[arg(long, value_name = "FOLDER", default_value = ".leadscore-dev")]
    dir: PathBuf,
}

impl Dev {
    pub async fn run(self, sources: Sources, output: Output) -> anyhow::Result<()> {
        let profile = self.profile()?;
        let sandbox = Sandbox::open(&self.dir).await?;

        let secret = hex::encode(rand::random::<[u8; 32]>());
        let listener = TcpListener::bind(ANY_FREE_PORT).context("cannot listen on loopback")?;
        let url = format!("http://{}{}", listener.local_addr()?, inbox::path(Protocol::Notification));
        let (report, decisions) = mpsc::unbounded_channel();
        let inbox = Inbox::new(vec![Key::new(&secret)?]);
        actix::spawn(listen::start(listener, inbox, move |decision| _ = report.send(decision))?);

        // Whatever else is set, this never touches a real database or receiver.
        let sources = sources
            .with("environment", Environment::Development)
            .with("database_url", sandbox.database_url())
            .with(
                "app_webhooks",
                json!({ sandbox.app.to_string(): { "url": url, "signing_secret": secret } }),
            );
        let mut settings = Settings::load(&sources)?;
        if self.once || TcpListener::bind(settings.listen).is_err() {
            settings.listen = ANY_FREE_PORT.parse()?;
        }
        logging::init(settings.log_format, "error")?;
        let daemon = Daemon::start(sources, settings).await?;

        let (node, address) = (daemon.node.clone(), daemon.address);
        let tour = async {
            node.recovered().await;
            // This waits until the daemon has locked the file, so that a `dev` that already runs keeps its key.
            let (key, profile) = (sandbox.renew_key().await?, sandbox.choose_profile(profile).await?);
            let mut tour = Tour::new(address, key, decisions, output)?;
            tour.score_samples(profile.is_some()).await?;
            study::show(&tour, &sandbox).await?;
            tour.show_credentials(profile.as_ref(), &sandbox.renew_login().await?)?;
            if self.once { Ok(()) } else { tour.invite(&sandbox).await }
        };
        daemon.run_until(tour).await
    }

    fn profile(&self) -> anyhow::Result<Option<ProfileSpec>> {
        let draft = self.ai_model.clone().map(|model| ProfileDraft {
            provider: ProviderKind::OpenAiCompatible,
            model,
            url: self.ai_url.clone(),
            timeout: ProfileTimeout::DEFAULT.get(),
            options: ProfileOptions::default(),
        });
        draft.map(|draft| profiles::validate(draft, Environment::Development, "--ai-")).transpose()
    }
}

#[cfg(test)]
mod tests;
