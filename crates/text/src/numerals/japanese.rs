//! Numbers in katakana, with the sound changes that counters bring.

use super::{LARGEST, groups, phrase};
use crate::cursor::Cursor;

const DIGITS: [&str; 10] = ["ゼロ", "イチ", "ニ", "サン", "ヨン", "ゴ", "ロク", "ナナ", "ハチ", "キュー"];
const PLACES: [&str; 4] = ["", "ジュー", "ヒャク", "セン"];
const THINGS: [&str; 9] = ["ヒトツ", "フタツ", "ミッツ", "ヨッツ", "イツツ", "ムッツ", "ナナツ", "ヤッツ", "ココノツ"];
const DAYS: [&str; 9] = ["フツカ", "ミッカ", "ヨッカ", "イツカ", "ムイカ", "ナノカ", "ヨーカ", "ココノカ", "トーカ"];

/// A counter as written; then as said normally, after a doubled consonant, and after ン. Longer ones come first.
#[rustfmt::skip]
const COUNTERS: &[(&str, [&str; 3])] = &[
    ("時間", ["ジカン"; 3]), ("週間", ["シューカン"; 3]), ("ヶ月", ["カゲツ"; 3]), ("か月", ["カゲツ"; 3]),
    ("カ月", ["カゲツ"; 3]), ("ヵ月", ["カゲツ"; 3]), ("年", ["ネン"; 3]), ("月", ["ガツ"; 3]), ("日", ["ニチ"; 3]),
    ("時", ["ジ"; 3]), ("分の", ["ブン ノ"; 3]), ("分", ["フン", "プン", "プン"]), ("秒", ["ビョー"; 3]), ("円", ["エン"; 3]),
    ("人", ["ニン"; 3]), ("本", ["ホン", "ポン", "ボン"]), ("匹", ["ヒキ", "ピキ", "ビキ"]), ("杯", ["ハイ", "パイ", "バイ"]),
    ("泊", ["ハク", "パク", "パク"]), ("個", ["コ"; 3]), ("回", ["カイ"; 3]), ("階", ["カイ", "カイ", "ガイ"]), ("件", ["ケン"; 3]),
    ("歳", ["サイ"; 3]), ("才", ["サイ"; 3]), ("冊", ["サツ"; 3]), ("点", ["テン"; 3]), ("頭", ["トー"; 3]), ("通", ["ツー"; 3]),
    ("枚", ["マイ"; 3]), ("台", ["ダイ"; 3]), ("度", ["ド"; 3]), ("つ", ["ツ"; 3]),
];

pub fn cardinal(value: u64) -> String {
    if value == 0 {
        return DIGITS[0].to_owned();
    }
    phrase(groups(value, 10_000).map(|(group, power)| {
        let places = groups(group, 10).map(|(digit, place)| match (digit, place) {
            (3, 2) => "サンビャク".to_owned(),
            (6, 2) => "ロッピャク".to_owned(),
            (8, 2) => "ハッピャク".to_owned(),
            (1, 3) if power > 0 => "イッセン".to_owned(),
            (3, 3) => "サンゼン".to_owned(),
            (8, 3) => "ハッセン".to_owned(),
            (1, 1..) => PLACES[place].to_owned(),
            _ => [DIGITS[digit as usize], PLACES[place]].concat(),
        });
        merged(&phrase(places), [["", "マン", "オク", "チョー"][power]; 3])
    }))
}

/// `value` together with the counter at the cursor, if there is one.
pub fn counted(value: u64, cursor: &mut Cursor) -> String {
    let spoken = with_counter(value, cursor);
    let is_duration = cursor.follows(|c| "年月日分秒".contains(c)) && cursor.eat("間").is_some();
    if is_duration { spoken + "カン" } else { spoken }
}

fn with_counter(value: u64, cursor: &mut Cursor) -> String {
    let number = cardinal(value);
    let is_a_date = cursor.before().trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('月');
    let Some(&(counter, sounds)) = COUNTERS.iter().find(|(counter, _)| cursor.eat(counter).is_some()) else {
        return number;
    };
    let last_digit_as = |sound: &str| {
        number.strip_suffix(DIGITS[value as usize % 10]).unwrap_or(&number).to_owned() + sound + sounds[0]
    };
    match (counter, value, value % 10) {
        ("つ", 1..=9, _) => THINGS[value as usize - 1].to_owned(),
        ("人", 1, _) => "ヒトリ".to_owned(),
        ("人", 2, _) => "フタリ".to_owned(),
        ("日", 1, _) if is_a_date => "ツイタチ".to_owned(),
        ("日", 2..=10, _) => DAYS[value as usize - 2].to_owned(),
        ("日", 20, _) => "ハツカ".to_owned(),
        ("日", 14 | 24, _) => cardinal(value - 4) + " " + DAYS[2],
        ("歳" | "才", 20, _) => "ハタチ".to_owned(),
        ("月", _, 4) => last_digit_as("シ"),
        ("年" | "円" | "人" | "時" | "時間", _, 4) => last_digit_as("ヨ"),
        ("月" | "時" | "日", _, 7) => last_digit_as("シチ"),
        ("月" | "時" | "時間" | "日", _, 9) => last_digit_as("ク"),
        _ => merged(&number, sounds),
    }
}

/// Joins a number to a counter. イチ, ハチ and ジュー double a voiceless consonant; ロク and ヒャク only k and h.
pub fn merged(number: &str, [plain, doubled, nasal]: [&str; 3]) -> String {
    let starts_with_k_or_h = plain.starts_with(['カ', 'キ', 'ケ', 'コ', 'ハ', 'ヒ', 'フ', 'ホ']);
    let starts_voiceless = starts_with_k_or_h || plain.starts_with(['サ', 'シ', 'セ', 'チ', 'ツ', 'テ', 'ト']);
    let doubles = (starts_voiceless && ["イチ", "ハチ", "ジュー"].iter().any(|end| number.ends_with(end)))
        || (starts_with_k_or_h && ["ロク", "ャク"].iter().any(|end| number.ends_with(end)));
    if doubles {
        [&number[..number.len() - 'チ'.len_utf8()], "ッ", doubled].concat()
    } else if number.ends_with('ン') && (!number.ends_with("ヨン") || nasal == doubled) {
        [number, nasal].concat()
    } else {
        [number, plain].concat()
    }
}

/// The value of numerals such as 三百五十 or 二〇二四.
pub fn kanji_value(numerals: &str) -> Option<u64> {
    let (mut total, mut group, mut digits) = (0u64, 0u64, 0u64);
    for c in numerals.chars() {
        let position = |set: &str| set.chars().position(|member| member == c).map(|index| index as u32);
        if let Some(digit) = position("〇一二三四五六七八九") {
            digits = digits.checked_mul(10)?.checked_add(digit.into())?;
        } else if let Some(place) = position("十百千") {
            group = group.checked_add(std::mem::take(&mut digits).max(1).checked_mul(10u64.pow(place + 1))?)?;
        } else {
            let count =
                std::mem::take(&mut group).checked_add(std::mem::take(&mut digits)).filter(|&count| count > 0)?;
            total = total.checked_add(count.checked_mul(10_000u64.pow(position("万億兆")? + 1))?)?;
        }
    }
    total.checked_add(group)?.checked_add(digits).filter(|&value| value <= LARGEST)
}
