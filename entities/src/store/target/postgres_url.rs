//! Reading a PostgreSQL URL. The driver ignores parameters that it does not know, and treats some more weakly than
//! libpq does, so this module checks them first.

use std::{env, fs::File};

use sqlx::{
    ConnectOptions,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

use super::Unsuitable;
use crate::ConnectError;

const MODE: &[&str] = &["sslmode", "ssl-mode"];
const ROOT_CERTIFICATE: &[&str] = &["sslrootcert", "ssl-root-cert", "ssl-ca"];
const OTHERS: &[&str] = &[
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "ssl-cert",
    "ssl-key",
    "sslcert",
    "sslkey",
    "statement-cache-capacity",
    "user",
];

pub struct PostgresUrl {
    pub options: PgConnectOptions,
    /// Says which database this is, without the password.
    pub name: String,
    pub warnings: Vec<String>,
}

impl PostgresUrl {
    pub fn parse(text: &str) -> Result<Self, ConnectError> {
        // The parsers' own errors are dropped, because they may quote the password.
        let mut url =
            Url::parse(text).ok().or_else(|| without_host(text)).ok_or(ConnectError::MalformedUrl)?;
        let mut warnings = unknown_parameters(&url)?;
        let written_mode = parameter(&url, MODE).map(|mode| mode.parse::<PgSslMode>());
        let written_mode = written_mode.transpose().map_err(|_| Unsuitable::UnknownTlsMode)?;
        let root = parameter(&url, ROOT_CERTIFICATE).or_else(|| env::var("PGSSLROOTCERT").ok());
        let trusts_system = root.as_deref() == Some("system");
        if trusts_system {
            remove_parameter(&mut url, ROOT_CERTIFICATE);
        }
        let options = PgConnectOptions::from_url(&url).map_err(|_| ConnectError::MalformedUrl)?;

        let names_only_a_root = written_mode.is_none() && parameter(&url, ROOT_CERTIFICATE).is_some();
        let mode = match options.get_ssl_mode() {
            _ if trusts_system => PgSslMode::VerifyFull,
            PgSslMode::Require if root.is_some() => PgSslMode::VerifyCa,
            PgSslMode::Prefer if names_only_a_root && options.get_socket().is_none() => PgSslMode::VerifyCa,
            mode => mode,
        };
        warnings.extend(check_root(root.as_deref().filter(|_| !trusts_system), mode)?.map(String::from));

        let application = options.get_application_name().unwrap_or("leadscore").to_owned();
        // PgBouncer refuses extra_float_digits at startup, and PostgreSQL's default has been exact since version 12.
        let options = options.ssl_mode(mode).application_name(&application).extra_float_digits(None);
        Ok(Self { name: name(&url, &options), options: options.disable_statement_logging(), warnings })
    }
}

/// Reads `postgres://user:password@/database?host=/socket`, which libpq accepts although it is not a valid URL, by
/// moving the credentials and the port into the query.
fn without_host(text: &str) -> Option<Url> {
    let (scheme, rest) = text.split_once("://")?;
    let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (credentials, host_and_port) = authority.rsplit_once('@').unwrap_or(("", authority));
    let port = if host_and_port.is_empty() { "" } else { host_and_port.strip_prefix(':')? };
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let mut url = Url::parse(&format!("{scheme}://{rest}")).ok()?;
    // They are already percent-encoded, except for the two characters that mean something only in a query.
    let moved = [("user", user), ("password", password), ("port", port)]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}={}", value.replace('&', "%26").replace('+', "%2B")));
    let query: Vec<_> = moved.chain(url.query().map(String::from)).collect();
    url.set_query(Some(&query.join("&")));
    Some(url)
}

/// Returns the last value, which is the one that counts.
fn parameter(url: &Url, names: &[&str]) -> Option<String> {
    url.query_pairs().filter(|(name, _)| names.contains(&&**name)).last().map(|(_, value)| value.into())
}

fn remove_parameter(url: &mut Url, names: &[&str]) {
    let kept: Vec<_> = url.query_pairs().into_owned().filter(|(name, _)| !names.contains(&&**name)).collect();
    url.query_pairs_mut().clear().extend_pairs(kept);
}

