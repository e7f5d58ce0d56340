//! Numbers in German, Spanish, French, Italian and Russian.

use super::figures::{self, Date, Number, Time};
use super::symbols;
use crate::Language::{self, French, German, Italian, Russian, Spanish};
use crate::chars::{is_letter, listed};
use crate::cursor::{Cursor, require};
use crate::numerals::{cardinal, digit_by_digit, german, phrase, romance, russian};

/// Symbols, then the names in German, Spanish, French, Italian and Russian: for one, for several, and for five or more.
#[rustfmt::skip]
const UNITS: &[(&[&str], [&str; 5])] = &[
    (&["€", "EUR"], ["Euro", "euro|euros", "euro|euros", "euro", "евро"]),
    (&["$", "USD"], ["Dollar", "dólar|dólares", "dollar|dollars", "dollaro|dollari", "доллар|доллара|долларов"]),
    (&["£"], ["Pfund", "libra|libras", "livre|livres", "sterlina|sterline", "фунт|фунта|фунтов"]),
    (&["₽", "руб.", "руб"], ["Rubel", "rublo|rublos", "rouble|roubles", "rublo|rubli", "рубль|рубля|рублей"]),
    (&["%"], ["Prozent", "por ciento", "pour cent", "per cento", "процент|процента|процентов"]),
    (&["°C"], ["Grad Celsius", "grado Celsius|grados Celsius", "degré Celsius|degrés Celsius", "grado Celsius|gradi Celsius",
        "градус Цельсия|градуса Цельсия|градусов Цельсия"]),
    (&["km/h", "км/ч"], ["Kilometer pro Stunde", "kilómetro por hora|kilómetros por hora", "kilomètre-heure|kilomètres-heure",
        "chilometro orario|chilometri orari", "километр в час|километра в час|километров в час"]),
    (&["km", "км"], ["Kilometer", "kilómetro|kilómetros", "kilomètre|kilomètres", "chilometro|chilometri", "километр|километра|километров"]),
    (&["cm", "см"], ["Zentimeter", "centímetro|centímetros", "centimètre|centimètres", "centimetro|centimetri", "сантиметр|сантиметра|сантиметров"]),
    (&["m", "м"], ["Meter", "metro|metros", "mètre|mètres", "metro|metri", "метр|метра|метров"]),
    (&["kg", "кг"], ["Kilogramm", "kilo|kilos", "kilo|kilos", "chilo|chili", "килограмм|килограмма|килограммов"]),
    (&["g"], ["Gramm", "gramo|gramos", "gramme|grammes", "grammo|grammi", "грамм|грамма|граммов"]),
];
/// How many rows of [`UNITS`] are currencies.
const CURRENCIES: usize = 4;
const MONTHS: [&str; 5] = [
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
];
/// Words after which a number stands alone and does not agree with a noun.
const NOT_NOUNS: &str = "y o de del a al en por para es con que e di da per è in und oder bis ist von et ou à и или из";
const GERMAN_OBLIQUE: &str = "am im vom zum zur beim dem den des";

fn column(language: Language) -> usize {
    language as usize - German as usize
}

pub fn read(cursor: &mut Cursor, language: Language) -> Option<String> {
    require(figures::may_start(cursor))?;
    [date, time, telephone, ordinal, quantity].iter().find_map(|rule| cursor.attempt(|c| rule(c, language)))
}

fn date(cursor: &mut Cursor, language: Language) -> Option<String> {
    let start = *cursor;
    let Date { year, month, day } =
        figures::year_first_date(cursor).or_else(|| figures::year_last_date(cursor, false))?;
    let month = MONTHS[column(language)].split(' ').nth(month as usize - 1)?;
    let (day_number, year_number) = (cardinal(day, language), cardinal(year, language));
    Some(match language {
        German => phrase([
            &german_ordinal(day, start),
            month,
            &if (1100..2000).contains(&year) { german::year(year) } else { year_number },
        ]),
        Spanish => format!("{day_number} de {month} de {year_number}"),
        Russian => {
            cursor.eat_any(&[" года", " г."]);
            phrase([
                &russian::ordinal(day, "ого")?,
                month,
                &russian::ordinal(year, "ого").unwrap_or(year_number),
                "года",
            ])
        }
        French if day == 1 => phrase(["premier", month, &year_number]),
        Italian if day == 1 => phrase(["primo", month, &year_number]),
        _ => phrase([&day_number, month, &year_number]),
    })
}

