mod catalogues;
mod phrases;

use domain::request::ScoringRequest;
use serde_json::Value;

use crate::Language;

fn in_both<T>(say: impl Fn(Language) -> T) -> [T; 2] {
    ["en", "vi"].map(|code| say(code.parse().unwrap()))
}

fn example() -> Value {
    include_str!("../../../examples/request.json").parse().unwrap()
}

fn parse(request: &Value) -> ScoringRequest {
    ScoringRequest::parse(request.to_string().as_bytes()).unwrap()
}
