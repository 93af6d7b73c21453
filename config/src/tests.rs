use std::{fs, time::Duration};

use domain::webhook::{EventFormat, Protocol, ReviewPolicy};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::{Settings, Sources};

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
