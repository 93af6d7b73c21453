//! What the most verbose log, the metrics, the replies and the database hold after every kind of run.

use kit::{MockAi, Request, SIGNING_SECRET, Signal, TestApp};
use serde_json::json;
use url::Url;

use super::{echo_in_an_answer, echo_in_an_error};
use crate::leadscore;

const VKEY: &str = "vk-caller-8f3a61c07be2";
const SERVER_KEY: &str = "sk-server-5d90e47a1c3b";
const WRONG_APP_KEY: &str = "wrong-app-key-72c4e1";
const DATABASE_PASSWORD: &str = "db-password-6be18f02";

/// In ASCII, so that it is found in escaped text too.
const CUSTOMER_TEXT: &str = "my-private-matter";

/// Libraries are named too, so that no default for them can hide what they would log.
const MOST_VERBOSE: &str = "trace,sqlx=trace,sea_orm=trace,actix_http=trace,hyper_util=trace,reqwest=trace";

fn request() -> Request {
    Request::ai()
        .profile("note", CUSTOMER_TEXT)
        .with("/snapshot/conversations/0/messages/1/content", CUSTOMER_TEXT)
}

/// A test server that asks for no password ignores this one.
fn give_the_database_a_password(app: &mut TestApp) -> String {
    let mut url = Url::parse(app.database.url()).unwrap();
    if app.database.is_postgres()
        && url.password().is_none()
        && url.set_password(Some(DATABASE_PASSWORD)).is_ok()
    {
        app.set("DATABASE_URL", url.as_str());
    }
    // One as short as `postgres` is in any log.
    url.password().filter(|password| password.len() > 12).unwrap_or(DATABASE_PASSWORD).to_owned()
}

/// Gives all that the daemon answered.
async fn run_every_way(app: &TestApp) -> String {
    let (client, mut answered) = (app.client().vkey(VKEY), String::new());
    for responder in [MockAi::sensible, echo_in_an_error, echo_in_an_answer] {
        app.ai.answer_with(responder);
        let request = request();
        let run = client.score(&request).await;
        app.receiver().delivery_for(run["run_id"].as_str().unwrap()).await;
        answered += &run.to_string();
        answered += &client.post(&request).await.expect(200).text;
    }
    answered += &client.post(&request().with("/snapshot/captured_at", CUSTOMER_TEXT)).await.expect(422).text;
    answered + &app.node.client(WRONG_APP_KEY).vkey(VKEY).post(&request()).await.expect(401).text
}

#[track_caller]
fn assert_free_of(place: &str, text: &str, unwanted: &[&str]) {
    for word in unwanted {
        assert_eq!(text.lines().find(|line| line.contains(word)), None, "{place} holds {word}");
    }
}

#[tokio::test]
async fn no_secret_is_recorded_and_no_customer_text_is_logged() {
    for format in ["text", "json"] {
        let builder = leadscore().aihub().settings_in_file().env("RUST_LOG", MOST_VERBOSE);
        let mut app = builder.set("LOG_FORMAT", format).set("METRICS_LISTEN", "127.0.0.1:0").start().await;
        let (url, password) = (app.ai.url(), give_the_database_a_password(&mut app));
        app.set("PROVIDER_KEYS", json!({&url: SERVER_KEY}));
        app.restart().await;

        let mut answered = run_every_way(&app).await;
        app.activate_ai(&["--provider", "openai-compatible", "--url", &url]).await;
        app.node.signal(Signal::HUP);
        answered += &run_every_way(&app).await;
        let metrics = app.node.metrics().await;
        app.node.stop().await;

        let secrets = [VKEY, SERVER_KEY, WRONG_APP_KEY, SIGNING_SECRET, &app.app().key, &password];
        let (log, stored) = (app.node.log(), app.database.dump().await);
        assert!(log.contains("ai_auth_failed") && (log.contains("TRACE") || log.contains("DEBUG")), "{log}");
        assert!(stored.contains(CUSTOMER_TEXT), "the dump is blind");
        for (place, text) in
            [("log", &log), ("database", &stored), ("metrics", &metrics), ("reply", &answered)]
        {
            assert_free_of(place, text, &secrets);
        }
        assert_free_of("log", &log, &[CUSTOMER_TEXT, "0900000001", "IELTS", "ghi danh"]);
    }
}

#[tokio::test]
async fn a_database_that_cannot_be_used_does_not_print_its_password() {
    let database = kit::MockServer::start(|_| kit::Answer::status(400));
    for url in [
        format!("postgres://leads:{DATABASE_PASSWORD}@{}/leads", database.address()),
        format!("postgres://leads:{DATABASE_PASSWORD}@127.0.0.1:no-port/leads"),
        format!("postgress://leads:{DATABASE_PASSWORD}@{}/leads", database.address()),
    ] {
        let installation =
            leadscore().sqlite().set("DATABASE_URL", url).env("RUST_LOG", MOST_VERBOSE).install().await;
        for command in ["serve", "migrate", "doctor"] {
            let output = installation.run(&[command]).await;
            assert_ne!(output.code, Some(0));
            assert_free_of(command, &(output.stdout + &output.stderr), &[DATABASE_PASSWORD]);
        }
    }
}
