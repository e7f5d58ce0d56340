//! Each script format, as people really save it.

mod documents;
mod properties;
mod subtitles;
mod tables;

use std::io::{Cursor, Write};

use cosy_script::{Problems, Script};
use zip::write::SimpleFileOptions;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Script, Problems> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    cosy_script::read(&path)
}

fn texts(script: &Script) -> Vec<&str> {
    script.lines.iter().map(|line| line.text.as_str()).collect()
}

fn without_rows(mut script: Script) -> Script {
    script.lines.iter_mut().for_each(|line| line.place = Default::default());
    script
}

fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_zip_bomb_is_refused_whether_or_not_it_admits_its_size() {
    let megabyte = archive(&[("part", &" ".repeat(1 << 20))]);
    let mut source = zip::ZipArchive::new(Cursor::new(megabyte)).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for copy in 0..300 {
        zip.raw_copy_file_rename(source.by_index(0).unwrap(), format!("part{copy}")).unwrap();
    }
    let honest = zip.finish().unwrap().into_inner();
    for name in ["bomb.xlsx", "bomb.epub"] {
        assert!(read(name, &honest).unwrap_err().to_string().contains("more than the limit of 256 MB"));
    }

    let mut lying = honest.clone();
    for at in (0..honest.len()).filter(|at| honest[*at..].starts_with(b"PK\x01\x02")) {
        lying[at + 24..at + 28].copy_from_slice(&100u32.to_le_bytes());
    }
    let message = read("bomb.xlsx", &lying).unwrap_err().to_string();
    assert!(message.contains("limit of 256 MB") || message.contains("larger than"), "{message}");
}

#[test]
fn too_many_lines_are_refused_with_the_limit() {
    let problems = read("long.csv", format!("text\n{}", "Hi.\n".repeat(200_001))).unwrap_err();
    assert_eq!(problems.0.len(), 1);
    assert!(problems.to_string().contains("200000 lines"));
}

#[test]
fn a_folder_is_read_in_natural_order_and_leaves_no_document_out() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    write("part10.txt", "Ten.");
    write("part2.txt", "Two.");
    write("x/lines.csv", "id,text\n,Unnamed.\nhello,Named.");
    write("cover.jpg", "");
    write("~$lock.xlsx", "");
    write("out/.cosy/job", "");
    write("out/manifest.csv", "text\nOutput.");
    let script = cosy_script::read(folder.path()).unwrap();
    let ids: Vec<_> = script.lines.iter().map(|line| line.id.as_str()).collect();
    assert_eq!(ids, ["part2-1.1", "part10-1.1", "x/lines-0001", "hello"]);
    assert_eq!(script.chapters[1].id, "part10");

    write("part3.docx", "");
    assert!(cosy_script::read(folder.path()).unwrap_err().to_string().starts_with("part3.docx: this kind of file"));
}
