//! Why a database cannot be used as it is set up. Waiting mends none of these, so each says what to change.

use std::{fmt::Debug, io, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Unsuitable {
    #[error(
        "AI_PLATFORM_DATABASE_URL has the unknown parameter {0}, so it would not get the security that it asks for. \
         Use sslmode=verify-full, and sslrootcert, sslcert or sslkey where needed"
    )]
    UnknownTlsParameter(String),
    #[error(
        "AI_PLATFORM_DATABASE_URL has an unknown sslmode. Use disable, allow, prefer, require, verify-ca or verify-full"
    )]
    UnknownTlsMode,
    #[error("cannot read the certificate file that {0} names in AI_PLATFORM_DATABASE_URL: {1}")]
    UnreadableCertificate(&'static str, String),
    #[error("cannot set up TLS to the database: {0}")]
    NoTunnel(io::Error),
    #[error(
        "the database server offers no TLS, so it cannot be verified. Turn TLS on there or, on a network that you \
         trust, put sslmode=disable in AI_PLATFORM_DATABASE_URL"
    )]
    NoTls,
    /// The tunnel's refusal of the server, which reaches us through the driver as the text of another variant.
    #[error("{0}")]
    RefusedByTunnel(String),
    #[error(
        "the database server's certificate is X.509 v1, which cannot be used in any sslmode. Issue it again as v3, \
         with a subjectAltName"
    )]
    CertificateV1,
    #[error(
        "the database server uses a CA certificate (CA:TRUE) as its own, which cannot be verified. Issue it one with \
         CA:FALSE and a subjectAltName, or encrypt without verifying: sslmode=require, with no sslrootcert"
    )]
    CaAsServerCertificate,
    #[error(
        "the database server's certificate is not from a trusted CA. Set sslrootcert in AI_PLATFORM_DATABASE_URL to \
         the certificate of the CA that signed it, or encrypt without verifying: sslmode=require, with no sslrootcert"
    )]
    UntrustedCertificate,
    #[error(
        "the database server's certificate is not for the host in AI_PLATFORM_DATABASE_URL. Only its \
         subjectAltName counts, and not its common name. To check only its CA, use sslmode=verify-ca with sslrootcert"
    )]
    CertificateForAnotherHost,
    #[error(
        "the database is behind a pooler in transaction or statement mode, which shares one session among clients. \
         Set PgBouncer's pool_mode = session, or connect directly"
    )]
    SharedSessions,
    #[error("the server is PostgreSQL {0}, and leadscore needs PostgreSQL 14 or later")]
    OldServer(i32),
    #[error(
        "the database's encoding is {0}, which cannot hold all text. Create one with `createdb --encoding UTF8 \
         --template template0`"
    )]
    Encoding(String),
    #[error(
        "the database server is a standby, which is read-only. Point AI_PLATFORM_DATABASE_URL at the primary"
    )]
    Standby,
    #[error("the database role lacks a privilege. As the database's owner, run: {0}")]
    MissingPrivilege(String),
    #[error("the SQLite file is corrupt: {0}. Restore a backup, after removing the old -wal and -shm files")]
    Corrupt(String),
    #[error(
        "the SQLite file is a restored backup, and the log beside it is the old database's, which would corrupt it. \
         Move {} and the -shm file away",
        .0.display()
    )]
    ForeignLog(PathBuf),
}

impl Unsuitable {
    pub(super) const DRIVER_SAYS_NO_TLS: &str = "server does not support TLS";

    /// Explains why TLS failed. The driver passes rustls's reason on only as text.
    pub(super) fn of_tls(error: &impl Debug) -> Option<Self> {
        let text = format!("{error:?}");
        [
            (Self::DRIVER_SAYS_NO_TLS, Self::NoTls),
            ("UnsupportedCertVersion", Self::CertificateV1),
            ("CaUsedAsEndEntity", Self::CaAsServerCertificate),
            ("UnknownIssuer", Self::UntrustedCertificate),
            ("BadSignature", Self::UntrustedCertificate),
            ("NotValidForName", Self::CertificateForAnotherHost),
        ]
        .into_iter()
        .find_map(|(reason, explained)| text.contains(reason).then_some(explained))
    }
}
