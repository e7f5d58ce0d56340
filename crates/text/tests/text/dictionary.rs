use cosy_text::{Dictionary, Entry, Options};

use crate::{options, spoken_with};

fn spoken(entries: &[(&str, &str)], typed: &str) -> String {
    let mut dictionary = Dictionary::default();
    for (word, pronunciation) in entries {
        dictionary.insert(&Entry::new(word, pronunciation)).unwrap();
    }
    spoken_with(typed, &Options { dictionary: Some(&dictionary), ..options() })
}

#[test]
fn whole_words_are_replaced_and_the_longest_wins() {
    let entries =
        [("Nginx", "engine x"), ("york", "yawk"), ("New York", "noo yawk"), ("C++", "see plus plus"), ("R2", "are 2")];
    assert_eq!(
        spoken(&entries, "NGINX's in New York, not Yorkshire, with C++ and R2."),
        "engine x's in noo yawk, not Yorkshire, with see plus plus and are two."
    );
}

#[test]
fn capitals_tell_entries_apart() {
    let entries = [("US", "you ess"), ("polish", "pollish"), ("Polish", "poe lish")];
    assert_eq!(spoken(&entries, "Let us polish the Polish US map."), "Let us pollish the poe lish you ess map.");
}

#[test]
fn entries_outrank_the_built_in_readings_but_not_tags() {
    assert_eq!(
        spoken(&[("Dr.", "Drive"), ("breath", "air")], "Take Elm Dr. North [breath] now."),
        "Take Elm Drive North [breath] now."
    );
}

#[test]
fn phones_and_pinyin_become_tags() {
    for phones in ["R EH1 D", "r eh1 d", "/R EH1 D/", "[R] [EH1] [D]"] {
        assert_eq!(spoken(&[("read", phones)], "I read it."), "I [R][EH1][D] it.");
    }
    for pinyin in ["chong2 qing4", "chong2qing4", "Chóng qìng", "[ch][óng][q][ìng]"] {
        assert_eq!(spoken(&[("重庆", pinyin)], "我在重庆住。"), "我在[ch][óng][q][ìng]住。");
    }
    assert_eq!(
        spoken(&[("女略去了六安", "nv3 lüe4 qü4 le5 liu4 an1")], "女略去了六安"),
        "[n][ǚ][l][vè][q][ù][l][e][l][iù][ān]。"
    );
}

#[test]
fn a_bad_pronunciation_is_named() {
    for (word, pronunciation, cause) in [
        ("read", "R EH1 DD", "DD"),
        ("read", "[R][EH9]", "[EH9]"),
        ("好", "hoa3", "hoa3"),
        ("a", "", "respelling"),
        ("", "b", "word"),
    ] {
        let error = Dictionary::default().insert(&Entry::new(word, pronunciation)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn lines_are_read_as_people_type_them() {
    for line in [
        "SQL = sequel",
        " SQL=sequel ",
        "SQL\tsequel\t",
        "SQL -> sequel",
        "\"SQL\",\"sequel\"",
        "SQL;sequel;;",
        "SQL: sequel",
        "SQL,\tsequel",
        "SQL\t;\tsequel",
        "SQL\t=\tsequel",
        "\"SQL = sequel\"",
    ] {
        assert_eq!(Entry::from_line(line), Ok(Some(Entry::new("SQL", "sequel"))), "{line}");
    }
    for line in ["", "# a = b", "#note", ",,", "sep=;", "Word,Pronunciation"] {
        assert_eq!(Entry::from_line(line), Ok(None));
    }
    assert_eq!(Entry::from_line("SQL,,\"ess, cue\""), Ok(Some(Entry::new("SQL", "ess, cue"))));
    for line in ["My words", "My words,,", "SQL,sequel,checked", "pronunciation\tword"] {
        assert!(Entry::from_line(line).is_err(), "{line}");
    }
}

#[test]
fn a_row_with_two_kinds_of_separator_is_never_guessed_at() {
    for (line, cause) in [
        ("Nginx,engine\tx", "both a tab and a comma"),
        ("New\tYork,noo yawk", "both a tab and a comma"),
        ("Nginx;engine\tx", "both a tab and a semicolon"),
        ("SQL,ess; cue", "both a semicolon and a comma"),
        ("SQL: ess, cue", "both a comma and a colon"),
    ] {
        let error = Entry::from_line(line).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    for line in ["\"Évry, Paris\",\"ev\tree\"", "\"Évry, Paris\"\tev ree", "Évry, Paris = ev\tree"] {
        assert_eq!(Entry::from_line(line), Ok(Some(Entry::new("Évry, Paris", "ev ree"))), "{line}");
    }
}
