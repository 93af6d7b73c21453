use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Formula, Workbook};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

/// Each of the formats holds these leads, with the source in one merged cell.
const SHOWN: [&str; 2] = [
    "A|Giới thiệu|0901234567|80%|12000000|03 Apr 2026 14:30:00",
    "B|Giới thiệu|0901234568|13%|900|25 Apr 2026 00:00:00",
];

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn xlsx() -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Read me").unwrap().write(0, 0, "About this file").unwrap();
    let sheet = workbook.add_worksheet().set_name("Leads").unwrap();
    sheet.merge_range(0, 0, 0, 5, "September", &Format::new()).unwrap();
    sheet.write_row(2, 0, ["id", "source", "phone", "share", "fee", "at"]).unwrap();
    sheet.merge_range(3, 0, 3, 5, "Cơ sở Huế", &Format::new()).unwrap();
    sheet.merge_range(4, 1, 5, 1, "Giới thiệu", &Format::new()).unwrap();
    for (row, id, numbers) in [
        (4, "A", [901_234_567.0, 0.8, 12e6, 46_115.604_166_666]),
        (5, "B", [901_234_568.0, 0.125, 900.4, 46_137.0]),
    ] {
        sheet.write(row, 0, id).unwrap();
        for ((number, code), column) in
            numbers.into_iter().zip(["0000000000", "0%", "#,##0 VND", "dd/mm/yyyy hh:mm"]).zip(2..)
        {
            sheet.write_with_format(row, column, number, &Format::new().set_num_format(code)).unwrap();
        }
    }
    sheet
        .merge_range(6, 0, 6, 3, "Tổng cộng", &Format::new())
        .unwrap()
        .write(6, 4, Formula::new("=SUM(E5:E6)"))
        .unwrap();
    workbook.save_to_buffer().unwrap()
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>
        <table:table table:name="Old" table:style-name="hidden"><table:table-row><table:table-cell><text:p>id</text:p></table:table-cell>
        <table:table-cell><text:p>fee</text:p></table:table-cell></table:table-row></table:table>
        <table:table table:name="Leads">{rows}</table:table></office:document-content>"#
    );
    zipped(&[("content.xml", content.as_bytes())])
}

fn ods_cell(attributes: &str, shown: &str) -> String {
    format!("<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>")
}

#[test]
fn an_xlsx_workbook_is_read_as_it_is_shown() {
    assert_eq!(leads(xlsx(), &["fee"]).unwrap(), SHOWN);
}

#[test]
fn so_is_an_xls_workbook() {
    assert_eq!(leads(include_bytes!("formats.xls"), &["fee"]).unwrap(), SHOWN);
}