/// Refuses an unknown parameter that seems to be about TLS, and returns a warning for each other one.
fn unknown_parameters(url: &Url) -> Result<Vec<String>, Unsuitable> {
    let is_known = |name: &str| {
        [MODE, ROOT_CERTIFICATE, OTHERS].concat().contains(&name) || name.starts_with("options[")
    };
    let warn = |name: &str| {
        // An odd name may be a piece of a password that was not percent-encoded.
        let is_plain = name.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
        let shown = if is_plain { format!("`{name}`") } else { "(not shown)".into() };
        if name.trim_start().to_ascii_lowercase().starts_with("ssl") {
            return Err(Unsuitable::UnknownTlsParameter(shown));
        }
        Ok(format!("AI_PLATFORM_DATABASE_URL has the unknown parameter {shown}, which is ignored"))
    };
    url.query_pairs().filter(|(name, _)| !is_known(name)).map(|(name, _)| warn(&name)).collect()
}

/// Returns a warning if the root certificate protects less than its owner would expect.
fn check_root(root: Option<&str>, mode: PgSslMode) -> Result<Option<&'static str>, Unsuitable> {
    let Some(root) = root else { return Ok(None) };
    if !matches!(mode, PgSslMode::VerifyCa | PgSslMode::VerifyFull) {
        return Ok(Some("sslrootcert is not checked in this sslmode. Use sslmode=verify-full"));
    }
    if !root.trim_start().starts_with("-----BEGIN") {
        File::open(root).map_err(Unsuitable::UnreadableRootCertificate)?;
    }
    Ok(matches!(mode, PgSslMode::VerifyCa).then_some(
        "the database's certificate may be for any host, and from the system's CAs as well as from sslrootcert. \
         Use sslmode=verify-full",
    ))
}

fn name(url: &Url, options: &PgConnectOptions) -> String {
    // With an unencoded `/`, `?` or `#` in it, a password is read as the port and what follows.
    let is_misread = url.path().contains('@')
        || url.fragment().is_some()
        || url.query_pairs().any(|(name, _)| name.contains('@'));
    if is_misread {
        return "PostgreSQL".into();
    }
    let (user, port) = (options.get_username(), options.get_port());
    let host =
        options.get_socket().map_or_else(|| options.get_host().into(), |path| path.display().to_string());
    format!("PostgreSQL database {} at {host}:{port}, as {user}", options.get_database().unwrap_or(user))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(query: &str) -> Result<PostgresUrl, ConnectError> {
        PostgresUrl::parse(&format!("postgres://crm:hunter2@db.example/leads?{query}"))
    }

    #[test]
    fn an_unknown_parameter_is_refused_if_it_starts_with_ssl_and_otherwise_gets_a_warning() {
        for query in ["ssl=true", "sslmod=verify-full", "SSLMODE=require", "sslcrl=a", "sslmode=verify_full"]
        {
            assert!(matches!(parse(query), Err(ConnectError::Unsuitable(_))), "{query}");
        }
        let warnings = parse("pool=5&sslmode=require&options[a]=b").unwrap().warnings;
        assert!(matches!(&*warnings, [only] if only.contains("`pool`")), "{warnings:?}");
    }

    #[test]
    fn a_root_certificate_turns_verification_on() {
        let mode = |query: &str| format!("{:?}", parse(query).unwrap().options.get_ssl_mode());
        assert_eq!(mode("sslmode=require"), "Require");
        assert_eq!(mode("sslmode=require&sslrootcert=Cargo.toml"), "VerifyCa");
        assert_eq!(mode("sslrootcert=Cargo.toml"), "VerifyCa");
        assert_eq!(mode("sslrootcert=system"), "VerifyFull");
        assert_eq!(mode("sslmode=disable&sslrootcert=missing"), "Disable");
        assert!(parse("sslmode=require&sslrootcert=missing").is_err());
    }

    #[test]
    fn a_socket_url_may_have_a_password_and_a_port() {
        let url = PostgresUrl::parse("postgres://crm:a+b&c%40d@:5433/leads?host=/run/postgresql").unwrap();
        assert_eq!(url.name, "PostgreSQL database leads at /run/postgresql:5433, as crm");
        assert_eq!(url.options.to_url_lossy().password(), Some("a%2Bb%26c%40d"));
    }

    #[test]
    fn no_piece_of_a_misread_password_is_shown() {
        for password in ["2024/hunter", "2024?hunter", "2024#hunter"] {
            let url = PostgresUrl::parse(&format!("postgres://crm:{password}@db.example/leads")).unwrap();
            let shown = url.name + &url.warnings.concat();
            assert!(!shown.contains("2024") && !shown.contains("hunter"), "{shown}");
        }
    }
}
