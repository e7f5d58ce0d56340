use cosy_text::{Language, detect_language, tidy_transcript, words};

#[test]
fn transcripts_get_sentence_case_and_a_stop() {
    for (typed, tidy) in [
        ("WE LEFT BEFORE DAWN", "We left before dawn."),
        ("THEN I'M OFF. ARE YOU?", "Then I'm off. Are you?"),
        ("  we met\nNASA's chief,", "We met NASA's chief."),
        ("You are a helpful assistant.<|endofprompt|>Hello there!", "Hello there!"),
        ("希望你以后能够做得更好", "希望你以后能够做得更好。"),
        (" ... ", ""),
    ] {
        assert_eq!(tidy_transcript(typed), tidy);
        assert_eq!(tidy_transcript(tidy), tidy);
    }
}

#[test]
fn short_phrases_show_their_language() {
    let phrases = [
        "Good morning.",
        "早上好。",
        "明日は雨です。",
        "안녕하세요.",
        "Guten Morgen.",
        "Buenos días.",
        "Bonjour à tous.",
        "Buongiorno a tutti.",
        "Доброе утро.",
    ];
    assert_eq!(phrases.map(detect_language), Language::ALL.map(Some));
    assert_eq!(detect_language("12:30"), None);
}

#[test]
fn two_writings_of_the_same_speech_have_the_same_words() {
    assert_eq!(words("It’s $21, [breath] Dr. Li! [pause 1s]"), words("it's twenty one dollars doctor li"));
    assert_eq!(words("花了35元 OK"), ["花", "了", "三", "十", "五", "元", "ok"]);
}
