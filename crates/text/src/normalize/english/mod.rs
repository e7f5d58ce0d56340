//! English, as it is read in the United States.

mod abbreviations;
mod amounts;
mod dates;

pub use self::abbreviations::is_abbreviation;
use super::figures;
use crate::Language;
use crate::chars::{is_letter, listed};
use crate::cursor::{Cursor, require};
use crate::numerals::english::{cardinal, ordinal, pair, year};
use crate::numerals::{digit_by_digit, phrase};

const ENGLISH: Language = Language::English;
const BEFORE_A_CODE: &str = "call dial phone tel fax zip pin code ext extension";
const BEFORE_A_LABEL: &str = "room flight route highway apartment suite gate";

type Rule = fn(&mut Cursor) -> Option<String>;

const WORD_RULES: &[Rule] = &[dates::month_first, amounts::money, abbreviations::expand, abbreviations::roman_numeral];
const NUMBER_RULES: &[Rule] = &[
    dates::numeric,
    dates::time,
    telephone,
    dotted,
    dates::day_first,
    dates::decade,
    amounts::money,
    ordinal_number,
    amounts::fraction,
    amounts::height,
    label,
    ratio,
    amounts::quantity,
];

pub fn read(cursor: &mut Cursor) -> Option<String> {
    let rules = if cursor.sees(is_letter) {
        WORD_RULES
    } else if figures::may_start(cursor) {
        NUMBER_RULES
    } else {
        return None;
    };
    rules.iter().find_map(|rule| cursor.attempt(rule))
}

fn telephone(cursor: &mut Cursor) -> Option<String> {
    let groups = figures::telephone(cursor)?.into_iter().map(|group| match group {
        "800" => "eight hundred".to_owned(),
        _ => phrase([if group.starts_with('+') { "plus" } else { "" }, &digit_by_digit(group, ENGLISH)]),
    });
    Some(groups.collect::<Vec<_>>().join(", "))
}

fn dotted(cursor: &mut Cursor) -> Option<String> {
    let parts = figures::dotted(cursor)?;
    let is_network_address = parts.len() == 4;
    let say = if is_network_address { digit_by_digit } else { figures::plain };
    Some(parts.iter().map(|part| say(part, ENGLISH)).collect::<Vec<_>>().join(if is_network_address {
        " dot "
    } else {
        " point "
    }))
}

fn ordinal_number(cursor: &mut Cursor) -> Option<String> {
    let one = |c: &mut Cursor| {
        let value = figures::Number::take(c, ENGLISH)?.count()?;
        listed("st nd rd th", c.word()).then(|| ordinal(value))
    };
    let first = one(cursor)?;
    let last = cursor.attempt(|c| figures::range_mark(c).and_then(|()| one(c)));
    Some(last.map_or(first.clone(), |last| format!("{first} to {last}")))
}

/// Digits that name something and do not count it: "#1", "call 911", "room 101".
fn label(cursor: &mut Cursor) -> Option<String> {
    if cursor.eat("#").is_some() {
        return cursor.sees_digit().then(|| "number".to_owned());
    }
    if cursor.eat_whole("401k").or_else(|| cursor.eat("401(k)")).is_some() {
        return Some("four oh one K".to_owned());
    }
    let start = *cursor;
    let digits = cursor.digits(3..=15).filter(|digits| !digits.ends_with("00"))?;
    require(!cursor.look(|c| c.one_of(".,-–%").is_some() && c.sees_digit()))?;
    let mut lead = Cursor::new(start.before().trim_end_matches([' ', ':', '.']));
    lead.advance(lead.rest().strip_suffix(" is").map_or(lead.rest().len(), str::len));
    let word = lead.previous_word();
    if listed(BEFORE_A_CODE, word) && !cursor.next_word().ends_with('s') {
        return Some(digit_by_digit(digits, ENGLISH));
    }
    let is_model_name = start.follows(is_letter) || cursor.look(|c| c.eat_whole("p")).is_some();
    require((is_model_name || listed(BEFORE_A_LABEL, word)) && !digits.starts_with('0'))?;
    match digits.parse().ok()? {
        value @ 100..1000 => Some(phrase([cardinal(value / 100), pair(value % 100)])),
        value @ 1000..10_000 => Some(year(value)),
        _ => Some(digit_by_digit(digits, ENGLISH)),
    }
}

/// "16:9", "24/7" and "1920x1080".
fn ratio(cursor: &mut Cursor) -> Option<String> {
    let first = cursor.digits(1..=4)?;
    let word = match cursor.eat_any(&[":", "/", "x", " x "])? {
        ":" => "to",
        "/" => "",
        _ => "by",
    };
    require(cursor.sees_digit())?;
    let is_equation = cursor.look(|c| c.digits(1..=9).is_some() && c.rest().trim_start().starts_with('='));
    let is_score = word.is_empty()
        && cursor
            .look(|c| c.value(1..=3, 5..=100))
            .is_some_and(|scale| scale % 5 == 0 && first.parse().is_ok_and(|score: u64| score <= scale) && scale != 50);
    let word = match word {
        "by" if is_equation => "times",
        "" if is_equation => "divided by",
        "" if is_score => "out of",
        _ => word,
    };
    let is_year = first.len() == 4 && !first.starts_with('0');
    Some(phrase([&if is_year { year(first.parse().ok()?) } else { figures::plain(first, ENGLISH) }, word]))
}
