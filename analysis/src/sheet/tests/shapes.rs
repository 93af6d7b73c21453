use super::*;

const TWO_LEADS: &str = "name,city,x,won\nAn,Huế,1,1\nBình,Huế,2,0\n";

fn count(rest: &str) -> Result<usize, String> {
    leads(format!("{TWO_LEADS}{rest}"), &["won"]).map(|leads| leads.len())
}

#[test]
fn totals_and_footers_are_no_leads() {
    for footer in [
        "Total,,3,1\n",
        "TỔNG CỘNG:,,99,\n",
        ",Grand Total,3,50%\n",
        ",,3,1\n",
        "NULL,NULL,3,1\n",
        "Tổng cộng 2 khách hàng,,3,\n",
        "Total,Sum,3,\n,Count,2,\n",
        "Cộng,,3,1\nTrung bình,,1.5,0.5\n",
        "Tong,,3,1\n",
        "(2 rows)\n",
        "Exported 30/09/2026 by admin,,,\n",
        "Ngày xuất:,30/09/2026,,\n",
        "\nAll Leads\n\"Copyright (c) 2026, a vendor\"\nAcme\n",
        ",,\"Huế, ngày 30 tháng 9 năm 2026\",\nNgười lập biểu,,Giám đốc,\n\nLê Văn Chi,,Trần Thị Dung,\n",
    ] {
        assert_eq!(count(footer), Ok(2), "{footer}");
    }
    let mut sheet = open(format!("{TWO_LEADS}Total,,3,1\n"), &["won"]).unwrap();
    sheet.skim(&mut |_| {}).unwrap();
    assert_eq!(sheet.notes(), ["a total, heading or footer is not read as a lead: line 4 (\"Total\")"]);
}

#[test]
fn subtotals_and_headings_between_leads_are_no_leads() {
    for row in [
        "Subtotal,,3,1\n",
        ",Huế Total,3,\n",
        "Tổng tháng 9,,3,1\n",
        "Subtotal,Sum,3,\n,Count,2,\n",
        "THÁNG 10,,,\n",
        "Nguồn: Facebook,,,\n",
        "Page 2 of 3\n",
        "# a comment\n",
    ] {
        assert_eq!(count(&format!("{row}Chi,Vinh,1,0\n")), Ok(3), "{row}");
    }
}

#[test]
fn leads_that_resemble_them_are_read() {
    for lead in [
        "Total,Paris,1,1\n",
        "Lê Văn Chi,,,\n",
        "Công,,1,1\n",
        "Cong,,1,1\n",
        "Tòng,,3,1\n",
        "Tổng,0900000002,,\n",
        "Tổng công ty Sông Hồng,,3,\n",
        "Acme Total,,1,1\n",
        ",Vinh,1,0\n",
        ",,1,1\n",
        ",0900000003,,\n",
        "\nLê Văn Chi,Vinh,,\n",
        "Trang 0900000004,,,\n",
        "Lan (2),,,\n",
        "(mẹ bé An),Vinh,,\n",
        "Report download,,1,\n",
        "# a comment\nChi,,1\n",
        "Chi,Vinh\n",
    ] {
        assert_eq!(count(lead), Ok(3), "{lead}");
    }
}

#[test]
fn a_row_that_could_be_either_stops_it_with_its_line() {
    for (rest, line, doubt) in [
        (",,99,7\n", 4, "a total"),
        ("Tổng Facebook,,99,\nChi,Vinh,1,0\n", 4, "a total"),
        ("\nLê Văn Chi\n", 5, "a remark"),
        (",gọi lại,,\nChi,Vinh,1,0\n", 4, "part of the row above it"),
        ("Chi,gọi lại\nngày mai,1,0\n", 5, "part of the row above it"),
    ] {
        let error = count(rest).unwrap_err();
        assert!(error.starts_with(&format!("line {line}: ")) && error.contains(doubt), "{rest}: {error}");
    }
}

#[test]
fn rows_that_explain_the_header_are_no_leads() {
    for row in [",,(VND),\n", "(1),(2),(3),(4)\n", "----,----,-,---\n", "Total,,3,1\n", ",,3,1\n"] {
        assert_eq!(
            leads(TWO_LEADS.replacen('\n', &format!("\n{row}"), 1), &["won"]).unwrap().len(),
            2,
            "{row}"
        );
    }
    let translated = "name,phone\nHọ tên,Số điện thoại\nAn,0900000001\nBình,0900000002\n";
    assert!(
        leads(translated, &["phone"]).unwrap_err().contains("line 2: the row that starts with \"Họ tên\"")
    );
    assert_eq!(leads(translated.replace("Họ tên,Số", "Chi,không cho số"), &["phone"]).unwrap().len(), 3);
}

#[test]
fn a_header_may_take_two_rows() {
    let text = "Báo cáo\nSTT,Liên hệ,,Nguồn\n,Phone,Email,\n1,0900000001,,Web\n";
    for wanted in [&["Nguồn"][..], &["Phone"], &["STT", "Nguồn", "Phone", "Email"], &[]] {
        let sheet = open(text, wanted).unwrap();
        assert_eq!(
            [0, 1, 2, 3].map(|column| sheet.columns().name(column)),
            ["STT", "Phone", "Email", "Nguồn"]
        );
        assert_eq!(leads(text, wanted).unwrap(), ["1|0900000001||Web"]);
    }
}

#[test]
fn the_unused_rows_of_a_template_and_its_section_titles_are_no_leads() {
    let text = "STT,Tên,SĐT,Nguồn,Học thử\nI. Cơ sở Huế,,,,\n1,An,0900000001,Web,TRUE\n2,Bình,0900000002,Web,FALSE\n\
        3,Chi,0900000003,Web,FALSE\n4,,,,FALSE\n,,,,FALSE\n,,,#REF!,\n";
    assert_eq!(leads(text, &["SĐT"]).unwrap().len(), 3);
}

#[test]
fn a_group_is_known_by_its_number_of_leads() {
    let text = "name,city,x\nAll (3),,4\nNew (2),,3\nAn,Huế,1\nBình,Huế,2\nWon (1),,1\nChi,Vinh,1\n";
    assert_eq!(leads(text, &["x"]).unwrap().len(), 3);
    let error = leads(format!("{text}Lost (5),,9\n"), &["x"]).unwrap_err();
    assert!(error.starts_with("line 8: ") && error.contains("the heading of a group"), "{error}");
}

#[test]
fn related_records_join_the_lead_above_them() {
    let text = "id,Tags/Name,x\nA,Online,1\n,VIP,\nB,,2\n,Hot,\n";
    assert_eq!(leads("Tên,SĐT/Zalo,x\nAn,0900000001,1\n,0900000002,\n", &["x"]).unwrap().len(), 2);
    assert_eq!(leads(text, &["x"]).unwrap(), [r#"A|["Online","VIP"]|1"#, r#"B|["","Hot"]|2"#]);
}

#[test]
fn rows_between_two_stray_quotes_stop_it_but_an_address_does_not() {
    let error = count("Chi,\"Vinh,1,0\nDung,Huế,1,0\nEm,Vinh\",1,0\n").unwrap_err();
    assert_eq!(error, "line 4: a quoted cell holds 2 more rows; delete the stray quotes");
    assert_eq!(count("Chi,\"1 Lê Lợi, Phú Hội, Huế,\nViệt Nam\",1,0\n"), Ok(3));
}
