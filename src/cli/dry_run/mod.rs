//! `test-ai-profile`: scores leads through the actors that score real runs, and stores nothing.

mod samples;
mod scorer;
mod suite;

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use clap::Args;
use domain::ai::AiProfile;
use entities::profiles;

use self::scorer::Scorer;
use crate::{
    cli::context::Context,
    input,
    serve::logging,
    suite::{BUILT_IN_LEADS, SuiteLead, read_leads},
};

#[derive(Args)]
pub struct TestAiProfile {
    /// Without it, the active profile
    version: Option<i32>,
    /// Judge the model on labelled leads, and fail if it is below a threshold. Makes about 140 calls
    #[arg(long)]
    suite: bool,
    /// Run the suite on your own labelled leads, as JSON Lines
    #[arg(long, value_name = "FILE")]
    leads: Option<PathBuf>,
}

impl TestAiProfile {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        logging::init(context.settings.log_format, "off")?;
        let leads = match &self.leads {
            Some(path) => Some(leads_in(path)?),
            None => self.suite.then(|| read_leads(BUILT_IN_LEADS.as_bytes())).transpose()?,
        };
        let scorer = Scorer::new(self.profile(context).await?, &context.settings)?;
        match leads {
            Some(leads) => suite::run(leads, &scorer, context.output).await,
            None => samples::run(&scorer, context.output).await,
        }
    }

    async fn profile(&self, Context { store, .. }: &Context) -> anyhow::Result<AiProfile> {
        let stored = match self.version {
            Some(version) => profiles::find(store, version).await?.with_context(|| {
                format!("there is no AI profile {version}. `leadscore list-ai-profiles` shows them")
            }),
            None => profiles::active(store)
                .await?
                .context("no AI profile is active. Name a version from `leadscore list-ai-profiles`"),
        };
        Ok(stored?.profile)
    }
}

fn leads_in(path: &Path) -> anyhow::Result<Vec<SuiteLead>> {
    read_leads(&input::read(path)?).with_context(|| format!("cannot read the leads in {}", path.display()))
}
