//! Rewrites a schema into an equivalent one that client generators can turn into types.
//!
//! Generators make a type of every `anyOf`, `oneOf` and `allOf`, and get many of them wrong. They skip `if` and `then`,
//! which validators obey. So whatever is a constraint and not a type moves to the `then` of an `if` that always holds.

use serde_json::{Value, json};

pub fn rewrite(schema: &mut Value) {
    // Both mean "anything", and openapi-python-client reads only the second.
    if *schema == json!(true) {
        *schema = json!({});
    }
    if !schema.is_object() {
        return;
    }
    if let Some(inner) = nullable_inner(schema) {
        rewrite(inner);
        if inner.get("type").is_some() || inner.get("$ref").is_some() {
            return;
        }
    }
    if let Some(only) = schema.as_object_mut().and_then(|keywords| keywords.remove("const")) {
        schema["enum"] = json!([only]);
    }
    if is_text(schema) {
        schema["type"] = json!("string");
    }
    // Generated Python matches a pattern against the parsed UUID or time, and crashes.
    hide(schema, &["anyOf", "oneOf", "allOf", "pattern"]);
    if list(schema, "type").filter(|&name| name != "null").count() > 1 {
        hide(schema, &["type", "items"]);
    }
    // A value such as "." gives no name for a constant.
    if list(schema, "enum").filter_map(Value::as_str).any(|name| !name.starts_with(char::is_alphabetic)) {
        hide(schema, &["enum"]);
    }
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    properties.into_iter().flat_map(|properties| properties.values_mut()).for_each(rewrite);
    schema.get_mut("items").into_iter().for_each(rewrite);
}

/// Makes an object a plain map for generators. Given one property, they drop all the others from a request.
pub fn make_free_form(schema: &mut Value) {
    hide(schema, &["properties", "required"]);
    schema["additionalProperties"] = json!(true);
}

/// Moves these keywords to where only validators read them.
pub fn hide(schema: &mut Value, keywords: &[&str]) {
    for &keyword in keywords {
        if let Some(value) = schema.as_object_mut().and_then(|keywords| keywords.remove(keyword)) {
            schema["if"] = json!({});
            schema["then"][keyword] = value;
        }
    }
}

/// Returns the `T` of a schema that says "`T` or null", which generators do understand.
fn nullable_inner(schema: &mut Value) -> Option<&mut Value> {
    match schema.get_mut("anyOf")?.as_array_mut()?.as_mut_slice() {
        [inner, other] if *other == json!({"type": "null"}) => Some(inner),
        _ => None,
    }
}

fn is_text(schema: &Value) -> bool {
    let all =
        |keyword, test: fn(&Value) -> bool| schema.get(keyword).is_some() && list(schema, keyword).all(test);
    schema["type"] == "string" || all("enum", Value::is_string) || all("anyOf", is_text)
}

fn list<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    schema.get(keyword).and_then(Value::as_array).into_iter().flatten()
}
