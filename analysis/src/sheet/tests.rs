use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};
use serde_json::{Value, json};

use super::*;
use crate::testing::{self, backtest, notes, plan, rule};

#[test]
fn a_column_is_found_loosely_unless_that_is_ambiguous() {
    let columns = Columns::new([" Lead  Source ", "email", "Email", "budget"]);
    assert_eq!(columns.position("lead source").unwrap(), Some(0));
    assert_eq!(columns.position("Email").unwrap(), Some(2));
    let ambiguous = columns.position("EMAIL").unwrap_err().to_string();
    assert_eq!(ambiguous, "columns 2 and 3 are both named \"EMAIL\"; rename one");
    assert_eq!(columns.nearest("bugdet").unwrap().to_string(), "Did you mean \"budget\"?");
}

/// How many of the cells each rule matches, and the notes.
fn matched(cells: &[&str], mut config: Value) -> Result<(Vec<u64>, String), Error> {
    config["rules"].as_array_mut().unwrap().iter_mut().zip(0..).for_each(|(rule, id)| rule["id"] = json!(id));
    let rows: String = cells.iter().map(|cell| format!("\"{cell}\",y\n")).collect();
    let report = backtest(format!("x,won\n{rows}"), &plan(config))?;
    Ok((report.parts.rules.iter().map(|rule| rule.matched).collect(), notes(&report)))
}

fn in_april() -> Value {
    rule("x", "between", ["2026-04-01", "2026-04-30"], 5)
}

#[test]
fn dates_that_settle_their_order_are_read_as_iso_dates() {
    for cells in [
        ["03/04/2026", "25/04/2026", "04/03/2026"],
        ["4/3/2026", "4/25/2026 2:30 PM", "3/4/2026"],
        ["03.04.2026 15:30", "25.04.2026 15:30", "04.03.2026 15:30"],
        ["3 Apr 2026", "April 25, 2026", "04-Mar-2026"],
        ["1775200000", "1777100000", "1772600000"],
        ["1775200000000", "1777100000000", "1772600000000"],
        ["20260403", "20260425", "20260304"],
    ] {
        let (matched, _) = matched(&cells, json!({"rules": [in_april()]})).unwrap();
        assert_eq!(matched, [2], "{cells:?}");
    }
    assert_eq!(matched(&["2026-04-03"], json!({"rules": [in_april()]})).unwrap(), (vec![1], String::new()));
}

#[test]
fn the_order_of_a_column_outranks_the_locale() {
    let (matched, notes) =
        matched(&["03/04/2026", "25/04/2026"], json!({"rules": [in_april()], "locale": "en-US"})).unwrap();
    assert!(matched == [2] && notes.contains("day first, as in \"25/04/2026\" on line 3"), "{notes}");
}

#[test]
fn dates_that_settle_nothing_need_a_locale() {
    let error = |cells| matched(cells, json!({"rules": [in_april()]})).unwrap_err().to_string();
    assert!(
        error(&["04/04/2026", "03/04/2026"]).starts_with("line 3: in column \"x\", \"03/04/2026\" could be")
    );
    assert!(error(&["25/04/2026", "04/25/2026"]).starts_with("line 3: column \"x\" has the day first"));
    let with = |locale| matched(&["03/04/2026"], json!({"rules": [in_april()], "locale": locale})).unwrap();
    assert_eq!([with("vi"), with("en-US")], [(vec![1], String::new()), (vec![0], String::new())]);
    assert!(matched(&["03/04/2026"], json!({"rules": [rule("x", "exists", (), 5)]})).is_ok());
}

#[test]
fn a_text_condition_sees_the_cell_as_written() {
    let both = json!({"all": [{"field": "lead_profile.x", "operator": "eq", "value": true}, {"field": "lead_profile.x", "operator": "eq", "value": "t"}], "points": 5});
    let rules = [rule("x", "eq", true, 5), rule("x", "eq", false, 5), rule("x", "eq", "F", 5), both];
    assert_eq!(matched(&["t", "f", "f", "yes"], json!({"rules": rules})).unwrap().0, [2, 2, 2, 1]);
    let rules = [in_april(), rule("x", "starts_with", "25/", 5)];
    assert_eq!(matched(&["25/04/2026"], json!({"rules": rules})).unwrap().0, [1, 1]);
}

#[test]
fn what_only_an_export_adds_to_a_cell_is_taken_off() {
    let rules = [
        rule("x", "not_exists", (), 5),
        rule("x", "starts_with", "+84", 5),
        rule("x", "starts_with", "'", 5),
    ];
    let (matched, notes) =
        matched(&["NULL", "\\N", "'+84901234567", "'tis"], json!({"rules": rules})).unwrap();
    assert!(matched == [2, 1, 1] && notes.contains("must send null"), "{notes}");
}

