//! PgBouncer, with its default settings.

use std::{fs, net::TcpListener, os::unix::fs::PermissionsExt, path::Path, process::Command};

use kit::{Installation, Node, Output, Request, require_own_postgres};
use tempfile::TempDir;
use url::Url;

use crate::leadscore;

const PGBOUNCER: &str = "/usr/sbin/pgbouncer";

struct Pooler {
    url: String,
    _process: Node,
    _folder: TempDir,
}

/// Starts a pooler in front of the installation's database, and points the installation at it.
async fn start_pooler(installation: &mut Installation, mode: &str) -> Pooler {
    let (mut url, folder) = (Url::parse(installation.database.url()).unwrap(), TempDir::new().unwrap());
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let user = if rustix::process::geteuid().is_root() { "user = nobody" } else { "" };
    let settings = format!(
        "[databases]\n* = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
         listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = {mode}\n{user}\n",
        url.port().unwrap()
    );
    fs::write(folder.path().join("pgbouncer.ini"), settings).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new(PGBOUNCER);
    command.arg(folder.path().join("pgbouncer.ini"));
    let process = Node::spawn(command);
    process.wait_for_log("process up").await;
    url.set_port(Some(port)).unwrap();
    installation.set("DATABASE_URL", url.as_str());
    Pooler { url: url.into(), _process: process, _folder: folder }
}

#[tokio::test]
async fn session_mode_works_and_the_others_are_refused_with_nothing_left_behind() {
    require_own_postgres!();
    if !Path::new(PGBOUNCER).exists() {
        return kit::skip("PgBouncer is not installed");
    }
    let mut app = leadscore().own_postgres().start().await;

    let _session = start_pooler(&mut app, "session").await;
    app.migrate().await;
    app.restart().await;
    let run_id = app.client().submit(&Request::rules_only()).await;
    app.receiver().delivery_for(&run_id).await;

    for mode in ["transaction", "statement"] {
        let pooler = start_pooler(&mut app, mode).await;
        for command in ["serve", "migrate", "doctor", "list-apps"] {
            let line = app.run(&[command]).await.failure();
            assert!(line.contains("pool_mode = session"), "{mode}, {command}: {line}");
        }
        let left = "SELECT name FROM pg_settings WHERE source = 'session' AND name NOT IN
            ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings')
            UNION ALL SELECT name FROM pg_prepared_statements";
        let mut psql = Command::new("psql");
        psql.args(["--no-psqlrc", "-At", "-c", left, &pooler.url]);
        assert_eq!(Output::of(psql, "").await.success().stdout, "");
    }
}
