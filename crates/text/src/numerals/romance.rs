//! Spanish, French and Italian.

use super::{groups, phrase};

#[rustfmt::skip]
const SPANISH_SMALL: [&str; 30] = [
    "cero", "uno", "dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho", "nueve", "diez", "once", "doce", "trece",
    "catorce", "quince", "dieciséis", "diecisiete", "dieciocho", "diecinueve", "veinte", "veintiuno", "veintidós",
    "veintitrés", "veinticuatro", "veinticinco", "veintiséis", "veintisiete", "veintiocho", "veintinueve",
];
const SPANISH_TENS: [&str; 7] = ["treinta", "cuarenta", "cincuenta", "sesenta", "setenta", "ochenta", "noventa"];
#[rustfmt::skip]
const SPANISH_HUNDREDS: [&str; 9] = [
    "ciento", "doscientos", "trescientos", "cuatrocientos", "quinientos", "seiscientos", "setecientos", "ochocientos",
    "novecientos",
];
#[rustfmt::skip]
const FRENCH_SMALL: [&str; 17] = [
    "zéro", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf", "dix", "onze", "douze", "treize",
    "quatorze", "quinze", "seize",
];
const FRENCH_TENS: [&str; 6] = ["dix", "vingt", "trente", "quarante", "cinquante", "soixante"];
#[rustfmt::skip]
const ITALIAN_SMALL: [&str; 20] = [
    "", "uno", "due", "tre", "quattro", "cinque", "sei", "sette", "otto", "nove", "dieci", "undici", "dodici", "tredici",
    "quattordici", "quindici", "sedici", "diciassette", "diciotto", "diciannove",
];
const ITALIAN_TENS: [&str; 8] =
    ["venti", "trenta", "quaranta", "cinquanta", "sessanta", "settanta", "ottanta", "novanta"];

/// `head`, followed by `rest` unless that is zero.
fn followed(head: &str, rest: u64, spell: fn(u64) -> String) -> String {
    if rest == 0 { head.to_owned() } else { phrase([head, &spell(rest)]) }
}

pub fn spanish(value: u64) -> String {
    let n = value as usize;
    let scaled = |scale: u64, one: &str, many: &str| {
        let head =
            if value / scale == 1 { one.to_owned() } else { phrase([&spanish_before_noun(value / scale), many]) };
        followed(&head, value % scale, spanish)
    };
    match value {
        0..30 => SPANISH_SMALL[n].to_owned(),
        30..100 => followed(SPANISH_TENS[n / 10 - 3], value % 10, |ones| format!("y {}", spanish(ones))),
        100 => "cien".to_owned(),
        101..1000 => followed(SPANISH_HUNDREDS[n / 100 - 1], value % 100, spanish),
        1000..1_000_000 => scaled(1000, "mil", "mil"),
        1_000_000..1_000_000_000_000 => scaled(1_000_000, "un millón", "millones"),
        _ => scaled(1_000_000_000_000, "un billón", "billones"),
    }
}

/// The form before a masculine noun: "veintiún libros".
pub fn spanish_before_noun(value: u64) -> String {
    let spoken = spanish(value);
    match spoken.strip_suffix("uno") {
        Some(stem) if stem.ends_with('i') => format!("{stem}ún"),
        Some(stem) => format!("{stem}un"),
        None => spoken,
    }
}

pub fn french(value: u64) -> String {
    let n = value as usize;
    match value {
        0..17 => FRENCH_SMALL[n].to_owned(),
        20 | 30 | 40 | 50 | 60 => FRENCH_TENS[n / 10 - 1].to_owned(),
        80 => "quatre-vingts".to_owned(),
        81..100 => format!("quatre-vingt-{}", french(value - 80)),
        17..80 => {
            let tens = (value / 10).min(6);
            [FRENCH_TENS[tens as usize - 1], if value % 10 == 1 { " et " } else { "-" }, &french(value - 10 * tens)]
                .concat()
        }
        100..200 => followed("cent", value % 100, french),
        200..1000 if n.is_multiple_of(100) => french(value / 100) + " cents",
        200..1000 => followed(&(french(value / 100) + " cent"), value % 100, french),
        _ => phrase(groups(value, 1000).map(|(group, power)| {
            match (group, power) {
                (_, 0) => french(group),
                (1, 1) => "mille".to_owned(),
                (_, 1) => french(group).replace("ts", "t") + " mille",
                _ => [
                    french(group).as_str(),
                    " ",
                    ["million", "milliard", "billion"][power - 2],
                    if group > 1 { "s" } else { "" },
                ]
                .concat(),
            }
        })),
    }
}

/// An ordinal from the second on.
pub fn french_ordinal(value: u64) -> String {
    let cardinal = french(value).replace("ts", "t");
    match cardinal.strip_suffix('f') {
        Some(stem) => format!("{stem}vième"),
        None if cardinal.ends_with('q') => cardinal + "uième",
        None => format!("{}ième", cardinal.trim_end_matches('e')),
    }
}

pub fn italian(value: u64) -> String {
    const SCALES: [(&str, &str); 3] = [("milione", "milioni"), ("miliardo", "miliardi"), ("bilione", "bilioni")];
    if value == 0 {
        return "zero".to_owned();
    }
    let word = |value| match italian_compound(value) {
        word if value > 3 && word.ends_with("tre") => format!("{}é", word.trim_end_matches('e')),
        word => word,
    };
    let large = groups(value / 1_000_000, 1000).map(|(group, power)| match group {
        1 => format!("un {}", SCALES[power].0),
        _ => format!("{} {}", word(group), SCALES[power].1),
    });
    phrase(large.chain([word(value % 1_000_000)]))
}

fn italian_compound(value: u64) -> String {
    let n = value as usize;
    let times = |count: u64| if count == 1 { String::new() } else { italian_compound(count) };
    match value {
        0..20 => ITALIAN_SMALL[n].to_owned(),
        20..100 => {
            let tens = ITALIAN_TENS[n / 10 - 2];
            [&tens[..tens.len() - usize::from(matches!(n % 10, 1 | 8))], ITALIAN_SMALL[n % 10]].concat()
        }
        100..1000 => {
            times(value / 100) + if n % 100 / 10 == 8 { "cent" } else { "cento" } + &italian_compound(value % 100)
        }
        _ => times(value / 1000) + if value < 2000 { "mille" } else { "mila" } + &italian_compound(value % 1000),
    }
}
