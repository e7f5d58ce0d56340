use super::{groups, phrase};

#[rustfmt::skip]
const SMALL: [&str; 20] = [
    "", "один", "два", "три", "четыре", "пять", "шесть", "семь", "восемь", "девять", "десять", "одиннадцать",
    "двенадцать", "тринадцать", "четырнадцать", "пятнадцать", "шестнадцать", "семнадцать", "восемнадцать", "девятнадцать",
];
#[rustfmt::skip]
const TENS: [&str; 10] =
    ["", "", "двадцать", "тридцать", "сорок", "пятьдесят", "шестьдесят", "семьдесят", "восемьдесят", "девяносто"];
#[rustfmt::skip]
const HUNDREDS: [&str; 10] =
    ["", "сто", "двести", "триста", "четыреста", "пятьсот", "шестьсот", "семьсот", "восемьсот", "девятьсот"];
const SCALES: [[&str; 3]; 5] = [
    [""; 3],
    ["тысяча", "тысячи", "тысяч"],
    ["миллион", "миллиона", "миллионов"],
    ["миллиард", "миллиарда", "миллиардов"],
    ["триллион", "триллиона", "триллионов"],
];
const ORDINAL_ONES: [&str; 9] = ["", "перв", "втор", "треть", "четвёрт", "пят", "шест", "седьм", "восьм"];
const ORDINAL_TENS: [&str; 6] = ["сороков", "пятидесят", "шестидесят", "семидесят", "восьмидесят", "девяност"];

pub fn cardinal(value: u64) -> String {
    if value == 0 {
        return "ноль".to_owned();
    }
    phrase(groups(value, 1000).map(|(group, power)| {
        let (n, scale) = (group as usize, SCALES[power][noun_form(group)]);
        let count = phrase([HUNDREDS[n / 100], TENS[n % 100 / 10], SMALL[if n % 100 < 20 { n % 100 } else { n % 10 }]]);
        match power {
            1 if value / 1000 == 1 => scale.to_owned(),
            1 => phrase([&feminine(&count), scale]),
            _ => phrase([&count, scale]),
        }
    }))
}

/// A cardinal as it stands before a feminine noun.
pub fn feminine(cardinal: &str) -> String {
    let changed = [("один", "одна"), ("два", "две")]
        .iter()
        .find_map(|(from, to)| Some([cardinal.strip_suffix(from)?, to].concat()));
    changed.unwrap_or_else(|| cardinal.to_owned())
}

/// Which form a noun takes after `value`: as after one, after two, or after five.
pub fn noun_form(value: u64) -> usize {
    match (value % 100, value % 10) {
        (11..=14, _) => 2,
        (_, 1) => 0,
        (_, 2..=4) => 1,
        _ => 2,
    }
}

/// The ordinal of a day or a year with a case ending such as "ого". `None` for whole centuries other than 2000.
pub fn ordinal(value: u64, ending: &str) -> Option<String> {
    let last = if value % 100 < 20 || value.is_multiple_of(10) { value % 100 } else { value % 10 };
    let stem = match last {
        0 => return (value == 2000).then(|| format!("двухтысячн{ending}")),
        1..=8 => ORDINAL_ONES[last as usize].to_owned(),
        9..=30 => cardinal(last).trim_end_matches('ь').to_owned(),
        _ => ORDINAL_TENS[last as usize / 10 - 4].to_owned(),
    };
    let word = match (last, ending) {
        (3, "ый") => "третий".to_owned(),
        (3, _) => stem + &ending.replacen('о', "е", 1),
        (2 | 6..=8 | 40, "ый") => stem + "ой",
        _ => stem + ending,
    };
    Some(if value == last { word } else { phrase([cardinal(value - last), word]) })
}