fn time(cursor: &mut Cursor, language: Language) -> Option<String> {
    let Time { hour, minute, second } = figures::time(cursor).or_else(|| {
        let hour = cursor.value(1..=2, 0..=24)?;
        let minute = match language {
            French => {
                (
                    cursor.space(),
                    cursor.eat("h").filter(|_| !cursor.sees(is_letter))?,
                    cursor.attempt(|c| (c.space(), c.value(2..=2, 0..=59)).1),
                )
                    .2
            }
            German => Some(
                cursor.eat(".").and_then(|_| cursor.value(2..=2, 0..=59)).filter(|_| cursor.next_word() == "Uhr")?,
            ),
            _ => return None,
        };
        Some(Time { hour, minute: minute.unwrap_or(0), second: None })
    })?;
    let hours = match (language, hour) {
        (German, _) => {
            cursor.eat(" Uhr");
            before_noun(hour, "", German) + " Uhr"
        }
        (French, _) => before_noun(hour, "heure", French) + if hour > 1 { " heures" } else { " heure" },
        (Spanish | Italian, 1) => "una".to_owned(),
        _ => cardinal(hour, language),
    };
    let minutes = match (language, minute) {
        (Russian, 0..10) => digit_by_digit(&format!("0{minute}"), language),
        (_, 0) => String::new(),
        (Spanish, _) => format!("y {}", cardinal(minute, language)),
        (Italian, _) => format!("e {}", cardinal(minute, language)),
        _ => cardinal(minute, language),
    };
    Some(phrase([hours, minutes, second.map(|second| cardinal(second, language)).unwrap_or_default()]))
}

fn telephone(cursor: &mut Cursor, language: Language) -> Option<String> {
    let groups = figures::telephone(cursor)?.into_iter().map(|group| {
        let plus = symbols::name('+', language).filter(|_| group.starts_with('+')).unwrap_or_default();
        let in_pairs = language == French && group.len() == 2 && plus.is_empty();
        phrase([plus, &if in_pairs { figures::plain(group, language) } else { digit_by_digit(group, language) }])
    });
    Some(groups.collect::<Vec<_>>().join(", "))
}