#[test]
fn so_is_an_opendocument_spreadsheet() {
    let number = |kind: &str, value: f64, shown| {
        ods_cell(&format!(r#"office:value-type="{kind}" office:value="{value}""#), shown)
    };
    let date = |value: &str, shown| {
        ods_cell(&format!(r#"office:value-type="date" office:date-value="{value}""#), shown)
    };
    let rows = [
        ["id", "source", "phone", "share", "fee", "at"].map(|name| ods_cell("", name)),
        [
            "<table:table-cell><office:annotation><text:p>a comment</text:p></office:annotation><text:p>A</text:p></table:table-cell>".into(),
            ods_cell(r#"table:number-rows-spanned="2""#, "Gi&#7899;i<text:s/><text:span>thiệu</text:span>"),
            number("float", 901_234_567.0, "0901234567"),
            number("percentage", 0.8, "80%"),
            number("currency", 12e6, "12.000.000 ₫"),
            date("2026-04-03T14:30:00", "03/04/2026 14:30"),
        ],
        [
            ods_cell("", "B"),
            "<table:covered-table-cell/>".into(),
            number("float", 901_234_568.0, "0901234568"),
            number("percentage", 0.125, "13%"),
            number("float", 900.4, "900"),
            date("2026-04-25", "25/04/2026 00:00"),
        ],
    ];
    let rest = r#"<table:table-cell table:number-columns-repeated="16378"/></table:table-row>"#;
    let rows = rows.map(|cells| format!("<table:table-row>{}{rest}", cells.concat())).concat();
    let empty_rows = format!(r#"<table:table-row table:number-rows-repeated="1048573">{rest}"#);
    assert_eq!(leads(ods(&(rows + &empty_rows)), &["fee"]).unwrap(), SHOWN);
}

#[test]
fn an_xlsb_workbook_opens() {
    let record = |kind: u16, body: &[u8]| {
        let kind = if kind < 0x80 { vec![kind as u8] } else { vec![kind as u8 | 0x80, (kind >> 7) as u8] };
        [&kind, &[body.len() as u8][..], body].concat()
    };
    let text = |text: &str| {
        let units: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        [&(units.len() as u32 / 2).to_le_bytes(), &units[..]].concat()
    };
    let row = |row: u8| record(0x00, &[&[row][..], &[0; 24]].concat());
    let cell =
        |kind, column: u8, value: &[u8]| record(kind, &[&[column, 0, 0, 0, 0, 0, 0, 0], value].concat());
    let workbook = [
        record(0x9c, &[&[0; 8][..], &text("rId1"), &text("Leads")].concat()),
        record(0x90, &[]),
        record(0x84, &[]),
    ];
    let sheet = [
        record(0x94, &[0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]),
        record(0x91, &[]),
        [row(0), cell(0x06, 0, &text("tên")), cell(0x06, 1, &text("fee"))].concat(),
        [row(1), cell(0x06, 0, &text("Bình")), cell(0x05, 1, &6.5_f64.to_le_bytes())].concat(),
        record(0x92, &[]),
        record(0x82, &[]),
    ];
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="rId1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let file = zipped(&[
        ("_rels/.rels", relation("officeDocument", "xl/workbook.bin").as_bytes()),
        ("xl/workbook.bin", &workbook.concat()),
        ("xl/_rels/workbook.bin.rels", relation("worksheet", "worksheets/sheet1.bin").as_bytes()),
        ("xl/worksheets/sheet1.bin", &sheet.concat()),
    ]);
    assert_eq!(leads(file, &["fee"]).unwrap(), ["Bình|6.5"]);
}

#[test]
fn a_formula_needs_its_saved_value_only_where_it_is_read() {
    let with_results = |results: [&str; 2]| {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().write_row(0, 0, ["id", "sum"]).unwrap();
        for (result, row) in results.into_iter().zip(1..) {
            sheet.write(row, 0, "A").unwrap().write(row, 1, Formula::new("=C1").set_result(result)).unwrap();
        }
        workbook.save_to_buffer().unwrap()
    };
    assert_eq!(leads(with_results(["0", "12"]), &["sum"]).unwrap(), ["A|0", "A|12"]);
    assert!(
        leads(with_results(["0", "0"]), &["sum"])
            .unwrap_err()
            .starts_with("line 2: the formula in column \"sum\"")
    );
    assert_eq!(leads(with_results(["0", "0"]), &["id"]).unwrap(), ["A|#CALC!"; 2]);
}

#[test]
fn a_sheet_can_be_named() {
    let open = |name: &str| {
        Sheet::open(
            testing::file(xlsx()),
            &SheetOptions { sheet: Some(name.into()), encoding: None },
            &["fee"],
        )
    };
    assert_eq!(open("read ME").unwrap().columns().name(0), "About this file");
    let error = open("Deals").err().unwrap().to_string();
    assert_eq!(error, "there is no sheet \"Deals\"; the workbook has \"Read me\", \"Leads\"");
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused_unread() {
    let written = zipped(&[("xl/sharedStrings.xml", &[b' '; 1_000])]);
    let declaring = |size: u32| {
        let mut bytes = written.clone();
        let size_in_directory = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap() + 24;
        bytes[size_in_directory..][..4].copy_from_slice(&size.to_le_bytes());
        leads(bytes, &[]).unwrap_err()
    };
    assert!(declaring(300 << 20).starts_with("the workbook unpacks to more than 256 MiB"));
    assert!(declaring(10).starts_with("it is not a readable workbook"));

    let wide = ods_cell(r#"table:number-columns-repeated="1000""#, "x");
    let repeated =
        format!(r#"<table:table-row table:number-rows-repeated="1000000">{wide}</table:table-row>"#);
    assert!(leads(ods(&repeated), &[]).unwrap_err().starts_with("the workbook unpacks to more than"));
}

#[test]
fn a_workbook_with_a_password_is_told_so() {
    let mut container = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    container.create_stream("EncryptedPackage").unwrap();
    let error = leads(container.into_inner().into_inner(), &[]).unwrap_err();
    assert_eq!(error, "the workbook has a password; save it without one");
}
