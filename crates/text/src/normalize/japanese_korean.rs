//! Numbers in Japanese and Korean, where the counter after a number decides how it sounds.

use super::figures::{self, Date, Number, Time};
use crate::Language;
use crate::cursor::{Cursor, require};
use crate::numerals::{cardinal, digit_by_digit, japanese, korean, phrase};

#[rustfmt::skip]
const UNITS: &[(&str, &str, &str)] = &[
    ("%", "パーセント", "퍼센트"), ("°C", "ド", "도"), ("°", "ド", "도"), ("km", "キロメートル", "킬로미터"),
    ("cm", "センチメートル", "센티미터"), ("mm", "ミリメートル", "밀리미터"), ("m", "メートル", "미터"),
    ("kg", "キログラム", "킬로그램"), ("g", "グラム", "그램"), ("ml", "ミリリットル", "밀리리터"), ("L", "リットル", "리터"),
];
#[rustfmt::skip]
const CURRENCIES: &[(&str, &str, &str)] =
    &[("¥", "エン", "엔"), ("₩", "ウォン", "원"), ("$", "ドル", "달러"), ("€", "ユーロ", "유로"), ("£", "ポンド", "파운드")];
/// Korean counters that take native numbers, and longer words that only look like them.
const NATIVE_COUNTERS: [&str; 17] = [
    "개", "명", "시", "살", "마리", "권", "잔", "병", "장", "번째", "사람", "가지", "그릇", "켤레", "송이", "달",
    "군데",
];
const NOT_NATIVE: [&str; 5] = ["개월", "개국", "개년", "달러", "시즌"];

pub fn read(cursor: &mut Cursor, language: Language) -> Option<String> {
    require(figures::may_start(cursor))?;
    let is_japanese = language == Language::Japanese;
    let in_words = |value: u64, [ja, ko]: [&str; 2]| {
        let mut counter = Cursor::new(if is_japanese { ja } else { ko });
        let number = counted(value, &mut counter, language);
        number + counter.rest()
    };
    if let Some(Date { year, month, day }) = figures::year_first_date(cursor) {
        let day = if is_japanese && day == 1 { "ツイタチ".to_owned() } else { in_words(day, ["日", "일"]) };
        return Some(phrase([in_words(year, ["年", "년"]), in_words(month, ["月", "월"]), day]));
    }
    if let Some(Time { hour, minute, second }) = figures::time(cursor) {
        let minute = (minute > 0).then(|| in_words(minute, ["分", "분"]));
        let second = second.map(|second| in_words(second, ["秒", "초"]));
        return Some(phrase([Some(in_words(hour, ["時", "시"])), minute, second].into_iter().flatten()));
    }
    if let Some(groups) = figures::telephone(cursor) {
        let groups: Vec<_> = groups.iter().map(|group| digit_by_digit(group, language).replace('영', "공")).collect();
        return Some(groups.join(if is_japanese { "、" } else { ", " }));
    }
    if let Some((numerator, denominator)) = figures::fraction(cursor) {
        return Some(phrase([in_words(denominator, ["分の", "분의"]), cardinal(numerator, language)]));
    }

    let name = |table: &[(&str, &'static str, &'static str)], c: &mut Cursor| {
        let &(_, ja, ko) = table.iter().find(|(symbol, ..)| c.eat_whole(symbol).is_some())?;
        Some(if is_japanese { ja } else { ko })
    };
    let currency = name(CURRENCIES, cursor);
    let is_ordinal = cursor.follows(|c| c == '제');
    let first = Number::take(cursor, language)?;
    let last = figures::range_end(cursor, &first, language);
    let from = last.as_ref().map(|_| first.spoken(language) + if is_japanese { " カラ" } else { "에서" });
    let number = last.unwrap_or(first);
    let spoken = match number.count().filter(|_| !is_ordinal) {
        Some(value) => counted(value, cursor, language),
        None => number.spoken(language),
    };
    let unit = currency.or_else(|| cursor.attempt(|c| (c.space(), name(UNITS, c)).1));
    Some(phrase([&from.unwrap_or_default(), &spoken, unit.unwrap_or_default()]))
}

/// `value` as it sounds before what is at the cursor. In Japanese that includes the counter, which is taken.
fn counted(value: u64, cursor: &mut Cursor, language: Language) -> String {
    if language == Language::Japanese {
        let scale = [("万", 10_000), ("億", 100_000_000), ("千", 1000)]
            .into_iter()
            .find(|(kanji, _)| value < 10_000 && cursor.eat(kanji).is_some());
        return japanese::counted(value * scale.map_or(1, |(_, scale)| scale), cursor);
    }
    let next = cursor.rest().trim_start();
    let starts_with = |words: &[&str]| words.iter().any(|word| next.starts_with(word));
    let gap = if cursor.sees(|c| c == ' ') { "" } else { " " };
    match value {
        1 if next.starts_with("번째") => format!("첫{gap}"),
        6 if next.starts_with('월') => "유".to_owned(),
        10 if next.starts_with('월') => "시".to_owned(),
        13.. if next.starts_with('시') && !next.starts_with("시간") => korean::cardinal(value),
        1..100 if starts_with(&NATIVE_COUNTERS) && !starts_with(&NOT_NATIVE) => korean::native(value) + gap,
        _ => korean::cardinal(value),
    }
}
