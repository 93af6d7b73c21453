//! Keeps imports between this crate's folders running one way.

use std::{fs, path::Path};

/// A folder may import only those before it.
const LAYERS: [&str; 9] = ["values", "lead", "rules", "request", "ai", "run", "study", "webhook", "verify"];

/// Returns the code of every file under `path`, without comments and tests, which may import anything.
fn code_under(path: &Path) -> String {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return String::new();
    }
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_under(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
}

/// Returns the first segment of each path that starts at `crate::`, also inside its braces.
fn imported_folders(code: &str) -> Vec<String> {
    let mut folders = Vec::new();
    for path in code.split("crate::").skip(1) {
        let mut depth = 0;
        let outermost: String = (path.chars())
            .map_while(|c| {
                depth += i32::from(c == '{') - i32::from(c == '}');
                (depth > 0).then_some(if depth == 1 && c != '{' { c } else { ' ' })
            })
            .collect();
        let items: Vec<&str> =
            if path.starts_with('{') { outermost.split(',').collect() } else { vec![path] };
        let first_segment = |item: &str| item.trim().chars().take_while(char::is_ascii_lowercase).collect();
        folders.extend(items.into_iter().map(first_segment));
    }
    folders
}

#[test]
fn a_folder_imports_only_the_folders_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for (position, folder) in LAYERS.iter().enumerate() {
        for imported in imported_folders(&code_under(&source.join(folder))) {
            assert!(!LAYERS[position + 1..].contains(&imported.as_str()), "{folder} imports {imported}");
        }
    }
}

#[test]
fn imports_are_found_in_nested_braces_and_in_expressions() {
    let code = "use crate::{ai::{run, B}, rules::C};\nfn f() { crate::webhook::g(a, b) }";
    assert_eq!(imported_folders(code), ["ai", "rules", "webhook"]);
}