/// Whether the period at the cursor makes the number before it a German ordinal, as in "am 3. Mai".
pub fn is_german_ordinal(at_period: Cursor) -> bool {
    let before = at_period.before();
    let mut number = Cursor::new(before);
    number.advance(before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let next = at_period.look(|c| c.eat(".").map(|_| c.next_word())).unwrap_or_default();
    if !(1..=2).contains(&number.rest().len()) || next.is_empty() {
        return false;
    }
    let article = number.previous_word();
    // Four months are spelled as in English, where a sentence may well begin with one.
    let is_month =
        listed(MONTHS[0], next) && (!listed("April August September November", next) || listed("bis ab und", article));
    is_month || listed(GERMAN_OBLIQUE, article) || listed("der die das", article)
}

fn german_ordinal(value: u64, start: Cursor) -> String {
    let article = start.previous_word();
    let ending = match () {
        () if listed(GERMAN_OBLIQUE, article) => "en",
        () if listed("der die das", article) => "e",
        () => "er",
    };
    german::ordinal_stem(value) + ending
}

fn ordinal(cursor: &mut Cursor, language: Language) -> Option<String> {
    let start = *cursor;
    let value = cursor.value(1..=4, 1..=2999)?;
    match language {
        German => is_german_ordinal(*cursor).then(|| (cursor.eat("."), german_ordinal(value, start)).1),
        French => match (value, cursor.word()) {
            (1, "er") => Some("premier".to_owned()),
            (1, "re" | "ère") => Some("première".to_owned()),
            (2.., "e" | "ème" | "eme") => Some(romance::french_ordinal(value)),
            _ => None,
        },
        Russian => {
            let ending = match cursor.next_word() {
                "году" if value > 1000 => "ом",
                "года" if value > 1000 => "ого",
                "год" if value > 1000 => "ый",
                month if value <= 31 && listed(MONTHS[column(Russian)], month) => "ого",
                _ => return None,
            };
            russian::ordinal(value, ending)
        }
        _ => {
            let stems = if language == Spanish {
                "primer segund tercer cuart quint sext séptim octav noven décim"
            } else {
                "prim second terz quart quint sest settim ottav non decim"
            };
            cursor.eat(".");
            let ending = if cursor.one_of("ºª°").filter(|_| !cursor.sees(is_letter))? == 'ª' { "a" } else { "o" };
            Some([stems.split(' ').nth(value as usize - 1)?, ending].concat())
        }
    }
}

fn quantity(cursor: &mut Cursor, language: Language) -> Option<String> {
    let unit_among = |c: &mut Cursor, rows: usize| {
        UNITS[..rows].iter().position(|(symbols, _)| symbols.iter().any(|symbol| c.eat_whole(symbol).is_some()))
    };
    let prefix = unit_among(cursor, CURRENCIES);
    let first = Number::take(cursor, language)?;
    let last = figures::range_end(cursor, &first, language);
    let from = last.as_ref().map(|_| phrase([&alone(&first, language), ["bis", "a", "à", "a", "—"][column(language)]]));
    let mut number = last.unwrap_or(first);
    let row = prefix.or_else(|| {
        cursor.attempt(|c| (c.space(), unit_among(c, UNITS.len())).1.filter(|_| !c.sees(|c| "'’".contains(c))))
    });
    let cents = number.fraction.take_if(|digits| digits.len() == 2 && row.is_some_and(|row| row < CURRENCIES));
    let cents =
        cents.and_then(|digits| digits.parse().ok()).filter(|&cents| cents > 0).map(|cents| cardinal(cents, language));

    let unit = row.map(|row| {
        let form = match number.whole_value().filter(|_| number.fraction.is_none()) {
            Some(value) if language == Russian => russian::noun_form(value),
            Some(1) => 0,
            _ => 1,
        };
        UNITS[row].1[column(language)].split('|').take(form + 1).last().unwrap_or_default()
    });
    let noun = unit.map_or_else(|| cursor.next_word(), |unit| unit.split(' ').next().unwrap_or(unit));
    let is_noun =
        !noun.is_empty() && !listed(NOT_NOUNS, noun) && (language != German || noun.starts_with(char::is_uppercase));
    let spoken = match number.count() {
        Some(value) if is_noun && (language != German || value == 1 || unit.is_some()) => {
            before_noun(value, noun, language)
        }
        _ => alone(&number, language),
    };
    Some(phrase([&from.unwrap_or_default(), &spoken, unit.unwrap_or_default(), &cents.unwrap_or_default()]))
}

fn alone(number: &Number, language: Language) -> String {
    number
        .year()
        .filter(|year| language == German && (1100..2000).contains(year))
        .map_or_else(|| number.spoken(language), german::year)
}

/// `value` agreeing with `noun`, whose gender is judged by its ending.
fn before_noun(value: u64, noun: &str, language: Language) -> String {
    let ends = |endings: &str| endings.split(' ').any(|ending| noun.ends_with(ending));
    let spoken = cardinal(value, language);
    match language {
        German if value == 1 => if ends("e ung heit keit ion Person Million") { "eine" } else { "ein" }.to_owned(),
        Spanish
            if ends("a as ión iones dad dades vez veces noche noches mujer mujeres")
                && !ends("día días ma mas llón llones") =>
        {
            let agreeing = if value < 1_000_000 { spoken.replace("ientos", "ientas") } else { spoken };
            agreeing.strip_suffix("uno").map_or(agreeing.clone(), |stem| format!("{stem}una"))
        }
        Spanish => romance::spanish_before_noun(value),
        French
            if spoken.ends_with("un")
                && ends(
                    "heure heures minute minutes seconde secondes semaine semaines année années fois personne personnes page pages tion tions",
                ) =>
        {
            spoken + "e"
        }
        Italian if value == 1 => if ends("a ione") { "una" } else { "un" }.to_owned(),
        Russian => match russian::noun_form(value) {
            0 if ends("а я") => russian::feminine(&spoken),
            0 if ends("о е") && noun != "евро" => {
                spoken.strip_suffix("ин").map_or(spoken.clone(), |stem| format!("{stem}но"))
            }
            1 if ends("ы и") => russian::feminine(&spoken),
            _ => spoken,
        },
        _ => spoken,
    }
}
