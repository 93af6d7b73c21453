//! Commands for the people who may use the admin pages.

use std::io::{self, IsTerminal};

use anyhow::{Context as _, bail, ensure};
use clap::{Args, Subcommand};
use entities::admins::{self, AdminError, PasswordHash, Username};
use serde::Serialize;

use super::context::Context;
use crate::{
    admin::passwords::{self, Password},
    input,
};

#[derive(Subcommand)]
pub enum Command {
    /// Let someone use the admin pages. The password comes from a prompt or standard input
    #[command(name = "create-admin")]
    Create(Admin),
    /// Give an admin a new password, from a prompt or standard input, and end their sessions
    #[command(name = "set-admin-password")]
    SetPassword(Admin),
    /// Remove an admin, and end their sessions
    #[command(name = "delete-admin")]
    Delete(Admin),
}

#[derive(Args, Serialize)]
pub struct Admin {
    /// Letters, digits and . _ - + @, in any case
    #[arg(long)]
    username: Username,
}

pub async fn run(command: Command, context: &Context) -> anyhow::Result<()> {
    let Context { store, author, output, .. } = context;
    // This check comes before the prompt, so that nobody types a password in vain.
    let exists =
        async |admin: &Admin| admins::password_hash(store, &admin.username).await.map(|it| it.is_some());
    let (admin, done) = match command {
        Command::Create(admin) if exists(&admin).await? => bail!(AdminError::Exists(admin.username)),
        Command::SetPassword(admin) if !exists(&admin).await? => bail!(AdminError::Unknown(admin.username)),
        Command::Create(admin) => {
            admins::create(store, author, &admin.username, &new_password()?).await?;
            (admin, "can now log in at /admin")
        }
        Command::SetPassword(admin) => {
            admins::set_password(store, author, &admin.username, &new_password()?).await?;
            (admin, "has a new password, and is logged out everywhere")
        }
        Command::Delete(admin) => {
            admins::delete(store, author, &admin.username).await?;
            (admin, "is deleted, and logged out everywhere")
        }
    };
    output.show(&admin, |admin| format!("The admin {} {done}.", admin.username))
}

fn new_password() -> anyhow::Result<PasswordHash> {
    let ask = |prompt| input::secret(prompt).context("cannot read the password");
    let typed = ask("Password: ")?;
    ensure!(!typed.is_empty(), "no password was given. Type it at the prompt, or pipe it to standard input");
    let password = Password::chosen(&typed)?;
    if io::stdin().is_terminal() {
        ensure!(ask("Password again: ")? == typed, "the two passwords differ. Run the command again");
    }
    Ok(passwords::hash(&password)?)
}
