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

#[tokio::test]
async fn the_grant_that_serve_asks_for_covers_every_table_of_ours_and_no_other() {
    require_own_postgres!();
    let mut installation = leadscore().own_postgres().migrated().await;
    let ours = installation.database.tables().await;
    installation.database.execute("CREATE ROLE crm LOGIN; CREATE TABLE contacts (id int)").await;
    installation.set("DATABASE_URL", installation.database.url().replace("postgres@", "crm@"));

    let line = installation.run(&["serve"]).await.failure();
    installation.database.execute(&line[line.find("GRANT").unwrap()..]).await;

    let granted = async |table: &str| {
        let grants = "information_schema.table_privileges WHERE grantee = 'crm'";
        installation.database.count(&format!("{grants} AND table_name = '{table}'")).await
    };
    for table in &ours {
        let expected =
            [("seaql_migrations", 1), ("audit_log", 3)].into_iter().find(|(name, _)| name == table);
        assert_eq!(granted(table).await, expected.map_or(4, |(_, count)| count), "{table}");
    }
    assert_eq!(granted("contacts").await, 0);
    installation.database.execute("REVOKE UPDATE ON results FROM crm").await;
    assert_refused(&installation, &["serve", "doctor"], "ON results TO crm").await;
}

#[tokio::test]
async fn a_migration_outlasts_the_servers_time_limits() {
    require_own_postgres!();
    let installation = leadscore().own_postgres().install().await;
    // Only PostgreSQL 17 and later have the first of these.
    let limits = "SELECT name FROM pg_settings WHERE name IN ('transaction_timeout', 'statement_timeout')";
    let slow_start = "CREATE FUNCTION slow() RETURNS event_trigger LANGUAGE plpgsql AS
            $$ BEGIN IF to_regclass('seaql_migrations') IS NULL THEN PERFORM pg_sleep(2); END IF; END $$;
        CREATE EVENT TRIGGER slow ON ddl_command_start EXECUTE FUNCTION slow()";
    installation.database.execute(slow_start).await;
    for limit in installation.database.rows(limits).await {
        let name = limit["name"].as_str().unwrap();
        installation.database.execute(&format!("ALTER ROLE postgres SET {name} = '1s'")).await;
    }

    installation.migrate().await;
}

#[tokio::test]
async fn doctor_and_the_start_warn_of_a_server_that_may_lose_commits() {
    require_own_postgres!();
    let installation = leadscore().own_postgres().migrated().await;
    assert!(!installation.run(&["doctor"]).await.stdout.contains("=off"));

    for setting in ["fsync", "full_page_writes"] {
        installation.database.own_server().set(setting, "off").await;
    }

    for text in [installation.run(&["doctor"]).await.stdout, installation.serve().await.log()] {
        assert!(text.contains("fsync=off") && text.contains("full_page_writes=off"), "{text}");
    }
}
