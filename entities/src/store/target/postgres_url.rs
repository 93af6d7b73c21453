//! Reading a PostgreSQL URL. The driver ignores parameters that it does not know, and treats some more weakly than
//! libpq does, so this module checks them first.

use std::{env, net::IpAddr};

use domain::values::endpoint::Environment;
use sqlx::{
    ConnectOptions,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

use super::{
    Unsuitable,
    tunnel::{Trust, Tunnel},
};
use crate::ConnectError;

const MODE: &[&str] = &["sslmode", "ssl-mode"];
const ROOT_CERTIFICATE: &[&str] = &["sslrootcert", "ssl-root-cert", "ssl-ca"];
const CLIENT_CERTIFICATE: &[&str] = &["sslcert", "ssl-cert"];
const CLIENT_KEY: &[&str] = &["sslkey", "ssl-key"];
const OTHERS: &[&str] = &[
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "statement-cache-capacity",
    "user",
];

pub struct PostgresUrl {
    pub options: PgConnectOptions,
    /// The way to the server, where its certificate has to be from a CA that the URL names.
    pub tunnel: Option<Tunnel>,
    /// Which database this is, without the password.
    pub name: String,
    pub warnings: Vec<String>,
}

impl PostgresUrl {
    pub fn parse(text: &str, environment: Environment) -> Result<Self, ConnectError> {
        // The parsers' own errors are dropped, because they may quote the password.
        let mut url =
            Url::parse(text).ok().or_else(|| without_host(text)).ok_or(ConnectError::MalformedUrl)?;
        let mut warnings = unknown_parameters(&url)?;
        let written_mode = parameter(&url, MODE).map(|mode| mode.parse::<PgSslMode>());
        let written_mode = written_mode.transpose().map_err(|_| Unsuitable::UnknownTlsMode)?;
        let root = setting(&url, ROOT_CERTIFICATE, "PGSSLROOTCERT");
        let trusts_system = root.as_deref() == Some("system");
        if trusts_system {
            remove_parameter(&mut url, ROOT_CERTIFICATE);
        }
        let options = PgConnectOptions::from_url(&url).map_err(|_| ConnectError::MalformedUrl)?;

        let address = tcp_address(&url, &options);
        let must_verify =
            environment == Environment::Production && !address.as_deref().is_none_or(is_loopback);
        let names_only_a_root = written_mode.is_none() && parameter(&url, ROOT_CERTIFICATE).is_some();
        let mode = match options.get_ssl_mode() {
            _ if trusts_system || (must_verify && written_mode.is_none()) => PgSslMode::VerifyFull,
            PgSslMode::Require if root.is_some() => PgSslMode::VerifyCa,
            PgSslMode::Prefer if names_only_a_root && address.is_some() => PgSslMode::VerifyCa,
            mode => mode,
        };
        let root = root.filter(|_| !trusts_system);
        warnings.extend(weak_tls_warning(root.is_some(), mode).map(String::from));
        let tunnel = address.zip(root).filter(|_| is_verified(mode)).map(|(address, root)| Tunnel {
            address: (address, options.get_port()),
            host: without_brackets(options.get_host()).into(),
            trust: Trust {
                root,
                checks_host: matches!(mode, PgSslMode::VerifyFull),
                client_certificate: setting(&url, CLIENT_CERTIFICATE, "PGSSLCERT"),
                client_key: setting(&url, CLIENT_KEY, "PGSSLKEY"),
            },
        });

        let application = options.get_application_name().unwrap_or("leadscore").to_owned();
        // PgBouncer refuses extra_float_digits at startup, and PostgreSQL's default has been exact since version 12.
        let options = options.ssl_mode(mode).application_name(&application).extra_float_digits(None);
        Ok(Self {
            name: name(&url, &options),
            options: options.disable_statement_logging(),
            tunnel,
            warnings,
        })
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

/// Returns a parameter, or the variable that libpq reads in its place.
fn setting(url: &Url, names: &[&str], variable: &str) -> Option<String> {
    parameter(url, names).or_else(|| env::var(variable).ok())
}

/// Returns the host or address to connect to, or `None` for a Unix socket.
fn tcp_address(url: &Url, options: &PgConnectOptions) -> Option<String> {
    let host = without_brackets(options.get_host());
    let address = setting(url, &["hostaddr"], "PGHOSTADDR").filter(|text| text.parse::<IpAddr>().is_ok());
    let address = address.or_else(|| (!host.starts_with('/')).then(|| host.into()));
    address.filter(|_| options.get_socket().is_none())
}

fn without_brackets(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn remove_parameter(url: &mut Url, names: &[&str]) {
    let kept: Vec<_> = url.query_pairs().into_owned().filter(|(name, _)| !names.contains(&&**name)).collect();
    url.query_pairs_mut().clear().extend_pairs(kept);
}

/// Refuses an unknown parameter that seems to be about TLS, and returns a warning for each other one.
fn unknown_parameters(url: &Url) -> Result<Vec<String>, Unsuitable> {
    let is_known = |name: &str| {
        [MODE, ROOT_CERTIFICATE, CLIENT_CERTIFICATE, CLIENT_KEY, OTHERS].concat().contains(&name)
            || name.starts_with("options[")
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

fn is_verified(mode: PgSslMode) -> bool {
    matches!(mode, PgSslMode::VerifyCa | PgSslMode::VerifyFull)
}

/// Returns a warning if the URL protects less than its writer would expect.
fn weak_tls_warning(has_root: bool, mode: PgSslMode) -> Option<&'static str> {
    if has_root && !is_verified(mode) {
        Some("sslrootcert is not checked in this sslmode. Use sslmode=verify-full")
    } else if !has_root && matches!(mode, PgSslMode::VerifyCa) {
        Some(
            "with no sslrootcert, verify-ca accepts any host's certificate from a public CA. Use sslmode=verify-full",
        )
    } else {
        None
    }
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
        PostgresUrl::parse(
            &format!("postgres://crm:hunter2@db.example/leads?{query}"),
            Environment::Development,
        )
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
    }

    #[test]
    fn in_production_a_host_that_is_not_local_is_verified_unless_the_url_asks_for_less() {
        for (rest, mode) in [
            ("db.example/leads", "VerifyFull"),
            ("10.0.0.5/leads?sslrootcert=ca.crt", "VerifyFull"),
            ("/leads?host=db", "VerifyFull"),
            ("localhost/leads?hostaddr=10.0.0.5", "VerifyFull"),
            ("localhost.example/leads", "VerifyFull"),
            ("db.example/leads?sslmode=prefer", "Prefer"),
            ("db.example/leads?sslmode=require", "Require"),
            ("localhost/leads", "Prefer"),
            ("127.0.0.1/leads", "Prefer"),
            ("[::1]/leads", "Prefer"),
            ("/leads?host=/run/postgresql", "Prefer"),
        ] {
            let url = PostgresUrl::parse(&format!("postgres://{rest}"), Environment::Production).unwrap();
            assert_eq!(format!("{:?}", url.options.get_ssl_mode()), mode, "{rest}");
        }
    }

    #[test]
    fn a_socket_url_may_have_a_password_and_a_port() {
        let url = PostgresUrl::parse(
            "postgres://crm:a+b&c%40d@:5433/leads?host=/run/postgresql",
            Environment::Production,
        )
        .unwrap();
        assert_eq!(url.name, "PostgreSQL database leads at /run/postgresql:5433, as crm");
        assert_eq!(url.options.to_url_lossy().password(), Some("a%2Bb%26c%40d"));
    }

    #[test]
    fn no_piece_of_a_misread_password_is_shown() {
        for password in ["2024/hunter", "2024?hunter", "2024#hunter"] {
            let url = PostgresUrl::parse(
                &format!("postgres://crm:{password}@db.example/leads"),
                Environment::Production,
            )
            .unwrap();
            let shown = url.name + &url.warnings.concat();
            assert!(!shown.contains("2024") && !shown.contains("hunter"), "{shown}");
        }
    }
}
