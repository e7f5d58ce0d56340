use std::collections::HashMap;
use std::path::Path;

use cosy_text::{Dictionary, Entry, Error, JapaneseReader, Language, Options, segments};

use crate::{options, spoken_with};

const NUMERAL: u16 = 1295;
/// Surface, context id, cost and pronunciation.
#[rustfmt::skip]
const WORDS: &[(&str, u16, i16, &str)] = &[
    ("明日", 1, 100, "アシタ"), ("明", 1, 100, "メイ"), ("日", 1, 100, "ヒ"), ("は", 1, 10, "ワ"), ("雨", 1, 100, "アメ"),
    ("です", 1, 10, "デス"), ("三", NUMERAL, 10, "サン"), ("百", NUMERAL, 10, "ヒャク"), ("本", 1, 10, "ホン"),
];

/// Writes [`WORDS`] as a compiled MeCab dictionary, in an archive like the downloaded one.
fn write_archive(path: &Path) {
    const FAN_OUT: u32 = 257;
    let mut trie = vec![[0u32; 2]; 64 * FAN_OUT as usize];
    let (mut entries, mut descriptions, mut bases) = (Vec::new(), Vec::new(), HashMap::new());
    trie[0][0] = 1;
    for (index, (surface, context, cost, pronunciation)) in WORDS.iter().enumerate() {
        let mut base = 1;
        for byte in surface.bytes() {
            let fresh = 1 + FAN_OUT * (bases.len() as u32 + 1);
            let child = *bases.entry((base, byte)).or_insert(fresh);
            trie[base as usize + usize::from(byte) + 1] = [child, base];
            base = child;
        }
        trie[base as usize] = [!((index as u32) << 8 | 1), base];
        entries.extend(
            [*context, *context, 0, *cost as u16, descriptions.len() as u16, 0, 0, 0].map(u16::to_le_bytes).concat(),
        );
        descriptions.extend(format!("*,*,*,*,*,*,*,*,{pronunciation}\0").bytes());
    }
    let trie: Vec<u8> = trie.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    let sizes = [&trie, &entries, &descriptions].map(|part| (part.len() as u32).to_le_bytes()).concat();
    let words = [vec![0; 24], sizes, vec![0; 36], trie, entries, descriptions].concat();
    let connections = [2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0].to_vec();

    let file = flate2::write::GzEncoder::new(std::fs::File::create(path).unwrap(), flate2::Compression::fast());
    let mut archive = tar::Builder::new(file);
    for (name, contents) in [("dicdir/matrix.bin", connections), ("dicdir/sys.dic", words)] {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, name, contents.as_slice()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap();
}

#[test]
fn kanji_become_spaced_katakana() {
    let archive = tempfile::NamedTempFile::new().unwrap();
    write_archive(archive.path());
    let reader = JapaneseReader::new(archive.path());
    let options = Options { japanese: Some(&reader), ..options() };
    assert_eq!(spoken_with("明日は雨です。", &options), "アシタ ワ アメ デス。");
    assert_eq!(spoken_with("三百本です", &options), "サンビャッポン デス。");
    assert_eq!(segments("雪です。", &options), Err(Error::UnknownKanji("雪".to_owned())));

    let mut dictionary = Dictionary::default();
    dictionary.insert(&Entry::new("雪", "ユキ")).unwrap();
    assert_eq!(
        spoken_with("明日は雪です。", &Options { dictionary: Some(&dictionary), ..options }),
        "アシタ ワ ユキ デス。"
    );
}

#[test]
fn without_the_dictionary_kanji_are_never_read_as_chinese() {
    for typed in
        ["明日は雨です。", "東京駅", "天気\n\nあしたはあめです。", "He said 雨です to me, and then he left the room."]
    {
        assert_eq!(segments(typed, &options()), Err(Error::NeedsJapaneseDictionary), "{typed}");
    }
    assert_eq!(
        segments("山川", &Options { language: Some(Language::Japanese), ..options() }),
        Err(Error::NeedsJapaneseDictionary)
    );
    assert_eq!(spoken_with("こんにちは", &options()), "こんにちは。");
}

#[test]
fn a_damaged_archive_is_named_and_only_when_needed() {
    let archive = tempfile::NamedTempFile::new().unwrap();
    write_archive(archive.path());
    archive.as_file().set_len(archive.as_file().metadata().unwrap().len() / 2).unwrap();
    let reader = JapaneseReader::new(archive.path());
    let options = Options { japanese: Some(&reader), ..options() };
    assert_eq!(spoken_with("Hello.", &options), "Hello.");
    assert!(
        matches!(segments("雨です。", &options), Err(Error::JapaneseDictionary { path, .. }) if path == archive.path())
    );
}
