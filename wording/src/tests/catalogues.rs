//! The catalogues and the code agree: no message is missing, unused, or short of an argument.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use fluent_syntax::{ast::Entry, parser, serializer};

use crate::language::FILES;

/// The catalogue reads these itself.
const NUMBER_MARKS: [&str; 2] = ["decimal-mark", "thousands-mark"];

/// The names of the arguments, by the id of each message.
type Messages = BTreeMap<String, BTreeSet<String>>;

fn name_at_start(text: &str) -> String {
    text.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '_').collect()
}

fn messages_of(catalogue: &str) -> Messages {
    let entries = parser::parse_runtime(catalogue).unwrap().body.into_iter();
    let messages = entries.filter_map(|entry| {
        let Entry::Message(message) = &entry else { return None };
        let id = message.id.name.to_owned();
        let text = serializer::serialize(&fluent_syntax::ast::Resource { body: vec![entry] });
        Some((id, text.split('$').skip(1).map(name_at_start).filter(|it| !it.is_empty()).collect()))
    });
    messages.collect()
}

/// Returns the id of each `say!` in `code`, with the arguments that it passes.
fn uses_in(code: &str) -> Vec<(String, BTreeSet<String>)> {
    let read = |call: &str| {
        let mut depth = 1;
        let outermost: String = (call.chars())
            .map_while(|c| {
                depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
                (depth > 0).then_some(if depth == 1 { c } else { ' ' })
            })
            .collect();
        let mut parts = outermost.split(',').skip(1).map(str::trim);
        (parts.next().unwrap().trim_matches('"').to_owned(), parts.map(name_at_start).collect())
    };
    code.match_indices("say!(").map(|(at, call)| read(&code[at + call.len()..])).collect()
}

fn code_under(path: &Path) -> String {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return String::new();
    }
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_under(&entry.unwrap().path())).collect();
    }
    let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn faults(messages: &Messages, uses: &[(String, BTreeSet<String>)]) -> Vec<String> {
    let wanting = uses.iter().filter_map(|(id, passed)| match messages.get(id) {
        None => Some(format!("{id} is missing")),
        Some(needed) => needed.difference(passed).next().map(|name| format!("{id} is not given {name}")),
    });
    let is_used = |id: &String| NUMBER_MARKS.contains(&id.as_str()) || uses.iter().any(|it| it.0 == *id);
    wanting.chain(messages.keys().filter(|id| !is_used(id)).map(|id| format!("{id} is unused"))).collect()
}

#[test]
fn every_catalogue_has_exactly_the_messages_that_the_code_says() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["analysis", "src", "wording/src"];
    let uses = uses_in(&folders.map(|folder| code_under(&workspace.join(folder))).concat());

    for file in FILES.files() {
        let faults = faults(&messages_of(file.contents_utf8().unwrap()), &uses);
        assert!(faults.is_empty(), "{}: {faults:#?}", file.path().display());
    }
}

#[test]
fn the_check_finds_each_kind_of_fault() {
    let messages = messages_of("a = { $x } and { $y }\nb = B\n");
    let uses = uses_in(r#"say!(it, "a", x = f(1, y)); say!(it.language(), "c")"#);
    assert_eq!(faults(&messages, &uses), ["a is not given y", "c is missing", "b is unused"]);
}