#[test]
fn totals_and_footers_are_reported_and_leads_that_resemble_them_are_read() {
    let read = |rest: &str| {
        let text = format!("name,city,x,won\nAn,Huế,1,1\nBình,Huế,2,0\n{rest}");
        let report = backtest(text, &plan(json!({"rules": [rule("x", "gt", 1, 5)]}))).unwrap();
        (report.ranking.leads, notes(&report))
    };
    for footer in [
        "Total,,3,1\n",
        "Tổng cộng:,,3,\n",
        ",Grand Total,3,50%\n",
        ",,3,1\n",
        "Tổng cộng 2 khách hàng,,3,\n",
        "Total,Sum,3,\n,Count,2,\n",
        "(2 rows)\n",
        "Cộng,,3,1\n",
        "Exported 30/09/2026 by admin,,,\n",
        "\nAll Leads\n\"Copyright (c) 2026, a vendor\"\nAcme\n",
    ] {
        let (leads, notes) = read(footer);
        assert!(leads == 2 && notes.contains("is not read as a lead: line"), "{footer}: {notes}");
    }
    for subtotal in ["Subtotal,,3,1\n", ",Huế Total,3,\n", "Subtotal,Sum,3,\n,Count,2,\n"] {
        assert_eq!(read(&format!("{subtotal}Chi,Vinh,1,0\n")).0, 3, "{subtotal}");
    }
    assert_eq!(backtest("id,x,won\n,(VND),\nA,1,y\n", &plan(json!({}))).unwrap().ranking.leads, 1);
    for lead in ["Total,Paris,1,1\n", "Lê Văn Chi,,,\n", "Công,,1,1\n", "Acme Total,,1,1\n", ",Vinh,1,0\n"]
    {
        assert_eq!(read(lead), (3, String::new()), "{lead}");
    }
}

/// A sheet of notes, and then leads below a title, with a date, a formula and a fraction.
fn workbook() -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Read me").unwrap().write(0, 0, "About this file").unwrap();
    let leads = workbook.add_worksheet().set_name("Leads").unwrap();
    leads.write(0, 1, "September").unwrap().write_row(2, 1, ["day", "sum", "ratio", "won"]).unwrap();
    for (row, day, sum) in [(3, 3, "12"), (4, 25, "7")] {
        let date = ExcelDateTime::from_ymd(2026, 4 + (row as u8 - 3), day).unwrap();
        leads.write_with_format(row, 1, &date, &Format::new().set_num_format("dd/mm/yyyy")).unwrap();
        leads.write(row, 2, Formula::new("=5+7").set_result(sum)).unwrap();
        leads.write(row, 3, 1.313).unwrap().write(row, 4, row == 3).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_has_dates_as_dates_and_formulas_as_their_values() {
    let mut rules = [rule("day", "lt", "2026-05-01", 5), rule("sum", "eq", 12, 5), rule("ratio", "lt", 2, 5)];
    rules.iter_mut().zip(0..).for_each(|(rule, id)| rule["id"] = json!(id));
    let report = backtest(workbook(), &plan(json!({"rules": rules, "thousands_separator": "."}))).unwrap();
    assert_eq!(report.parts.rules.iter().map(|rule| rule.matched).collect::<Vec<_>>(), [1, 1, 2]);
    assert_eq!((report.ranking.leads, report.ranking.converted), (2, 1));
    assert!(notes(&report).contains("read from sheet \"Leads\""), "{:?}", notes(&report));
}

#[test]
fn a_sheet_can_be_named() {
    let open = |name: &str| {
        Sheet::open(
            testing::file(workbook()),
            &SheetOptions { sheet: Some(name.into()), encoding: None },
            &["won"],
        )
    };
    assert_eq!(open("read ME").unwrap().columns().name(0), "About this file");
    let error = open("Deals").err().unwrap().to_string();
    assert_eq!(error, "there is no sheet \"Deals\"; the workbook has \"Read me\", \"Leads\"");
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused_unread() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&[b' '; 1_000]).unwrap();
    let written = archive.finish().unwrap().into_inner();
    let declaring = |size: u32| {
        let mut bytes = written.clone();
        let size_in_directory = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap() + 24;
        bytes[size_in_directory..][..4].copy_from_slice(&size.to_le_bytes());
        backtest(bytes, &plan(json!({}))).err().unwrap().to_string()
    };
    assert!(declaring(300 << 20).starts_with("the workbook unpacks to more than 256 MiB"));
    assert!(declaring(10).starts_with("it is not a readable .xlsx workbook"));
}
