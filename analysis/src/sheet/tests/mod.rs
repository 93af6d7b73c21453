mod shapes;
mod surveys;
mod workbooks;

use std::sync::{Arc, Mutex};

use super::*;
use crate::testing;

fn open(content: impl AsRef<[u8]>, wanted: &[&str]) -> Result<Sheet, Error> {
    Sheet::open(testing::file(content), &SheetOptions::default(), wanted)
}

/// Returns each lead with `|` between its cells, or else the error.
fn leads(content: impl AsRef<[u8]>, wanted: &[&str]) -> Result<Vec<String>, String> {
    let mut leads = Vec::new();
    let read = open(content, wanted).and_then(|mut sheet| {
        sheet.for_each_lead("", |row| {
            leads.push(row.cells().collect::<Vec<_>>().join("|"));
            Ok(())
        })
    });
    assert!(read.is_ok() || leads.is_empty(), "it stopped after a lead");
    read.map(|()| leads).map_err(|error| error.to_string())
}

#[test]
fn a_column_is_found_loosely_unless_that_is_ambiguous() {
    let columns = Columns::new([" Lead  Source ", "email", "Email", "budget"]);
    assert_eq!(columns.position("lead_source").unwrap(), Some(0));
    assert_eq!(columns.position("Email").unwrap(), Some(2));
    let ambiguous = columns.position("EMAIL").unwrap_err().to_string();
    assert_eq!(ambiguous, "columns 2 and 3 are both named \"EMAIL\"; rename one");
    assert_eq!(columns.nearest("bugdet").unwrap().to_string(), "Did you mean \"budget\"?");
}

#[test]
fn too_many_columns_are_refused_but_empty_ones_do_not_count() {
    let names: Vec<String> = (0..20_000).map(|column| format!("c{column}")).collect();
    let error = leads(format!("{}\n1\n", names.join(",")), &["c1"]).unwrap_err();
    assert!(error.starts_with("line 1: the sheet has more than 2000 columns"), "{error}");
    let padding = ",".repeat(16_382);
    assert_eq!(leads(format!("id,x{padding}\nA,1{padding}\n"), &["x"]).unwrap().len(), 1);
}

#[test]
fn a_file_that_is_no_table_is_called_what_it_is() {
    for (content, kind) in
        [("\u{feff}\n<HTML><table>", "a web page"), ("{\n  \"id\": 1,", "JSON"), ("[{\"id\":1}]", "JSON")]
    {
        assert!(leads(content, &[]).unwrap_err().starts_with(&format!("it is {kind}")), "{content}");
    }
    assert!(leads("[id],<name>\nA,An\n", &[]).is_ok());
}

#[test]
fn each_pass_reports_its_progress_to_the_end() {
    let (mut sheet, reports) = (open("id,x\nA,1\n", &["x"]).unwrap(), Arc::new(Mutex::new(Vec::new())));
    let seen = reports.clone();
    sheet.on_progress(move |task, done, total| seen.lock().unwrap().push((task, done, total)));
    sheet.for_each_lead("Scoring", |_| Ok::<_, Error>(())).unwrap();
    let mut ends = reports.lock().unwrap().clone();
    ends.retain(|&(_, done, total)| done == total);
    ends.dedup();
    assert_eq!(ends, [("Checking", 9, 9), ("Scoring", 9, 9)]);
}
