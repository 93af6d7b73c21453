use std::collections::HashMap;

use uuid::Uuid;

use super::{Rejection::*, *};
use crate::{
    values::ids::EventId,
    webhook::{Mapping, Protocol},
};

const SECRET: &str = "the-secret-that-the-sender-holds";
const OTHER: &str = "a-secret-that-the-sender-has-not";
const EVENT: &str = r#"{"event_id":"00000000-0000-0000-0000-000000000000"}"#;
const PROTOCOLS: [Protocol; 2] = [Protocol::Notification, Protocol::TerminalEvent];

/// A time relative to the sending.
fn at(seconds: i64) -> SystemTime {
    DateTime::from_timestamp(1_790_755_205 + seconds, 0).unwrap().into()
}

fn key(secret: &str) -> Key {
    Key::new(secret).unwrap().with_id("k1")
}

#[derive(Clone)]
struct Webhook {
    protocol: Protocol,
    headers: HashMap<&'static str, String>,
    body: Vec<u8>,
}

impl Webhook {
    fn signed(protocol: Protocol, body: &str) -> Self {
        let mapping = Mapping::for_tests(protocol, SECRET);
        let headers = mapping.signed_headers(EventId(Uuid::nil()), body.as_bytes(), at(0).into());
        Self { protocol, headers: headers.into_iter().collect(), body: body.into() }
    }

    fn verify(&self, keys: &[Key], now: SystemTime) -> Result<(), Rejection> {
        let header = |name: &str| self.headers.get(name).map(String::as_str);
        match self.protocol {
            Protocol::Notification => notification(keys, header, &self.body, now),
            Protocol::TerminalEvent => terminal_event(keys, header, &self.body, now),
        }
    }
}

#[test]
fn five_minutes_either_way_is_fresh() {
    for webhook in PROTOCOLS.map(|protocol| Webhook::signed(protocol, EVENT)) {
        let verdicts = [-301, -300, 300, 301].map(|seconds| webhook.verify(&[key(SECRET)], at(seconds)));
        assert_eq!(verdicts, [Err(NotFresh), Ok(()), Ok(()), Err(NotFresh)]);
    }
}

#[test]
fn every_byte_of_the_body_and_the_headers_counts() {
    for webhook in PROTOCOLS.map(|protocol| Webhook::signed(protocol, EVENT)) {
        for index in 0..webhook.body.len() {
            let mut changed = webhook.clone();
            changed.body[index] ^= 1;
            assert_eq!(changed.verify(&[key(SECRET)], at(0)), Err(BadSignature));
        }
        for (&name, value) in &webhook.headers {
            let mut changed = webhook.clone();
            for index in 0..value.len() {
                let mut bytes = value.clone().into_bytes();
                bytes[index] ^= 1;
                changed.headers.insert(name, String::from_utf8(bytes).unwrap());
                assert!(changed.verify(&[key(SECRET)], at(0)).is_err(), "{name}, byte {index}");
            }
            changed.headers.remove(name);
            assert_eq!(changed.verify(&[key(SECRET)], at(0)), Err(BadHeader(name)));
        }
    }
}

#[test]
fn the_previous_key_works_until_its_end() {
    for webhook in PROTOCOLS.map(|protocol| Webhook::signed(protocol, EVENT)) {
        let keys = [key(OTHER), key(SECRET).until(at(10))];
        assert_eq!(webhook.verify(&keys, at(9)), Ok(()));
        assert_eq!(webhook.verify(&keys, at(10)), Err(BadSignature));
        assert_eq!(webhook.verify(&keys[1..], at(10)), Err(UnknownKey));
    }
}

#[test]
fn a_terminal_event_needs_the_key_it_names_and_the_id_of_its_header() {
    let signed = |body| Webhook::signed(Protocol::TerminalEvent, body);
    let keys = [Key::new(SECRET).unwrap(), key(SECRET).with_id("k2")];
    assert_eq!(signed(EVENT).verify(&keys, at(0)), Err(UnknownKey));
    for body in [r#"{"event_id":"another"}"#, "[]", "not JSON"] {
        assert_eq!(signed(body).verify(&[key(SECRET)], at(0)), Err(WrongEvent), "{body}");
    }
}

#[test]
fn the_size_limit_itself_is_allowed() {
    for protocol in PROTOCOLS {
        let verify =
            |size| Webhook::signed(protocol, &format!("{EVENT:size$}")).verify(&[key(SECRET)], at(0));
        assert_eq!([8192, 8193].map(verify), [Ok(()), Err(TooLarge)]);
    }
}

#[test]
fn a_key_is_long_enough_and_never_shown() {
    assert_eq!(Key::new(&SECRET[1..]).err(), Some(ShortSecret));
    assert!(!format!("{:?}", key(SECRET)).contains(SECRET));
}
