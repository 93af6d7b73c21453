//! How commands print: JSON for programs, tables and plain lines for people.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use serde::Serialize;

/// Where a command's data goes, and in which form.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `data` as one line of JSON, or else what `for_people` makes of it.
    pub fn show<T: Serialize>(self, data: &T, for_people: impl FnOnce(&T) -> String) -> anyhow::Result<()> {
        let text = if self.json { serde_json::to_string(data)? } else { for_people(data) };
        Ok(print(&text)?)
    }
}

/// Unlike `println!`, this does not panic when the reader has gone.
pub fn print(text: &str) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{text}")
}

/// Someone else's text, made safe for one line of a terminal: control characters are spelled out.
pub fn plain(text: &str) -> String {
    let steers_terminal =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers_terminal(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Lays the rows out in aligned columns. Every cell goes through [`plain`].
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| plain(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

pub fn yes_no(value: bool) -> String {
    if value { "yes" } else { "no" }.into()
}

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".into(), |value| value.to_string())
}
