//! Why a database cannot be used as it is set up. Waiting mends none of these, so each says what to change.

use std::io;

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
    #[error("cannot read the certificate file that sslrootcert names in AI_PLATFORM_DATABASE_URL: {0}")]
    UnreadableRootCertificate(io::Error),
    #[error(
        "the database server's certificate is X.509 v1, which cannot be used in any sslmode. Issue it again as v3, \
         with a subjectAltName"
    )]
    CertificateV1,
    #[error(
        "the database server uses a CA certificate (CA:TRUE) as its own, which cannot be verified. Issue it one with \
         CA:FALSE and a subjectAltName"
    )]
    CaAsServerCertificate,
    #[error(
        "the database server's certificate is not from a trusted CA. Set sslrootcert in AI_PLATFORM_DATABASE_URL to \
         the certificate of the CA that signed it"
    )]
    UntrustedCertificate,
    #[error(
        "the database server's certificate is not for the host in AI_PLATFORM_DATABASE_URL. Only its \
         subjectAltName counts, and not its common name"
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
    #[error("the database role lacks a privilege. As the database's owner, run: GRANT {0}")]
    MissingPrivilege(String),
    #[error("the SQLite file is corrupt: {0}. Restore a backup, after removing the old -wal and -shm files")]
    Corrupt(String),
}

impl Unsuitable {
    /// Explains a certificate that was refused. The driver passes rustls's reason on only as text.
    pub(super) fn of_certificate(error: &sqlx::Error) -> Option<Self> {
        let (sqlx::Error::Io(_) | sqlx::Error::Tls(_)) = error else { return None };
        let text = format!("{error:?}");
        [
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
