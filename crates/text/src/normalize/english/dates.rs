//! Dates, decades and times of day.

use crate::chars::listed;
use crate::cursor::{Cursor, require};
use crate::normalize::figures::{self, Date, Time};
use crate::numerals::english::{cardinal, ordinal, pair, year};
use crate::numerals::phrase;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
];

/// The month that `word` names or abbreviates.
pub fn month_named(word: &str) -> Option<&'static str> {
    require(word.len() >= 3)?;
    // In lower case, "may" and "march" are verbs.
    let is_name = |month: &str| word.eq_ignore_ascii_case(month) && word != "may" && word != "march";
    MONTHS
        .into_iter()
        .find(|month| is_name(month) || word == &month[..3] || (word == "Sept" && month.starts_with(word)))
}

fn month(cursor: &mut Cursor) -> Option<&'static str> {
    let word = cursor.word();
    let month = month_named(word)?;
    if word.len() < month.len() {
        cursor.eat(".");
    }
    Some(month)
}

/// A day or a range of days.
fn days(cursor: &mut Cursor) -> Option<String> {
    let day = |c: &mut Cursor| {
        let day = c.value(1..=2, 1..=31)?;
        c.attempt(|c| require(listed("st nd rd th", c.word())));
        require(!c.look(|c| c.one_of(":.,%").is_some() && (c.follows(|c| c == '%') || c.digits(1..=3).is_some())))?;
        c.word_end().map(|()| ordinal(day))
    };
    let first = day(cursor)?;
    let last = cursor.attempt(|c| figures::range_mark(c).and_then(|()| day(c)));
    Some(last.map_or(first.clone(), |last| format!("{first} to {last}")))
}

fn trailing_year(cursor: &mut Cursor) -> String {
    let spoken = cursor.attempt(|c| {
        let gap = c.eat_any(&[", ", " ", ","])?;
        Some([if gap == " " { " " } else { ", " }, &year(c.value(4..=4, 1000..=2999)?)].concat())
    });
    spoken.unwrap_or_default()
}

/// "January 5, 1998" and "Jan. 1998".
pub fn month_first(cursor: &mut Cursor) -> Option<String> {
    require(cursor.look(|c| !c.word().is_empty() && c.eat_any(&[". ", " "]).is_some() && c.sees_digit()))?;
    let month = month(cursor)?;
    let days = cursor.attempt(|c| c.eat(" ").and_then(|_| days(c)));
    let year = trailing_year(cursor);
    require(days.is_some() || !year.is_empty())?;
    Some(phrase([month, &days.unwrap_or_default()]) + &year)
}

/// "5 January 1998" and "the 5th of January".
pub fn day_first(cursor: &mut Cursor) -> Option<String> {
    let start = *cursor;
    require(cursor.nears(18, |byte| byte.is_ascii_alphabetic()))?;
    let days = days(cursor)?;
    cursor.eat_any(&[" of ", " "])?;
    let month = month(cursor)?;
    let article = if listed("the", start.previous_word()) { "" } else { "the" };
    Some(phrase([article, &days, "of", month]) + &trailing_year(cursor))
}

pub fn numeric(cursor: &mut Cursor) -> Option<String> {
    let Date { year: value, month, day } =
        figures::year_first_date(cursor).or_else(|| figures::year_last_date(cursor, true))?;
    let year = if value < 100 { pair(value) } else { year(value) };
    let has_time = cursor.attempt(|c| c.eat("T").filter(|_| c.sees_digit())).is_some();
    Some(format!("{} {}, {year}{}", MONTHS[month as usize - 1], ordinal(day), if has_time { " at" } else { "" }))
}

/// "the 1990s" and "the '80s".
pub fn decade(cursor: &mut Cursor) -> Option<String> {
    let start = *cursor;
    let is_elided = cursor.one_of("'’").is_some();
    let value = cursor.value(2..=4, 10..=2090).filter(|value| value.is_multiple_of(10))?;
    cursor.one_of("'’");
    cursor.eat_whole("s")?;
    // Otherwise "30s" is half a minute.
    let is_age = || {
        start.follows(|c| c == '-')
            || listed("the early mid late my your his her our their and or", start.previous_word())
    };
    require(value >= 1000 || (value < 100 && (is_elided || is_age())))?;
    let spoken = if value < 100 { cardinal(value) } else { year(value) };
    Some(spoken.strip_suffix('y').map_or_else(|| format!("{spoken}s"), |stem| format!("{stem}ies")))
}

/// "2:30 PM", "14:05", "5pm" and "9–5:30".
pub fn time(cursor: &mut Cursor) -> Option<String> {
    require(cursor.nears(16, |byte| matches!(byte, b':' | b'm' | b'M')))?;
    let (first, is_certain) = clock(cursor)?;
    let last = cursor
        .attempt(|c| figures::range_mark(c).and_then(|()| clock(c)).filter(|&(_, certain)| certain || is_certain));
    match last {
        Some((last, _)) => Some(format!("{first} to {last}")),
        None => is_certain.then_some(first),
    }
}

/// A time, and whether it can be nothing else: a bare hour can.
fn clock(cursor: &mut Cursor) -> Option<(String, bool)> {
    let written_out = figures::time(cursor);
    let is_written_out = written_out.is_some();
    let Time { hour, minute, second } = written_out.or_else(|| {
        let hour = cursor.value(1..=2, 1..=12)?;
        let minute = cursor
            .attempt(|c| c.eat(".").and_then(|_| c.value(2..=2, 0..=59)).filter(|_| c.look(half_of_day).is_some()));
        Some(Time { hour, minute: minute.unwrap_or(0), second: None })
    })?;
    let half = cursor.attempt(half_of_day);
    let is_certain = is_written_out || half.is_some();
    require(is_certain || cursor.look(|c| figures::range_mark(c).is_some() || c.peek().is_none_or(|c| c == ' ')))?;
    let minutes = match minute {
        0 if half.is_some() || !is_written_out || cursor.next_word() == "o" => String::new(),
        0 if (1..=12).contains(&hour) => "o'clock".to_owned(),
        0 => "hundred".to_owned(),
        _ => pair(minute),
    };
    let seconds = second.map(|second| format!("and {} second{}", cardinal(second), if second == 1 { "" } else { "s" }));
    Some((phrase([&cardinal(hour), &minutes, &seconds.unwrap_or_default(), half.unwrap_or_default()]), is_certain))
}

fn half_of_day(cursor: &mut Cursor) -> Option<&'static str> {
    cursor.space();
    let letter = cursor.one_of("aApP")?;
    let is_dotted = cursor.eat(".").is_some();
    cursor.one_of("mM")?;
    cursor.word_end()?;
    if is_dotted {
        cursor.eat(".");
    }
    Some(if letter.eq_ignore_ascii_case(&'a') { "AM" } else { "PM" })
}
