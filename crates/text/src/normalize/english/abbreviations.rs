//! Abbreviations and Roman numerals.

use super::dates::month_named;
use crate::chars::listed;
use crate::cursor::{Cursor, require};
use crate::numerals::english::{cardinal, ordinal};

const NUMBERED_THINGS: &str = "chapter part volume vol book act scene section appendix phase stage type class level grade \
                               episode war bowl title article";
const RULERS: &str = "Henry Edward George Charles James William Richard Elizabeth Mary Louis Philip Napoleon Peter Paul \
                      John Pius Leo Benedict Gregory Alexander Nicholas Frederick Catherine Ramses";

/// What must stand around some letters for them to be an abbreviation.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    Period,
    Name,
    Number,
    PeriodAndNumber,
}

fn meaning(word: &str) -> Option<(&'static str, Needs)> {
    use Needs::{Name, Nothing, Number, Period, PeriodAndNumber};
    Some(match word {
        "Mr" | "MR" => ("Mister", Name),
        "Mrs" | "MRS" => ("Missus", Nothing),
        "Ms" => ("Miz", Name),
        "Dr" => ("Doctor", Nothing),
        "St" => ("Saint", Nothing),
        "Prof" => ("Professor", Nothing),
        "Rev" => ("Reverend", Name),
        "Hon" => ("Honorable", Name),
        "Gov" => ("Governor", Name),
        "Sen" => ("Senator", Name),
        "Rep" => ("Representative", Name),
        "Pres" => ("President", Name),
        "Gen" => ("General", Name),
        "Col" => ("Colonel", Name),
        "Maj" => ("Major", Name),
        "Capt" => ("Captain", Nothing),
        "Lt" => ("Lieutenant", Nothing),
        "Sgt" => ("Sergeant", Nothing),
        "Mt" => ("Mount", Name),
        "Ft" => ("Fort", Name),
        "Jr" => ("Junior", Nothing),
        "Sr" => ("Senior", Nothing),
        "Ave" => ("Avenue", Period),
        "Blvd" => ("Boulevard", Nothing),
        "Rd" => ("Road", Nothing),
        "Hwy" => ("Highway", Nothing),
        "Inc" => ("Incorporated", Nothing),
        "Ltd" => ("Limited", Nothing),
        "Corp" => ("Corporation", Period),
        "Co" => ("Company", Period),
        "Bros" => ("Brothers", Period),
        "Dept" | "dept" => ("department", Nothing),
        "Univ" => ("University", Period),
        "govt" | "Govt" => ("government", Nothing),
        "approx" | "Approx" => ("approximately", Nothing),
        "misc" | "Misc" => ("miscellaneous", Period),
        "incl" => ("including", Period),
        "cf" | "Cf" => ("compare", Period),
        "etc" => ("et cetera", Nothing),
        "vs" | "Vs" => ("versus", Nothing),
        "Mon" => ("Monday", Period),
        "Tue" | "Tues" => ("Tuesday", Period),
        "Wed" => ("Wednesday", Period),
        "Thu" | "Thur" | "Thurs" => ("Thursday", Period),
        "Fri" => ("Friday", Period),
        "No" | "no" => ("number", PeriodAndNumber),
        "Nos" | "nos" => ("numbers", PeriodAndNumber),
        "p" => ("page", PeriodAndNumber),
        "pp" => ("pages", Number),
        "Fig" | "fig" => ("figure", PeriodAndNumber),
        "Vol" | "vol" => ("volume", Number),
        "Ch" | "ch" | "Chap" => ("chapter", PeriodAndNumber),
        "Sec" => ("section", PeriodAndNumber),
        "Eq" | "eq" => ("equation", PeriodAndNumber),
        "Apt" | "apt" => ("apartment", PeriodAndNumber),
        "Ext" | "ext" => ("extension", Number),
        "Tel" | "tel" => ("telephone", PeriodAndNumber),
        "Est" | "est" => ("established", PeriodAndNumber),
        "ca" | "c" => ("circa", PeriodAndNumber),
        _ => return None,
    })
}

