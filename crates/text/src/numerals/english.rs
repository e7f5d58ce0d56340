use super::{groups, phrase};

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 10] = ["", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [&str; 5] = ["", "thousand", "million", "billion", "trillion"];
#[rustfmt::skip]
const ORDINAL_ENDINGS: [(&str, &str); 8] = [
    ("one", "first"), ("two", "second"), ("three", "third"), ("five", "fifth"), ("eight", "eighth"), ("nine", "ninth"),
    ("twelve", "twelfth"), ("y", "ieth"),
];

pub fn cardinal(value: u64) -> String {
    let n = value as usize;
    match value {
        0..20 => SMALL[n].to_owned(),
        20..100 if n.is_multiple_of(10) => TENS[n / 10].to_owned(),
        20..100 => [TENS[n / 10], "-", SMALL[n % 10]].concat(),
        100..1000 if n.is_multiple_of(100) => [SMALL[n / 100], " hundred"].concat(),
        100..1000 => [SMALL[n / 100], " hundred ", &cardinal(value % 100)].concat(),
        _ => phrase(groups(value, 1000).map(|(group, power)| phrase([&cardinal(group), SCALES[power]]))),
    }
}

pub fn ordinal(value: u64) -> String {
    let cardinal = cardinal(value);
    let irregular =
        ORDINAL_ENDINGS.iter().find_map(|(plain, ordinal)| Some([cardinal.strip_suffix(plain)?, ordinal].concat()));
    irregular.unwrap_or_else(|| cardinal + "th")
}

/// A four-digit year, in pairs.
pub fn year(value: u64) -> String {
    match (value / 100, value % 100) {
        (century, 0..10) if century.is_multiple_of(10) => cardinal(value),
        (century, 0) => cardinal(century) + " hundred",
        (century, rest) => phrase([cardinal(century), pair(rest)]),
    }
}

/// The last two digits of a year or a time: "oh five", "thirty".
pub fn pair(value: u64) -> String {
    if value < 10 { format!("oh {}", cardinal(value)) } else { cardinal(value) }
}
