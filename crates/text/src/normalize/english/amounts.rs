//! Money, measures, fractions and plain numbers.

use super::ENGLISH;
use crate::chars::{is_letter, listed};
use crate::cursor::{Cursor, require};
use crate::normalize::figures::{self, Number};
use crate::normalize::units::{self, Currency, Measure};
use crate::numerals::english::{cardinal, ordinal, pair, year};
use crate::numerals::phrase;

const BEFORE_A_YEAR: &str = "in since until from by of the year before after during between and to circa";
/// After these, "a $5" is not the start of "a $5 bill".
const NOT_NOUNS: &str = "a an and or to of in on at for per each is was";

/// "$2,480.75", "€5 million", "$5–10" and "20 USD".
pub fn money(cursor: &mut Cursor) -> Option<String> {
    let start = *cursor;
    require(cursor.nears(48, |byte| byte == b'$' || byte.is_ascii_uppercase() || !byte.is_ascii()))?;
    let is_negative = figures::minus(cursor);
    let prefix = units::currency_symbol(cursor);
    if prefix.is_some() {
        cursor.space();
    }
    let first = Number::take(cursor, ENGLISH)?;
    let first_scale = scale(cursor, true);
    let last = cursor.attempt(|c| {
        figures::range_mark(c)?;
        units::currency_symbol(c);
        Some((Number::take(c, ENGLISH)?, scale(c, true)))
    });
    let suffix = cursor.attempt(|c| {
        c.space();
        units::currency_symbol(c).filter(|_| !c.sees_digit())
    });
    let currency = suffix.or(prefix)?;
    let is_adjective = describes_noun(start, *cursor);
    let amount = match last {
        Some((last, last_scale)) => {
            phrase([&first.spoken(ENGLISH), first_scale, "to", &sum(&last, last_scale, currency, is_adjective)])
        }
        None => sum(&first, first_scale, currency, is_adjective),
    };
    Some(phrase([if is_negative { "minus" } else { "" }, &amount, &per(cursor)]))
}

fn sum(number: &Number, scale: &str, currency: &Currency, is_adjective: bool) -> String {
    let name = |is_one: bool| if is_one || is_adjective { currency.name.one } else { currency.name.many };
    let hundredths = number.fraction.filter(|digits| digits.len() <= 2 && scale.is_empty() && !number.is_negative);
    let whole = if number.whole.is_empty() { Some(0) } else { number.whole_value() };
    let (Some(digits), Some((one, many)), Some(whole)) = (hundredths, currency.hundredth, whole) else {
        return phrase([&number.spoken(ENGLISH), scale, name(number.is_one() && scale.is_empty())]);
    };
    let hundredths = format!("{digits:0<2}").parse().unwrap_or(0);
    let large = phrase([&cardinal(whole), name(whole == 1)]);
    let small = phrase([cardinal(hundredths).as_str(), if hundredths == 1 || is_adjective { one } else { many }]);
    match (whole, hundredths) {
        (_, 0) => large,
        (0, _) => small,
        _ => format!("{large} and {small}"),
    }
}

/// Takes "million" or its abbreviation. A lone letter is surely one only in a sum of money.
fn scale(cursor: &mut Cursor, is_money: bool) -> &'static str {
    let found = cursor.attempt(|c| {
        let is_spaced = c.space();
        let is_letter_allowed = is_money && !is_spaced;
        match c.word() {
            "thousand" => Some("thousand"),
            "million" | "Million" | "mn" => Some("million"),
            "billion" | "Billion" | "bn" => Some("billion"),
            "trillion" | "Trillion" | "tn" => Some("trillion"),
            "k" if !is_spaced => Some("thousand"),
            "M" if !is_spaced => Some("million"),
            "K" if is_letter_allowed => Some("thousand"),
            "m" | "MM" if is_letter_allowed => Some("million"),
            "b" | "B" if is_letter_allowed => Some("billion"),
            "T" if is_letter_allowed => Some("trillion"),
            _ => None,
        }
    });
    found.unwrap_or_default()
}

/// Takes "/month" or "/kg".
fn per(cursor: &mut Cursor) -> String {
    let spoken = cursor.attempt(|c| {
        c.eat("/").filter(|_| c.sees(is_letter))?;
        Some(phrase(["per", units::unit(c).map_or("", |unit| unit.one)]))
    });
    spoken.unwrap_or_default()
}

/// Whether the amount between the cursors is used as in "a 10 km race", where its unit is singular.
fn describes_noun(start: Cursor, end: Cursor) -> bool {
    listed("a an", start.previous_word()) && !end.next_word().is_empty() && !listed(NOT_NOUNS, end.next_word())
}

