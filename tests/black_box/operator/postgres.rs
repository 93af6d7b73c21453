//! A PostgreSQL server that is set up in a way that leadscore must refuse or correct.

use kit::{Installation, Request, require_own_postgres, require_postgres};

use crate::leadscore;

async fn assert_refused(installation: &Installation, commands: &[&str], reason: &str) {
    for command in commands {
        let line = installation.run(&[command]).await.failure();
        assert!(line.contains(reason), "{command}: {line}");
    }
}

#[tokio::test]
async fn an_unknown_ssl_parameter_is_refused_and_any_other_gets_a_warning() {
    require_postgres!();
    let mut installation = leadscore().migrated().await;
    let with = |installation: &Installation, name, value| {
        let mut url: url::Url = installation.database.url().parse().unwrap();
        url.query_pairs_mut().append_pair(name, value);
        url.to_string()
    };

    installation.set("DATABASE_URL", with(&installation, "sslmod", "verify-full"));
    assert_refused(&installation, &["serve", "migrate", "doctor"], "unknown parameter `sslmod`").await;

    installation.set("DATABASE_URL", with(&installation, "pool", "5"));
    let complaints = installation.run(&["migrate"]).await.success().stderr;
    assert!(complaints.contains("`pool`"), "{complaints}");
    let node = installation.serve().await;
    for text in [node.log(), installation.run(&["doctor"]).await.success().stdout] {
        assert!(text.contains("`pool`") && text.contains("PostgreSQL database leadscore_test_"), "{text}");
    }
}

#[tokio::test]
async fn synchronous_commit_is_overridden_only_when_it_is_off() {
    require_postgres!();
    let mut app = leadscore().start().await;
    app.database.execute("CREATE TABLE seen (setting text)").await;
    let note = "INSERT INTO seen VALUES (current_setting('synchronous_commit'))";
    app.database.trigger("INSERT ON runs", "true", note).await;

    for (inherited, used) in [("off", "on"), ("local", "local"), ("remote_apply", "remote_apply")] {
        let alter =
            format!("format('ALTER DATABASE %I SET synchronous_commit = {inherited}', current_database())");
        app.database.execute(&format!("DO $$ BEGIN EXECUTE {alter}; END $$; DELETE FROM seen")).await;
        app.restart().await;
        app.client().submit(&Request::rules_only()).await;
        assert_eq!(app.database.rows("SELECT setting FROM seen").await[0]["setting"], used);
    }
}

#[tokio::test]
async fn a_wrong_encoding_and_each_missing_privilege_get_their_own_message() {
    require_own_postgres!();
    let mut installation = leadscore().own_postgres().migrated().await;
    let owner_url = installation.database.url().to_owned();
    let (server, name) = owner_url.rsplit_once('/').unwrap();

    installation.database.execute("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0").await;
    installation.set("DATABASE_URL", format!("{server}/latin"));
    assert_refused(&installation, &["migrate", "serve", "doctor"], "encoding is LATIN1").await;

    let revoke =
        format!("REVOKE ALL ON DATABASE {name} FROM PUBLIC; REVOKE ALL ON SCHEMA public FROM PUBLIC");
    installation.database.execute(&format!("CREATE ROLE crm LOGIN; {revoke}")).await;
    installation.set("DATABASE_URL", owner_url.replace("postgres@", "crm@"));
    for (command, privilege) in
        [("serve", "CONNECT"), ("serve", "USAGE"), ("doctor", "INSERT"), ("migrate", "CREATE")]
    {
        let line = installation.run(&[command]).await.failure();
        let grant = &line[line.find("GRANT").unwrap_or_else(|| panic!("{line}"))..];
        assert!(grant.contains(privilege), "{line}");
        installation.database.execute(grant).await;
    }
    installation.serve().await;
}

#[tokio::test]
async fn a_standby_is_refused() {
    require_own_postgres!();
    let mut installation = leadscore().own_postgres().migrated().await;

    installation.database.restart_as_standby().await;

    assert_refused(&installation, &["migrate", "serve", "doctor"], "is a standby").await;
    installation.run(&["list-apps"]).await.success();
}
