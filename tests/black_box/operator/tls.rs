//! TLS to PostgreSQL, with certificates made as operators make them.

use std::{
    fs,
    os::unix::fs::{MetadataExt, chown},
    path::{Path, PathBuf},
    process::Command,
};

use kit::{Installation, Output, Request, eventually, require_own_postgres};

use crate::leadscore;

const MAKE_CERTIFICATES: &str = "set -e
    key() { openssl ecparam -name prime256v1 -genkey -noout -out $1.key; chmod 600 $1.key; }
    key ca; key other; key server
    openssl req -x509 -key ca.key -subj /CN=ca -addext basicConstraints=critical,CA:TRUE -out ca.crt
    openssl req -x509 -key other.key -subj /CN=other -out other.crt
    openssl req -new -key server.key -subj /CN=127.0.0.1 -out server.csr
    sign() { openssl x509 -req -in server.csr -CA ca.crt -CAkey ca.key -set_serial 1 \"$@\"; }
    echo subjectAltName=IP:127.0.0.1,IP:0.0.0.0 > good.ext; sign -extfile good.ext -out good.crt
    echo subjectAltName=DNS:db.example > elsewhere.ext; sign -extfile elsewhere.ext -out elsewhere.crt
    sign -out v1.crt
    key client; openssl req -new -key client.key -subj /CN=postgres |
        openssl x509 -req -CA ca.crt -CAkey ca.key -set_serial 2 -extfile good.ext -out client.crt
    openssl req -x509 -key server.key -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -out own_ca.crt";

/// Returns the server's data folder, with the certificates in it.
async fn turn_tls_on(installation: &Installation) -> PathBuf {
    let rows = installation.database.rows("SHOW data_directory").await;
    let folder = PathBuf::from(rows[0]["data_directory"].as_str().unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", MAKE_CERTIFICATES]).current_dir(&folder);
    Output::of(shell, "").await.success();
    chown(folder.join("server.key"), Some(folder.metadata().unwrap().uid()), None).unwrap();
    fs::copy(folder.join("good.crt"), folder.join("server.crt")).unwrap();
    installation.database.own_server().set("ssl", "on").await;
    folder
}

/// Returns what a command complains of, which is nothing if it could connect.
async fn complaint(installation: &mut Installation, mode: &str, root: &Path) -> String {
    let url = format!("{}?sslmode={mode}&sslrootcert={}", installation.database.url(), root.display());
    installation.set("DATABASE_URL", url);
    installation.run(&["list-apps"]).await.stderr
}

#[tokio::test]
async fn a_root_certificate_is_checked_and_each_refused_certificate_is_explained() {
    require_own_postgres!();
    let mut installation = leadscore().own_postgres().migrated().await;
    let folder = turn_tls_on(&installation).await;
    let path = |name: &str| folder.join(format!("{name}.crt"));

    for (served, mode, root, reason) in [
        ("good", "verify-full", "ca", None),
        ("good", "require", "other", Some("not from a trusted CA")),
        ("good", "require", "missing", Some("cannot read the certificate file")),
        ("elsewhere", "require", "ca", None),
        ("elsewhere", "verify-full", "ca", Some("not for the host")),
        ("own_ca", "verify-full", "own_ca", Some("a CA certificate")),
    ] {
        installation.database.own_server().set("ssl_cert_file", &format!("{served}.crt")).await;
        let line = complaint(&mut installation, mode, &path(root)).await;
        assert!(
            reason.map_or(line.is_empty(), |reason| line.contains(reason)),
            "{served}, {mode}, {root}: {line}"
        );
    }

    let mut openssl = Command::new("openssl");
    openssl.args(["x509", "-noout", "-text", "-in"]).arg(path("v1"));
    if !Output::of(openssl, "").await.stdout.contains("Version: 1") {
        return kit::skip("this OpenSSL no longer makes X.509 v1 certificates");
    }
    // The kit cannot connect to such a server either, so it cannot wait for this setting.
    fs::copy(path("v1"), path("own_ca")).unwrap();
    _ = installation.database.try_execute("SELECT pg_reload_conf()").await;
    eventually("the v1 certificate is explained", async || {
        complaint(&mut installation, "prefer", &path("ca")).await.contains("X.509 v1")
    })
    .await;
}

#[tokio::test]
async fn a_ca_of_the_system_never_stands_in_for_the_named_one() {
    require_own_postgres!();
    let mut installation = leadscore().own_postgres().migrated().await;
    let folder = turn_tls_on(&installation).await;
    installation.env("SSL_CERT_FILE", folder.join("ca.crt").to_str().unwrap());

    assert_eq!(complaint(&mut installation, "verify-full", Path::new("system")).await, "");
    for mode in ["require", "verify-ca", "verify-full"] {
        let line = complaint(&mut installation, mode, &folder.join("other.crt")).await;
        assert!(line.contains("not from a trusted CA"), "{mode}: {line}");
    }
}

#[tokio::test]
async fn a_daemon_serves_over_tls_with_a_named_ca_and_a_client_certificate() {
    require_own_postgres!();
    let mut app = leadscore().own_postgres().start().await;
    let folder = turn_tls_on(&app).await;
    app.database.own_server().set("ssl_ca_file", "ca.crt").await;
    let files =
        format!("sslrootcert={0}/ca.crt&sslcert={0}/client.crt&sslkey={0}/client.key", folder.display());
    let url = format!("{}?application_name=tunnelled&{files}", app.database.url());
    app.set("DATABASE_URL", url);
    app.restart().await;

    app.receiver().delivery_for(&app.client().submit(&Request::rules_only()).await).await;

    let sessions = "SELECT DISTINCT client_dn FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
        WHERE application_name = 'tunnelled'";
    assert_eq!(app.database.rows(sessions).await, [serde_json::json!({"client_dn": "/CN=postgres"})]);

    let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'tunnelled'";
    app.database.execute(cut).await;
    app.receiver().delivery_for(&app.client().insist(&Request::rules_only()).await).await;
}

#[tokio::test]
async fn production_verifies_a_host_that_is_not_local_and_says_how_to_ask_for_less() {
    require_own_postgres!();
    let mut installation = leadscore().own_postgres().set("ENVIRONMENT", "production").migrated().await;
    // This address reaches the test's own server, and does not count as loopback.
    let url = installation.database.url().replace("127.0.0.1", "0.0.0.0");
    let complaint = async |installation: &mut Installation, query: &str| {
        installation.set("DATABASE_URL", format!("{url}?{query}"));
        installation.run(&["list-apps"]).await.stderr
    };

    assert!(complaint(&mut installation, "").await.contains("sslmode=disable"));
    assert_eq!(complaint(&mut installation, "sslmode=disable").await, "");

    let root = format!("sslrootcert={}", turn_tls_on(&installation).await.join("ca.crt").display());
    let line = complaint(&mut installation, "").await;
    assert!(line.contains("sslrootcert") && line.contains("sslmode=require"), "{line}");
    for query in ["sslmode=require", &root] {
        assert_eq!(complaint(&mut installation, query).await, "");
    }
}