#[rustfmt::skip]
const PHRASES: &[(&str, &str)] = &[
    ("e.g.", "for example"), ("E.g.", "For example"), ("i.e.", "that is"), ("I.e.", "That is"), ("a.k.a.", "also known as"),
    ("et al.", "and others"), ("Ph.D.", "PhD"), ("w/o", "without"), ("w/", "with"), ("and/or", "and or"),
    ("N/A", "not applicable"), ("n/a", "not applicable"), ("WWII", "World War Two"), ("WWI", "World War One"),
];

/// Whether the period between `word` and `next` may belong to the word and not to the sentence.
pub fn is_abbreviation(word: &str, next: Cursor) -> bool {
    match meaning(word) {
        Some((_, Needs::Number | Needs::PeriodAndNumber)) => next.sees(|c| c.is_ascii_digit() || c == '+'),
        Some(_) => true,
        None => word == "al" || (month_named(word).is_some_and(|month| month.len() > word.len()) && next.sees_digit()),
    }
}

pub fn expand(cursor: &mut Cursor) -> Option<String> {
    if let Some((_, spoken)) = PHRASES.iter().find(|(typed, _)| cursor.eat_whole(typed).is_some()) {
        return Some((*spoken).to_owned());
    }
    let start = *cursor;
    let word = cursor.word();
    if word == "v" && cursor.look(|c| c.digits(1..=2).is_some() && c.eat(".").is_some() && c.sees_digit()) {
        return Some("version".to_owned());
    }
    let (spoken, needs) = meaning(word).filter(|_| !start.follows(|c| c == '.' || c.is_ascii_digit()))?;
    let has_period = cursor.eat(".").is_some();
    let before_name = cursor.next_word().starts_with(char::is_uppercase);
    let before_number = cursor.rest().trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '+');
    require(match needs {
        Needs::Nothing => true,
        Needs::Period => has_period,
        Needs::Name => (before_name && (has_period || word.starts_with('M'))) || word == "Mr",
        Needs::Number => before_number,
        Needs::PeriodAndNumber => has_period && before_number,
    })?;
    let previous = start.previous_word();
    let after_name = previous.starts_with(char::is_uppercase) || listed("st nd rd th", previous);
    Some(
        match word {
            "St" if !before_name => "Street",
            "Dr" if after_name && !before_name => "Drive",
            _ => spoken,
        }
        .to_owned(),
    )
}

/// "Chapter IV" and "Henry VIII". Elsewhere such letters are more often a word or an acronym.
pub fn roman_numeral(cursor: &mut Cursor) -> Option<String> {
    let start = *cursor;
    let letters = cursor.take_while(|c| "IVXL".contains(c));
    require((1..=8).contains(&letters.len()) && letters != "L" && letters != "XL")?;
    cursor.word_end()?;
    let digit = |letter| [1, 5, 10, 50]["IVXL".find(letter).unwrap_or(0)];
    let (value, _) = letters.chars().rev().map(digit).fold((0i64, 0), |(sum, largest), digit| {
        if digit < largest { (sum - digit, largest) } else { (sum + digit, digit) }
    });
    let value = u64::try_from(value).ok()?;
    let previous = start.previous_word();
    // "I" is a numeral only where no verb can follow, or in a war's name.
    let is_pronoun = letters == "I"
        && previous != "War"
        && (!previous.starts_with(char::is_uppercase)
            || !cursor.next_word().is_empty()
            || cursor.sees(|c| "'’".contains(c)));
    require(!is_pronoun)?;
    if listed(NUMBERED_THINGS, previous) {
        return Some(cardinal(value));
    }
    let is_initial = letters.len() == 1 && cursor.rest().starts_with(". ");
    (listed(RULERS, previous) && !is_initial).then(|| format!("the {}", ordinal(value)))
}
