//! Settings that are most likely a mistake. No warning repeats a value.

use domain::values::ids::AppId;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConfigWarning {
    #[error(
        "{0} is set, but leadscore does not read it, so runs would go to a local SQLite file. Set \
         AI_PLATFORM_DATABASE_URL to the database that you mean"
    )]
    StrayDatabaseUrl(String),
    #[error("{0:?} is not a setting, and is ignored")]
    UnknownVariable(String),
    #[error("{found:?} is not a setting. Did you mean {similar}?")]
    MisspeltVariable { found: String, similar: String },
    #[error(
        "the signing secret of app {0} begins or ends with a newline or a space, which is part of the secret. If \
         the receiver's copy lacks it, every event is refused"
    )]
    PaddedSigningSecret(AppId),
}

impl ConfigWarning {
    /// Returns true if a default would take the place of what the operator chose, such as the database or how long
    /// runs are kept.
    pub(crate) fn is_fatal_in_production(&self) -> bool {
        matches!(self, Self::StrayDatabaseUrl(_) | Self::MisspeltVariable { .. })
    }
}
