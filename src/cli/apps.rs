//! Commands for apps and their keys.

use anyhow::anyhow;
use clap::{ArgAction, ArgGroup, Subcommand};
use domain::values::ids::{AppId, AppName};
use entities::{
    app_key::AppKey,
    apps::{self, App, Change},
};
use serde::Serialize;

use super::{
    context::Context,
    output::{plain, table, yes_no},
};

#[derive(Subcommand)]
pub enum Command {
    /// Create an app, and print its key once
    CreateApp {
        /// What you call it, such as omni-production
        #[arg(long)]
        name: AppName,
        /// Use this UUID as the app_id, so that its webhook mapping can be written first
        #[arg(long, value_name = "APP_ID")]
        id: Option<AppId>,
        /// Withhold the lead_scoring permission
        #[arg(long)]
        no_lead_scoring: bool,
    },
    /// Give an app a new key, also after a revoke. The old one stops working
    RotateAppKey {
        app_id: AppId,
        /// Print a key that works only after --commit, so that the caller can hold it first
        #[arg(long, conflicts_with = "commit")]
        prepare: bool,
        /// Switch to the prepared key
        #[arg(long)]
        commit: bool,
    },
    /// Make an app inactive, so that its key stops working
    RevokeAppKey { app_id: AppId },
    /// Give or take away an app's permissions
    #[command(group = ArgGroup::new("permission").required(true).multiple(true))]
    SetAppPermission {
        app_id: AppId,
        /// Whether it may use the API
        #[arg(long, group = "permission", action = ArgAction::Set, value_name = "true|false")]
        lead_scoring: Option<bool>,
        /// Whether it may also erase its own runs over the API
        #[arg(long, group = "permission", action = ArgAction::Set, value_name = "true|false")]
        erasure: Option<bool>,
    },
    /// List the apps
    ListApps,
}

#[derive(Serialize)]
struct AppView<'a> {
    #[serde(flatten)]
    app: App,
    webhook_mapped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    app_key: Option<&'a str>,
}

pub async fn run(command: Command, context: &Context) -> anyhow::Result<()> {
    let Context { store, author, .. } = context;
    let key = AppKey::from_random(rand::random());
    let (app_id, change, issued, message) = match command {
        Command::ListApps => return list(context).await,
        Command::CreateApp { name, id, no_lead_scoring } => {
            let app = match id {
                Some(id) => {
                    apps::create_with_id(store, author, id, &name, !no_lead_scoring, key.hash()).await?
                }
                None => apps::create(store, author, &name, !no_lead_scoring, key.hash()).await?,
            };
            let message = if context.settings.webhooks.contains_key(&app.app_id) {
                "Keep the key now: it is not shown again."
            } else {
                "Keep the key now: it is not shown again. Next, map the app_id in AI_PLATFORM_APP_WEBHOOKS."
            };
            return report(context, app, Some(&key), message);
        }
        Command::RotateAppKey { app_id, commit: true, .. } => {
            (app_id, Change::CommitKey, None, "The prepared key works now, and the old one does not.")
        }
        Command::RotateAppKey { app_id, prepare: true, .. } => {
            let message =
                "Keep the key now: it is not shown again. It works after `rotate-app-key --commit`.";
            (app_id, Change::PrepareKey(key.hash()), Some(&key), message)
        }
        Command::RotateAppKey { app_id, .. } => {
            let message = "Keep the key now: it is not shown again. The old one no longer works.";
            (app_id, Change::RotateKey(key.hash()), Some(&key), message)
        }
        Command::RevokeAppKey { app_id } => (
            app_id,
            Change::Revoke,
            None,
            "The app is inactive. `rotate-app-key` brings it back with a new key.",
        ),
        Command::SetAppPermission { app_id, lead_scoring, erasure } => {
            let changes = [lead_scoring.map(Change::SetLeadScoring), erasure.map(Change::SetErasure)];
            return set_permissions(context, app_id, changes.into_iter().flatten()).await;
        }
    };
    report(context, apps::change(store, author, app_id, change).await?, issued, message)
}

async fn set_permissions(
    context: &Context,
    app_id: AppId,
    changes: impl Iterator<Item = Change>,
) -> anyhow::Result<()> {
    let mut changed = None;
    for change in changes {
        changed = Some(apps::change(&context.store, &context.author, app_id, change).await?);
    }
    let app = changed.ok_or_else(|| anyhow!("give --lead-scoring or --erasure"))?;
    let may = |allowed| if allowed { "may" } else { "may not" };
    let message =
        format!("The app {} score leads. It {} erase runs.", may(app.lead_scoring), may(app.erasure));
    report(context, app, None, &message)
}

fn view<'a>(context: &Context, app: App, key: Option<&'a AppKey>) -> AppView<'a> {
    AppView {
        webhook_mapped: context.settings.webhooks.contains_key(&app.app_id),
        app,
        app_key: key.map(AppKey::reveal),
    }
}

fn report(context: &Context, app: App, key: Option<&AppKey>, message: &str) -> anyhow::Result<()> {
    let app_id = app.app_id;
    let printed = context.output.show(&view(context, app, key), |AppView { app, app_key, .. }| {
        let key = app_key.map(|key| format!("app_key: {key}\n")).unwrap_or_default();
        format!("name:    {}\napp_id:  {}\n{key}\n{message}", plain(&app.name), app.app_id)
    });
    match key {
        Some(_) => printed.map_err(|error| {
            anyhow!("the new key was not printed: {error}. Run `leadscore rotate-app-key {app_id}`")
        }),
        None => printed,
    }
}

async fn list(context: &Context) -> anyhow::Result<()> {
    let apps: Vec<_> =
        apps::list(&context.store).await?.into_iter().map(|app| view(context, app, None)).collect();
    context.output.show(&apps, |apps| {
        if apps.is_empty() {
            return "There is no app yet. `leadscore create-app --name NAME` makes one.".into();
        }
        let row = |AppView { app, webhook_mapped, .. }: &AppView| {
            let [active, scoring, mapped, erasure] =
                [app.active, app.lead_scoring, *webhook_mapped, app.erasure].map(yes_no);
            [app.app_id.to_string(), app.name.clone(), active, scoring, mapped, erasure]
        };
        table(["APP_ID", "NAME", "ACTIVE", "LEAD_SCORING", "WEBHOOK_MAPPED", "ERASURE"], apps.iter().map(row))
    })
}
