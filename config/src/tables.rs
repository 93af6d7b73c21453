//! Parsers for the two settings that are tables. Both hold secrets, and serde's errors quote values, so the fields are
//! read one by one.

use std::{collections::HashMap, sync::Arc};

use domain::{
    values::{
        endpoint::{Endpoint, Environment},
        ids::AppId,
    },
    webhook::{Mapping, Protocol, ReviewPolicy, SigningSecret, TerminalEventOptions},
};
use secrecy::SecretString;
use serde_json::{Map, Value};

use crate::{ConfigWarning, secret_file, values};

/// Where each app's events go.
pub type Webhooks = HashMap<AppId, Arc<Mapping>>;

type Table = Map<String, Value>;

const MAPPING_FIELDS: &[&str] =
    &["url", "signing_secret", "signing_secret_file", "protocol", "key_id", "review"];

pub fn webhooks(
    text: &str,
    environment: Environment,
    warnings: &mut Vec<ConfigWarning>,
) -> Result<Webhooks, String> {
    let entry = |(app, value): (&String, &Value)| {
        let app: AppId =
            app.parse().map_err(|_| "expected each key to be an app_id, as list-apps prints it")?;
        let of_app = |reason| format!("app {app}: {reason}");
        let fields = object(value, MAPPING_FIELDS).map_err(of_app)?;
        let secret = signing_secret(fields).map_err(of_app)?;
        if secret.trim() != secret {
            warnings.push(ConfigWarning::PaddedSigningSecret(app));
        }
        let mapping = mapping(fields, secret, environment).map_err(of_app)?;
        Ok((app, Arc::new(mapping)))
    };
    table(text, r#"{"<app_id>": {"url": "…", "signing_secret": "…"}}"#)?.iter().map(entry).collect()
}

pub fn provider_keys(
    text: &str,
    environment: Environment,
) -> Result<HashMap<Endpoint, SecretString>, String> {
    let entry = |(url, key): (&String, &Value)| {
        let url = values::base_url(url, environment)?;
        match key.as_str().map(str::trim) {
            Some(key) if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Ok((url, key.into()))
            }
            _ => Err(format!("expected the key of {url} to be printable ASCII text without spaces")),
        }
    };
    table(text, r#"{"<base URL>": "<key>"}"#)?.iter().map(entry).collect()
}

fn table(text: &str, shape: &str) -> Result<Table, String> {
    serde_json::from_str(text).map_err(|_| format!("expected a JSON object: {shape}"))
}

fn signing_secret(fields: &Table) -> Result<String, String> {
    match (fields.contains_key("signing_secret"), fields.contains_key("signing_secret_file")) {
        (true, true) => Err("expected signing_secret or signing_secret_file, and not both".into()),
        (false, true) => text(fields, "signing_secret_file", secret_file::read),
        (_, false) => text(fields, "signing_secret", str::parse),
    }
}

fn mapping(fields: &Table, secret: String, environment: Environment) -> Result<Mapping, String> {
    let protocol = match fields.get("protocol") {
        None | Some(Value::Null) => Protocol::Notification,
        Some(_) => text(fields, "protocol", |text| values::choice(text, "notification or terminal-event"))?,
    };
    let terminal_event = match protocol {
        Protocol::TerminalEvent => Some(TerminalEventOptions {
            key_id: text(fields, "key_id", str::parse)?,
            review: fields.get("review").map(review).transpose()?.unwrap_or_default(),
        }),
        Protocol::Notification if fields.contains_key("key_id") || fields.contains_key("review") => {
            return Err(r#"key_id and review need "protocol": "terminal-event""#.into());
        }
        Protocol::Notification => None,
    };
    Ok(Mapping {
        url: text(fields, "url", |text| Endpoint::parse(text, environment))?,
        secret: SigningSecret::new(secret, environment)
            .map_err(|error| format!("signing_secret: {error}"))?,
        terminal_event,
    })
}

fn review(value: &Value) -> Result<ReviewPolicy, String> {
    let fields =
        object(value, &["degraded", "confidence_below"]).map_err(|reason| format!("review: {reason}"))?;
    let degraded =
        fields.get("degraded").map(|value| value.as_bool().ok_or("review.degraded: expected true or false"));
    let confidence_below = fields.get("confidence_below").map(|value| {
        let share = value.as_f64().filter(|share| (0.0..=1.0).contains(share));
        share.ok_or("review.confidence_below: expected a number from 0 to 1")
    });
    Ok(ReviewPolicy {
        degraded: degraded.transpose()?.unwrap_or(false),
        confidence_below: confidence_below.transpose()?,
    })
}

fn object<'a>(value: &'a Value, known: &[&str]) -> Result<&'a Table, String> {
    let fields = value.as_object().filter(|fields| fields.keys().all(|key| known.contains(&key.as_str())));
    fields.ok_or_else(|| format!("expected an object with no other fields than {}", known.join(", ")))
}

fn text<T, E: ToString>(
    fields: &Table,
    name: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, String> {
    let text = fields.get(name).and_then(Value::as_str).ok_or_else(|| format!("expected {name}, as text"))?;
    parse(text).map_err(|error| format!("{name}: {}", error.to_string()))
}
