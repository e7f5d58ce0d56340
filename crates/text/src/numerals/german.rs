use super::{groups, phrase};

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "", "ein", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun", "zehn", "elf", "zwölf", "dreizehn",
    "vierzehn", "fünfzehn", "sechzehn", "siebzehn", "achtzehn", "neunzehn",
];
const TENS: [&str; 10] =
    ["", "", "zwanzig", "dreißig", "vierzig", "fünfzig", "sechzig", "siebzig", "achtzig", "neunzig"];
const SCALES: [(&str, &str); 3] = [("Million", "Millionen"), ("Milliarde", "Milliarden"), ("Billion", "Billionen")];

pub fn cardinal(value: u64) -> String {
    if value == 0 {
        return "null".to_owned();
    }
    let large = groups(value / 1_000_000, 1000).map(|(group, power)| match group {
        1 => format!("eine {}", SCALES[power].0),
        _ => format!("{} {}", compound(group), SCALES[power].1),
    });
    phrase(large.chain([compound(value % 1_000_000) + if value % 100 == 1 { "s" } else { "" }]))
}

/// A number below a million, which is one word.
fn compound(value: u64) -> String {
    let n = value as usize;
    match value {
        0..20 => SMALL[n].to_owned(),
        20..100 if n.is_multiple_of(10) => TENS[n / 10].to_owned(),
        20..100 => [SMALL[n % 10], "und", TENS[n / 10]].concat(),
        100..1000 => compound(value / 100) + "hundert" + &compound(value % 100),
        _ => compound(value / 1000) + "tausend" + &compound(value % 1000),
    }
}

/// A year from 1100 to 1999, which is counted in hundreds.
pub fn year(value: u64) -> String {
    compound(value / 100) + "hundert" + &if value.is_multiple_of(100) { String::new() } else { cardinal(value % 100) }
}

/// An ordinal below 100, without its case ending: "dritt".
pub fn ordinal_stem(value: u64) -> String {
    match value {
        1 => "erst".to_owned(),
        3 => "dritt".to_owned(),
        7 => "siebt".to_owned(),
        8 => "acht".to_owned(),
        0..20 => cardinal(value) + "t",
        _ => cardinal(value) + "st",
    }
}
