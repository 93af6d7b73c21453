//! Settings that are allowed, but are most likely a mistake. No warning repeats a value.

use domain::values::ids::AppId;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConfigWarning {
    #[error(
        "DATABASE_URL is set, but leadscore does not read it, and uses a local SQLite file. Set \
         AI_PLATFORM_DATABASE_URL"
    )]
    UnprefixedDatabaseUrl,
    #[error("{0:?} is not a setting, and is ignored")]
    UnknownVariable(String),
    #[error("{found:?} is not a setting, and is ignored. Did you mean {similar}?")]
    MisspeltVariable { found: String, similar: String },
    #[error(
        "the signing secret of app {0} begins or ends with a newline or a space, which is part of the secret. If \
         the receiver's copy lacks it, every event is refused"
    )]
    PaddedSigningSecret(AppId),
}
