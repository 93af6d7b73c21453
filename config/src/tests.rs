use std::{fs, time::Duration};

use domain::webhook::{EventFormat, Protocol, ReviewPolicy};
use secrecy::ExposeSecret;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::{ConfigWarning, Settings, Sources, secret_file};

const APP: &str = "00000000-0000-4000-8000-000000000002";
const SECRET: &str = "hunter2-hunter2-hunter2-hunter2-hunter2";

fn file(text: impl AsRef<[u8]>) -> (NamedTempFile, Sources) {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let sources = Sources::from_file(file.path().into());
    (file, sources)
}

fn refusal(sources: &Sources) -> String {
    Settings::load(sources).err().expect("the settings are refused").to_string()
}

#[test]
fn the_example_file_is_valid_and_shows_the_real_defaults() {
    let lines = include_str!("../leadscore.example.toml").lines().filter(|line| !line.starts_with("# "));
    let text = lines.map(|line| line.trim_start_matches('#')).collect::<Vec<_>>().join("\n");
    assert!(refusal(&file(&text).1).contains("32 characters"), "the placeholder must not pass as a secret");
    let (_file, sources) = file(text.replace("from `openssl rand -hex 32`", SECRET));
    let (example, defaults) =
        (Settings::load(&sources).unwrap(), Settings::load(&Sources::default()).unwrap());

    let plain =
        |s: &Settings| (s.limits, s.listen, s.metrics_listen, s.database_pool, s.shutdown_grace, s.retention);
    assert_eq!(plain(&example), plain(&defaults));
    assert_eq!((example.keep_alive, example.shutdown_delay), (defaults.keep_alive, defaults.shutdown_delay));
    assert_eq!(example.retry_schedule, defaults.retry_schedule);
    assert_eq!(example.studies, defaults.studies);
    let review = ReviewPolicy { degraded: true, confidence_below: Some(0.5) };
    assert_eq!(
        example.webhooks[&APP.parse().unwrap()].format(),
        EventFormat { protocol: Protocol::TerminalEvent, review }
    );
}

#[test]
fn the_environment_overrides_the_file() {
    let (_file, sources) = file("retention = '1d'\nshutdown_grace = '5s'");
    let settings = Settings::load(&sources.with("shutdown_grace", "100ms")).unwrap();
    assert_eq!(settings.retention, Duration::from_hours(24));
    assert_eq!(settings.shutdown_grace, Duration::from_millis(100));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = "\u{feff}max_live_runs = 7\r\nretry_delays = [\"1s\", \"2s\"]\r\n";
    for saved in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(Settings::load(&file(saved).1).unwrap().limits.max_live_runs, 7);
    }
    assert!(refusal(&file(b"# caf\xe9").1).contains("Save it as UTF-8"));
}

