use cosy_text::{Language, Options, detect_language};

use crate::{options, split, spoken, spoken_with};

#[test]
fn the_common_cases_are_read_without_naming_a_language() {
    let loosely = |text: &str| text.to_lowercase().replace('-', " ").replace([',', '.'], "");
    for row in include_str!("../../../../testdata/cases/text.tsv").lines().skip(1) {
        let (typed, expected) = row.split_once('\t').unwrap();
        assert_eq!(loosely(&spoken(typed)), loosely(expected));
    }
}

/// `readings.tsv` is model-labelled. A row's first column is a language to set, or `auto`.
#[test]
fn each_kind_of_writing_is_read_exactly() {
    let mut wrong = Vec::new();
    for row in include_str!("readings.tsv").lines().skip(1) {
        let [language, typed, expected] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let actual = spoken_with(typed, &Options { language: language.parse().ok(), ..options() });
        if actual != expected {
            wrong.push(format!("{typed}\n  expected {expected}\n  got      {actual}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn plain_english_is_detected_and_left_alone() {
    for sentence in include_str!("../../../../testdata/cases/sentences.txt").lines() {
        assert_eq!(detect_language(sentence), Some(Language::English), "{sentence}");
        assert_eq!(spoken(sentence), sentence);
    }
}

#[test]
fn each_sentence_has_its_own_language() {
    let typed =
        "We have been waiting for 2 hours. Es sind nur 12 Äpfel im Korb. 他今天花了35元钱。 That was all that he said.";
    let languages: Vec<_> = split(typed).iter().map(|segment| segment.language.unwrap().code()).collect();
    assert_eq!(languages, ["en", "de", "zh", "en"]);
}

#[test]
fn the_likely_language_serves_only_where_nothing_speaks_against_it() {
    let english_voice = Options { likely_language: Some(Language::English), ..options() };
    assert_eq!(spoken("42"), "42.");
    assert_eq!(spoken_with("42", &english_voice), "forty-two.");
    assert_eq!(spoken_with("Guten Morgen, 42!", &english_voice), "Guten Morgen, zweiundvierzig!");
    assert_eq!(spoken_with("Ik heb 12 appels.", &english_voice), "Ik heb 12 appels.");
    assert_eq!(spoken_with("42", &Options { likely_language: Some(Language::Chinese), ..options() }), "四十二。");
}

#[test]
fn languages_are_named_by_code_locale_or_name() {
    for name in ["de", "DE", "de-AT", "de_DE", "german"] {
        assert_eq!(name.parse(), Ok(Language::German));
    }
    assert!("nl".parse::<Language>().unwrap_err().to_string().contains("en, zh, ja"));
    assert_eq!(serde_json::to_string(&Language::Korean).unwrap(), "\"ko\"");
    assert_eq!(serde_json::from_str::<Language>("\"ko\"").unwrap(), Language::Korean);
}