fn measure_name(measure: &Measure, is_one: bool) -> String {
    let shape = |power: u8| ["", "square", "cubic"][usize::from(power) - 1];
    let per = measure.per.map(|(unit, power)| match (unit.one, power) {
        ("second", 2) => "per second squared".to_owned(),
        _ => phrase(["per", shape(power), unit.one]),
    });
    phrase([shape(measure.power), if is_one { measure.unit.one } else { measure.unit.many }, &per.unwrap_or_default()])
}

/// "3/4", "1 1/2" and "2½ kg".
pub fn fraction(cursor: &mut Cursor) -> Option<String> {
    let whole = cursor.attempt(|c| {
        let whole = c.value(1..=3, 1..=999)?;
        c.one_of(" -");
        c.look(figures::fraction).map(|_| whole)
    });
    let (numerator, denominator) = figures::fraction(cursor)?;
    // Other pairs are names or scores, such as 9/11 and 8/10.
    require(matches!(denominator, 2..=9 | 16 | 32 | 64) || numerator == 1)?;
    require(!cursor.rest().trim_start().starts_with('='))?;
    cursor.attempt(|c| require(listed("rd rds th ths", c.word())));
    let part = match denominator {
        2 => "half".to_owned(),
        4 => "quarter".to_owned(),
        _ => ordinal(denominator).trim_start_matches("one ").to_owned(),
    } + if numerator == 1 { "" } else { "s" };
    let unit = units::measure(cursor).map(|measure| measure_name(&measure, whole.is_none())).unwrap_or_default();
    Some(match whole {
        Some(whole) if numerator == 1 && denominator != 8 => phrase([&cardinal(whole), "and a", &part, &unit]),
        Some(whole) => phrase([&cardinal(whole), "and", &cardinal(numerator), &part, &unit]),
        None => phrase([cardinal(numerator), part, unit]),
    })
}

/// `5'10"`.
pub fn height(cursor: &mut Cursor) -> Option<String> {
    let feet = cursor.value(1..=1, 1..=9)?;
    cursor.one_of("'’′")?;
    cursor.space();
    let inches = cursor.value(1..=2, 0..=11)?;
    cursor.eat_any(&["\"", "”", "″", "''"]);
    Some(format!("{} foot {}", cardinal(feet), cardinal(inches)))
}

/// Any other number or range, with its unit.
pub fn quantity(cursor: &mut Cursor) -> Option<String> {
    let start = *cursor;
    let first = Number::take(cursor, ENGLISH)?;
    if start.follows(is_letter) {
        return Some(first.spoken(ENGLISH));
    }
    let exponent = cursor.attempt(|c| {
        c.one_of("eE")
            .and_then(|_| c.eat_any(&["-", "+"]).or(Some("")))
            .zip(c.value(1..=2, 0..=99))
            .filter(|_| c.word_end().is_some())
    });
    if let Some((sign, exponent)) = exponent {
        return Some(phrase([
            first.spoken(ENGLISH).as_str(),
            "times ten to the power of",
            if sign == "-" { "minus" } else { "" },
            &cardinal(exponent),
        ]));
    }
    let last = figures::range_end(cursor, &first, ENGLISH);
    let scale = scale(cursor, false);
    let is_hyphenated = cursor
        .attempt(|c| c.eat("-").filter(|_| c.look(|c| c.word().len() > 1) && c.look(units::measure).is_some()))
        .is_some();
    let measure = units::measure(cursor);
    let is_multiple = measure.is_none() && cursor.eat_whole("x").is_some();

    let is_bare = measure.is_none() && scale.is_empty() && !is_multiple;
    let next_word = cursor.next_word();
    let counts_things = (next_word.ends_with('s') && !listed("is was has as", next_word))
        || listed("people men women children feet", next_word);
    let year_of = |number: &Number| {
        number.year().filter(|&value| {
            is_bare && (listed(BEFORE_A_YEAR, start.previous_word()) || (!counts_things && value >= 1100))
        })
    };
    let mut spoken = year_of(&first).map_or_else(|| first.spoken(ENGLISH), year);
    if let Some(last) = &last {
        let short_year =
            year_of(&first).and(last.whole.parse().ok()).filter(|_| last.whole.len() == 2 && last.fraction.is_none());
        let end = year_of(&first).and(last.year()).map(year).or(short_year.map(pair));
        spoken = phrase([&spoken, "to", &end.unwrap_or_else(|| last.spoken(ENGLISH))]);
    }
    let Some(measure) = measure else {
        return Some(phrase([spoken.as_str(), scale, if is_multiple { "times" } else { "" }]));
    };
    let is_one =
        (first.is_one() && last.is_none() && scale.is_empty()) || is_hyphenated || describes_noun(start, *cursor);
    let continues = cursor
        .attempt(|c| figures::range_mark(c).filter(|()| !c.follows(|c| c == ' ' || c == '—') && figures::may_start(c)))
        .is_some();
    Some(phrase([
        spoken.as_str(),
        scale,
        &measure_name(&measure, is_one),
        &per(cursor),
        if continues { "to" } else { "" },
    ]))
}