#[test]
fn a_bad_value_is_named_and_never_repeated() {
    let hook = |fields| json!({ APP: fields }).to_string();
    let cases = [
        ("database_url", format!("mysql://u:{SECRET}@db/x")),
        ("outbound_proxy", SECRET.into()),
        ("aihub_url", format!("https://u:{SECRET}@example.com")),
        ("provider_keys", json!({ SECRET: "https://example.com" }).to_string()),
        ("provider_keys", json!(SECRET).to_string()),
        ("app_webhooks", hook(json!(SECRET))),
        ("app_webhooks", hook(json!({ "url": "https://example.com", "signing_secret": "hunter2" }))),
        ("app_webhooks", hook(json!({ "url": "http://127.0.0.1", "signing_secret": SECRET }))),
        (
            "app_webhooks",
            hook(json!({ "url": "https://example.com", "signing_secret": SECRET, "key_id": "k" })),
        ),
        ("database_url_file", format!("postgres://u:{SECRET}@db/x")),
        ("outbound_no_proxy", "https://crm.example.com".into()),
        ("outbound_no_proxy", "crm.example.com:443".into()),
        ("outbound_no_proxy", "10.0.0.0/33".into()),
        ("max_live_runs", "0".into()),
        ("retention", "0s".into()),
        ("retention", "90".into()),
    ];
    for (key, value) in cases {
        let message = refusal(&Sources::default().with(key, value));
        assert!(message.contains(&key.to_uppercase()) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn a_syntax_error_gives_its_line_and_not_its_text() {
    let (_file, sources) = file(format!("listen = '127.0.0.1:1'\ndatabase_url = \"{SECRET}\n"));
    let message = refusal(&sources);
    assert!(message.contains("line 2") && !message.contains("hunter2"), "{message}");
}

#[test]
fn a_misspelt_key_is_refused() {
    let (_file, sources) = file("retenton = '1d'");
    assert!(refusal(&sources).contains("`retenton`"));
}

#[test]
fn a_secret_file_loses_one_final_newline_and_nothing_else() {
    for (saved, secret) in [("a\n", "a"), ("\u{feff}a\r\n", "a"), ("a\n\n", "a\n"), (" a ", " a ")] {
        assert_eq!(secret_file::read(file(saved).0.path().to_str().unwrap()).unwrap(), secret);
    }
    assert!(secret_file::read(file("\n").0.path().to_str().unwrap()).unwrap_err().contains("empty"));
}

#[test]
fn either_form_of_a_variable_overrides_the_file_and_both_at_once_are_refused() {
    let (secret, _) = file("sqlite://secret.db\n");
    let path = secret.path().display();
    let url = |sources: Sources| Settings::load(&sources).unwrap().database_url.expose_secret().to_owned();
    let (_value, with_value) = file("database_url = 'sqlite://file.db'");
    let (_path, with_path) = file(format!("database_url_file = '{path}'"));

    assert_eq!(url(with_value.with("database_url_file", &path)), "sqlite://secret.db");
    assert_eq!(url(with_path.clone()), "sqlite://secret.db");
    assert_eq!(url(with_path.with("database_url", "sqlite://variable.db")), "sqlite://variable.db");
    let both = Sources::default().with("database_url", "sqlite://a.db").with("database_url_file", &path);
    assert!(refusal(&both).contains("Keep one"));
}

#[test]
fn an_unknown_variable_gets_a_warning_and_a_near_miss_a_suggestion() {
    let sources = Sources::default().with("retenton", "1d").with("service_host", "x").with("config", "x");
    assert_eq!(
        Settings::load(&sources.with("environment", "development")).unwrap().warnings,
        [
            ConfigWarning::MisspeltVariable {
                found: "AI_PLATFORM_RETENTON".into(),
                similar: "AI_PLATFORM_RETENTION".into()
            },
            ConfigWarning::UnknownVariable("AI_PLATFORM_SERVICE_HOST".into()),
        ]
    );
}

#[test]
fn production_refuses_a_variable_that_would_leave_a_default_in_its_place() {
    let with = |key, value| Sources::default().with(key, value);
    assert!(refusal(&with("retenton", "365d")).contains("AI_PLATFORM_RETENTION?"));
    let misnamed = with("pg", "postgres://crm:hunter2@db/leads");
    assert!(refusal(&misnamed).starts_with("AI_PLATFORM_PG is set, but"));
    assert!(Settings::load(&misnamed.with("database_url", "sqlite://leads.db")).is_ok());
    assert!(Settings::load(&with("service_host", "10.0.0.1")).is_ok());
}

#[test]
fn a_bypass_list_covers_subdomains_and_networks() {
    let (_file, sources) = file("outbound_no_proxy = ['*.Example.com', '::1', '10.0.0.0/8']");
    let proxy =
        Settings::load(&sources.with("outbound_proxy", "http://proxy")).unwrap().outbound_proxy.unwrap();
    let is_direct = |host| crate::proxy_for(&proxy, &format!("https://{host}/").parse().unwrap()).is_none();

    assert_eq!(["example.com", "a.example.com:444", "[::1]", "10.1.2.3"].map(is_direct), [true; 4]);
    assert_eq!(["anexample.com", "example.com.vn", "[::2]", "11.1.2.3"].map(is_direct), [false; 4]);
}
