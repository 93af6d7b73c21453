//! Commands for AI profiles.

use std::{num::NonZeroU32, time::Duration};

use anyhow::{Context as _, anyhow};
use clap::{ArgAction, Args, Subcommand};
use domain::{
    ai::{
        OutputMode, ProfileDraft, ProfileOptions, ProfileSpec, ProviderKind, ReasoningEffort, TokenLimitField,
    },
    values::{endpoint::Environment, time::Timestamp},
};
use entities::profiles::{self, StoredProfile};
use serde::Serialize;
use serde_json::json;

use super::{
    context::Context,
    one_of,
    output::{table, yes_no},
};

#[derive(Subcommand)]
pub enum Command {
    /// Create a new version of the AI profile
    CreateAiProfile {
        #[command(flatten)]
        draft: Draft,
        /// Use it for new runs at once
        #[arg(long)]
        activate: bool,
    },
    /// Use this version for new runs
    ActivateAiProfile { version: i32 },
    /// Use no AI profile: new runs that want AI fall back to their rules
    DeactivateAiProfile,
    /// List the versions of the AI profile
    ListAiProfiles,
}

#[derive(Args)]
pub struct Draft {
    #[arg(long, value_parser = one_of::<ProviderKind>())]
    provider: ProviderKind,
    #[arg(long)]
    model: String,
    /// The base URL of an openai-compatible server, such as https://api.openai.com/v1
    #[arg(long)]
    url: Option<String>,
    /// The time allowed for both calls together
    #[arg(long, default_value = "60s", value_parser = humantime::parse_duration)]
    timeout: Duration,
    /// The most tokens that one call may produce
    #[arg(long, default_value_t = ProfileOptions::default().token_limit)]
    token_limit: u32,
    /// The request field that carries that limit
    #[arg(long, default_value_t = ProfileOptions::default().token_limit_field, value_parser = one_of::<TokenLimitField>())]
    token_limit_field: TokenLimitField,
    /// From 0 to 2. Without it, none is sent
    #[arg(long)]
    temperature: Option<f64>,
    /// What response_format asks for
    #[arg(long, default_value_t = ProfileOptions::default().output_mode, value_parser = one_of::<OutputMode>())]
    output_mode: OutputMode,
    /// How long a reasoning model thinks. Without it, none is sent
    #[arg(long, value_parser = one_of::<ReasoningEffort>())]
    reasoning_effort: Option<ReasoningEffort>,
    /// The provider's rate limit, for each key and node. A run makes two calls
    #[arg(long, value_name = "CALLS")]
    calls_per_minute: Option<NonZeroU32>,
    /// Send phone numbers, e-mail addresses and ID numbers to the provider as placeholders. =false sends them as they are
    #[arg(long, value_name = "BOOL", default_value_t = ProfileOptions::default().mask_contacts)]
    #[arg(action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true")]
    mask_contacts: bool,
}

impl From<Draft> for ProfileDraft {
    fn from(draft: Draft) -> Self {
        let options = ProfileOptions {
            token_limit_field: draft.token_limit_field,
            token_limit: draft.token_limit,
            temperature: draft.temperature,
            output_mode: draft.output_mode,
            reasoning_effort: draft.reasoning_effort,
            calls_per_minute: draft.calls_per_minute,
            mask_contacts: draft.mask_contacts,
        };
        Self { provider: draft.provider, model: draft.model, url: draft.url, timeout: draft.timeout, options }
    }
}

/// Reports all faults in one line, naming each field as a flag that starts with `flag_prefix`.
pub fn validate(
    draft: ProfileDraft,
    environment: Environment,
    flag_prefix: &str,
) -> anyhow::Result<ProfileSpec> {
    draft.validate(environment).map_err(|errors| {
        anyhow!(errors.iter().map(|error| format!("{flag_prefix}{error}")).collect::<Vec<_>>().join("; "))
    })
}

#[derive(Serialize)]
struct Shown {
    version: i32,
    active: bool,
    provider: ProviderKind,
    model: String,
    url: Option<String>,
    timeout: String,
    #[serde(flatten)]
    options: ProfileOptions,
    created_at: Timestamp,
    created_by: String,
}

impl From<StoredProfile> for Shown {
    fn from(StoredProfile { profile, active, created_at, created_by }: StoredProfile) -> Self {
        Self {
            version: profile.version,
            active,
            provider: profile.spec.provider.kind(),
            model: profile.spec.model.to_string(),
            url: profile.spec.provider.base_url().map(ToString::to_string),
            timeout: humantime::format_duration(profile.spec.timeout.get()).to_string(),
            options: profile.spec.options,
            created_at,
            created_by,
        }
    }
}

pub async fn run(command: Command, context: &Context) -> anyhow::Result<()> {
    let Context { settings, store, author, output } = context;
    let profile = match command {
        Command::ListAiProfiles => return list(context).await,
        Command::DeactivateAiProfile => {
            let version = profiles::deactivate(store, author, None).await?;
            return output.show(&json!({ "deactivated_version": version }), |_| match version {
                Some(version) => {
                    format!("Version {version} is no longer active. Runs that want AI now fall back.")
                }
                None => "No AI profile was active.".into(),
            });
        }
        Command::CreateAiProfile { draft, activate } => {
            profiles::create(store, author, &validate(draft.into(), settings.environment, "--")?, activate)
                .await?
        }
        Command::ActivateAiProfile { version } => {
            profiles::activate(store, author, version).await?.with_context(|| {
                format!("there is no AI profile {version}. `leadscore list-ai-profiles` shows them")
            })?
        }
    };
    output.show(&Shown::from(profile), |&Shown { version, active, options, .. }| {
        let next = format!(
            "Try it with `test-ai-profile {version}`, and use it with `activate-ai-profile {version}`."
        );
        let unmasked =
            if options.mask_contacts { "" } else { " It sends contacts to the provider unmasked." };
        format!("version: {version}\n\n{}{unmasked}", if active { "New runs use it." } else { &next })
    })
}

async fn list(context: &Context) -> anyhow::Result<()> {
    let profiles: Vec<_> = profiles::list(&context.store).await?.into_iter().rev().map(Shown::from).collect();
    context.output.show(&profiles, |profiles| {
        if profiles.is_empty() {
            return "There is no AI profile yet. `leadscore create-ai-profile` makes one.".into();
        }
        let row = |it: &Shown| {
            let (url, provider) = (it.url.clone().unwrap_or_default(), it.provider.to_string());
            let (active, masks) = (yes_no(it.active), yes_no(it.options.mask_contacts));
            [it.version.to_string(), active, provider, it.model.clone(), url, it.timeout.clone(), masks]
        };
        table(["VERSION", "ACTIVE", "PROVIDER", "MODEL", "URL", "TIMEOUT", "MASKS"], profiles.iter().map(row))
    })
}
