use crate::{archive, read, texts, without_rows};

const CLEAN: &str = "id,text,voice,speed,seed\na,\"Hello, café.\",bass,1.25,7\nb,Bye now.,,,\n";

#[test]
fn every_column_is_read() {
    let script = read("s.csv", "id,text,voice,instruct,speed,seed,notes\na,Hi.,bass,Slowly.,0.8,7,x\n,Bye.").unwrap();
    let [first, second] = &script.lines[..] else { panic!("{script:?}") };
    assert_eq!((&*first.id, &*first.text, first.speed, first.seed), ("a", "Hi.", Some(0.8), Some(7)));
    assert_eq!((first.voice.as_deref(), first.instruct.as_deref()), (Some("bass"), Some("Slowly.")));
    assert_eq!((&*second.id, second.place.row, second.chapter), ("0002", 3, None));
}

#[test]
fn tables_as_spreadsheets_save_them_give_the_clean_result() {
    let clean = without_rows(read("s.csv", CLEAN).unwrap());
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        "\u{feff}ID;Text;Voice;Speed;Seed\r\na;Hello, café.;bass;1,25;7\r\nb;Bye now.;;;\r\n",
        "Act one,,,,\n\n id , TEXT ,voice,speed,seed\n,,,,\na,\"Hello,\ncafé.\",bass,\"1,25\",7.0\n\nb, Bye  now.",
        "sep=;\rtext;id;seed;speed;voice\rHello, café.;a;7;125%;bass\rtext;id;seed;speed;voice\rBye now.;b",
        "Text\nid\ttext\tvoice\tspeed\tseed\na\tHello, café.\tbass\t1.25x\t7\nb\tBye now.\t\t\t\t\t\n",
    ];
    for bytes in saved.map(Vec::from).into_iter().chain([utf16]) {
        assert_eq!(without_rows(read("s.csv", bytes).unwrap()), clean);
    }
    let json = r#"{"id":"a","Text":"Hello, café.","voice":"bass","speed":1.25,"seed":"7"}

        {"id":"b","text":"Bye now.","voice":null,"extra":[1]}"#;
    assert_eq!(without_rows(read("s.jsonl", json).unwrap()), clean);
}

#[test]
fn a_line_id_stands_in_for_a_missing_id() {
    for table in ["Line ID,text\na,Hi.", "text,string_id\nHi.,a", "id,LineId,text\na,b,Hi.", "LineId,id,text\nb,a,Hi."]
    {
        assert_eq!(read("s.csv", table).unwrap().lines[0].id, "a", "{table}");
    }
}

#[test]
fn one_column_keeps_its_commas() {
    let script = read("s.csv", "text\nWell, yes; no.\n\"Two\nlines.\"\n").unwrap();
    assert_eq!(texts(&script), ["Well, yes; no.", "Two lines."]);
}

#[test]
fn every_problem_is_reported_with_its_spreadsheet_row() {
    let table = "id,text,speed,seed\na,\"One\ntwo.\",,\n\na,Again.,,\nb,,,\nc,Hi.,fast,\nd,Hi.,9,\ne,Hi.,,1.000\n\
        f,Well, then,1,2\ng,\"Open,,\nh,Lost.,,\n";
    let problems = read("s.csv", table).unwrap_err().0;
    let expected = [
        (4, "already used at s.csv, row 2"),
        (5, "text is empty"),
        (6, "\"fast\" is not a number"),
        (7, "outside 0.25 to 4"),
        (8, "not a whole number"),
        (9, "more cells than the header"),
        (10, "not closed"),
    ];
    assert_eq!(problems.len(), expected.len(), "{problems:?}");
    for (problem, (row, words)) in problems.iter().zip(expected) {
        assert!(problem.place.row == row && problem.message.contains(words), "{problem}");
    }
}

#[test]
fn unreadable_tables_name_the_cause() {
    let message = |name: &str, bytes: &[u8]| read(name, bytes).unwrap_err().to_string();
    assert!(message("s.csv", b"text\ncaf\xe9").contains("line 2 is not UTF-8"));
    assert!(message("s.csv", b"id,line\na,Hi.").contains("\"text\" column"));
    assert!(message("s.csv", b"text,text\na,Hi.").contains("column 2 repeats"));
    assert!(message("s.csv", b"text\n#N/A").contains("row 2: the text is the error #N/A"));
    assert!(message("s.csv", b"id,text\n").contains("nothing to speak"));
    assert!(message("s.xlsx", CLEAN.as_bytes()).contains("not what its extension says"));
    assert!(message("s.jsonl", b"{\"text\":\"a\"}\n{\"text\":").starts_with("s.jsonl, row 2"));
}

pub fn workbook(rows: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    archive(&[
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="A" sheetId="1" r:id="r"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/a.xml")),
        ("xl/worksheets/a.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

pub fn sheet_rows(last_cell: &str) -> String {
    let text = |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let header = text("B3", "ID") + &text("C3", "Text") + &text("D3", "Speed");
    format!(
        r#"<row r="1">{}</row><row r="3">{header}</row><row r="5"><c r="B5"><v>12</v></c>{}<c r="D5"><v>1.1</v></c></row>
        <row r="1048576">{last_cell}</row>"#,
        text("A1", "Act one"),
        text("C5", "Two\nlines."),
    )
}

#[test]
fn a_workbook_is_read_past_its_title_and_a_stray_far_cell() {
    let script = read("s.xlsx", workbook(&sheet_rows(r#"<c r="XFD1048576"><v>1</v></c>"#))).unwrap();
    let [line] = &script.lines[..] else { panic!("{script:?}") };
    assert_eq!((&*line.id, &*line.text, line.speed, line.place.row), ("12", "Two lines.", Some(1.1), 5));
}

#[test]
fn a_formula_error_is_not_spoken() {
    let problems = read("s.xlsx", workbook(&sheet_rows(r#"<c r="C1048576" t="e"><v>#N/A</v></c>"#))).unwrap_err();
    assert!(problems.to_string().contains("row 1048576: column 3 holds the error #N/A"), "{problems}");
}
