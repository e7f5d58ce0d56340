use cosy_text::{Dictionary, Entry, Error, Language, Options, segments, tidy_transcript, words};

use crate::count_tokens;

#[rustfmt::skip]
const NOISE: &[&str] = &[
    " ", " ", " ", " ", "\n", "\n\n", "\r\n", "\t", ".", ". ", ",", ", ", "!", "?", "…", ":", ";", "-", "–", "—", "/", "\"", "'",
    "(", ")", "[", "]", "<", ">", "*", "**", "_", "`", "~", "#", "# ", "|", "\\", "&", "@", "%", "$", "€", "£", "+", "=", "°", "。", "，",
    "」", "😀", "\u{200D}", "\u{301}", "\u{0}", "0", "1", "2", "7", "12", "30", "000", "555", "1998", "2024", "99999999999999999999",
    "½", "²", "５", "①", "km", "m", "s", "st", "th", "x", "e", "h", "pm", "May", "Dr", "No", "IV", "Henry", "www", "com", "http://", "年",
    "月", "万", "个", "개", "году", "Uhr", "ä", "İ", "<strong>", "</strong>", "<|", "|>", "[pause 1s]", "[pause]",
];
const TAGS: [&str; 4] = ["[breath]", "[EH1]", "[ǐ]", "[vocalized-noise]"];

/// Noise with words between. They begin with "zq", so that no rule means anything by them.
fn sample(random: &mut fastrand::Rng) -> (String, Vec<String>) {
    let mut typed = String::new();
    let mut planted = Vec::new();
    for _ in 0..random.usize(1..80) {
        match random.u8(..10) {
            0..3 => planted.push(format!("zq{}", (0..4).map(|_| random.lowercase()).collect::<String>())),
            3 => planted.push(random.choice(TAGS).unwrap().to_owned()),
            _ => {
                typed.extend((0..random.usize(1..6)).map(|_| *random.choice(NOISE).unwrap()));
                continue;
            }
        }
        typed.extend([" ", planted.last().unwrap(), " "]);
    }
    (typed, planted)
}

#[test]
fn no_word_or_tag_is_dropped_and_every_segment_fits() {
    for seed in 0..4000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (typed, planted) = sample(&mut random);
        let language = Language::ALL.get(random.usize(..14)).copied();
        let options = Options { language, ..Options::new(&count_tokens, random.usize(14..90)) };
        let segments = match segments(&typed, &options) {
            Err(Error::NothingToSpeak) if planted.is_empty() => continue,
            Err(Error::NeedsJapaneseDictionary) if language == Some(Language::Japanese) => continue,
            result => result.unwrap_or_else(|error| panic!("seed {seed}: {error}")),
        };
        let spoken: String = segments.iter().map(|segment| segment.text.as_str()).collect();
        let sources: String = segments.iter().map(|segment| &typed[segment.source.clone()]).collect();
        for mut rest in [spoken.as_str(), sources.as_str()] {
            for word in &planted {
                rest = rest
                    .split_once(word.as_str())
                    .unwrap_or_else(|| panic!("seed {seed} lost {word}: {typed:?}\n{spoken:?}"))
                    .1;
            }
        }
        assert!(segments.is_sorted_by(|first, next| first.source.end <= next.source.start), "seed {seed}");
        for segment in &segments {
            assert!(count_tokens(&segment.text) <= options.max_tokens, "seed {seed}: {:?}", segment.text);
            assert!(
                segment.text.contains(['.', '!', '?', '…', '。']) && !segment.text.contains('\n'),
                "seed {seed}: {:?}",
                segment.text
            );
        }
    }
}

#[test]
fn no_digit_is_left_once_the_language_is_known() {
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let noise = (0..random.usize(1..12))
            .map(|_| *random.choice(NOISE).unwrap())
            .filter(|part| !part.contains(['年', '月', '万', '个']));
        let typed = format!("{} zq", noise.collect::<String>());
        let options = Options { language: random.choice(Language::ALL), ..crate::options() };
        let spoken = crate::spoken_with(&typed, &options);
        assert!(!spoken.contains(|c: char| c.is_ascii_digit()), "seed {seed}: {typed:?} gave {spoken:?}");
    }
}

#[test]
fn different_numbers_never_sound_the_same() {
    let mut random = fastrand::Rng::with_seed(1);
    let large = (0..1500)
        .map(|_| (0..5).fold(0, |value, _| value * 1000 + [0, 0, 1, 21, random.u64(..1000)][random.usize(..5)]));
    let values: std::collections::BTreeSet<u64> = (0..1200).chain(large).collect();
    for language in Language::ALL {
        let mark = if matches!(language, Language::English | Language::Chinese | Language::Japanese | Language::Korean)
        {
            ","
        } else {
            "."
        };
        let mut heard = std::collections::HashMap::new();
        for value in &values {
            let digits = value.to_string();
            let groups: Vec<_> =
                digits.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
            let spoken =
                crate::spoken_with(&groups.join(mark), &Options { language: Some(language), ..crate::options() });
            assert_eq!(heard.insert(spoken.clone(), value), None, "{language}: {value} is {spoken}");
        }
    }
}

#[test]
fn any_transcript_or_dictionary_line_is_handled() {
    for seed in 0..1500 {
        let (typed, planted) = sample(&mut fastrand::Rng::with_seed(seed));
        let (tidy, words) = (tidy_transcript(&typed).to_lowercase(), words(&typed));
        for word in planted.iter().filter(|word| word.starts_with("zq")) {
            assert!(tidy.contains(word) && words.contains(word), "seed {seed} lost {word}");
        }
        for entry in typed.lines().filter_map(|line| Entry::from_line(line).ok().flatten()) {
            if let Err(error) = Dictionary::default().insert(&entry) {
                assert!(matches!(error, Error::BadEntry { .. }), "seed {seed}");
            }
        }
    }
}
