//! The shapes in which numbers are written, whatever language reads them.

use crate::Language;
use crate::chars::{is_letter, is_letter_or_digit};
use crate::cursor::{Cursor, require};
use crate::numerals::{LARGEST, cardinal, digit_by_digit};

const VULGAR_FRACTIONS: [(&str, u64, u64); 10] = [
    ("½", 1, 2),
    ("⅓", 1, 3),
    ("⅔", 2, 3),
    ("¼", 1, 4),
    ("¾", 3, 4),
    ("⅕", 1, 5),
    ("⅛", 1, 8),
    ("⅜", 3, 8),
    ("⅝", 5, 8),
    ("⅞", 7, 8),
];

/// A number such as `-1,234.5`.
pub struct Number<'a> {
    pub is_negative: bool,
    /// The digits before the point, without separators; empty in `.5`.
    pub whole: String,
    pub fraction: Option<&'a str>,
    pub is_grouped: bool,
}

impl<'a> Number<'a> {
    pub fn take(cursor: &mut Cursor<'a>, language: Language) -> Option<Self> {
        let (group_marks, points) = match language {
            Language::German | Language::Spanish | Language::Italian => (".' ", ",."),
            Language::French | Language::Russian => (" .", ",."),
            _ => (",", "."),
        };
        cursor.attempt(|c| {
            let is_negative = minus(c);
            let stands_free = !c.follows(|c| c.is_alphanumeric() || c.is_ascii_punctuation() && !"($-".contains(c));
            let mut whole = c.digits(1..=usize::MAX).unwrap_or_default().to_owned();
            let leading_length = whole.len();
            if (1..=3).contains(&leading_length) && !whole.starts_with('0') {
                take_groups(c, group_marks, &mut whole);
            }
            let fraction = c.attempt(|c| {
                c.one_of(if whole.is_empty() { "." } else { points }).and_then(|_| c.digits(1..=usize::MAX))
            });
            require(!whole.is_empty() || (fraction.is_some() && stands_free))?;
            Some(Self { is_negative, is_grouped: whole.len() > leading_length, whole, fraction })
        })
    }

    /// The value before the point, unless the digits are a code: too many, or led by a zero.
    pub fn whole_value(&self) -> Option<u64> {
        let is_code =
            self.whole.len() > 9 && !self.is_grouped && self.fraction.is_none() && !self.whole.ends_with("000");
        require(!is_code && (self.whole.len() == 1 || !self.whole.starts_with('0')))?;
        self.whole.parse().ok().filter(|&value| value <= LARGEST)
    }

    /// The value, if it has no sign or fraction.
    pub fn count(&self) -> Option<u64> {
        self.whole_value().filter(|_| self.fraction.is_none() && !self.is_negative)
    }

    /// The value, if it is written as years are.
    pub fn year(&self) -> Option<u64> {
        self.count().filter(|year| !self.is_grouped && (1000..2100).contains(year))
    }

    pub fn is_one(&self) -> bool {
        self.whole == "1" && self.fraction.is_none()
    }

    pub fn spoken(&self, language: Language) -> String {
        let (minus, point) = match language {
            Language::English => ("minus ", " point "),
            Language::Chinese => ("负", "点"),
            Language::Japanese => ("マイナス ", " テン "),
            Language::Korean => ("마이너스 ", " 점 "),
            Language::German => ("minus ", " Komma "),
            Language::Spanish => ("menos ", " coma "),
            Language::French => ("moins ", " virgule "),
            Language::Italian => ("meno ", " virgola "),
            Language::Russian => ("минус ", " запятая "),
        };
        let mut spoken =
            self.whole_value().map_or_else(|| digit_by_digit(&self.whole, language), |value| cardinal(value, language));
        if let Some(fraction) = self.fraction {
            let reads_pairs =
                matches!(language, Language::Spanish | Language::French | Language::Italian | Language::Russian);
            let pair = fraction.parse().ok().filter(|&value| reads_pairs && fraction.len() == 2 && value >= 10);
            spoken += if spoken.is_empty() { point.trim_start() } else { point };
            spoken += &pair.map_or_else(|| digit_by_digit(fraction, language), |value| cardinal(value, language));
        }
        if self.is_negative { [minus, &spoken].concat() } else { spoken }
    }
}

/// Takes the digit groups after the first, which all follow the same one of `marks`.
fn take_groups(cursor: &mut Cursor, marks: &str, whole: &mut String) {
    // Whatever the language, nothing else could be meant by "10 000".
    let Some(mark) = cursor.look(|c| c.one_of(marks).or_else(|| c.eat(" 000").map(|_| ' '))) else { return };
    let group = |c: &mut Cursor, length| {
        c.attempt(|c| {
            c.eat(mark.encode_utf8(&mut [0; 4]))?;
            c.digits(length..=length).map(str::to_owned)
        })
    };
    // India groups in pairs before the last three: 12,50,000.
    let pairs = cursor.attempt(|c| {
        let pairs: String = std::iter::from_fn(|| group(c, 2)).take(3).collect();
        (mark == ',' && c.look(|c| group(c, 3)).is_some()).then_some(pairs)
    });
    whole.extend(pairs);
    whole.extend(std::iter::from_fn(|| group(cursor, 3)));
}

/// Takes a minus sign, which a hyphen that hangs on a word or a number is not.
pub fn minus(cursor: &mut Cursor) -> bool {
    let is_attached = cursor.follows(|c| is_letter_or_digit(c) || "-–%)年月日号点時分".contains(c));
    !is_attached && cursor.one_of(if cursor.follows(|c| c != ' ') { "-−" } else { "-−–" }).is_some()
}

/// Whether a number could start here, which spares trying every shape at every word.
pub fn may_start(cursor: &Cursor) -> bool {
    cursor.look(|c| {
        c.one_of("-−–+(#'’");
        c.one_of(".");
        c.sees(|c| c.is_numeric() || "$£€¥₹₩₽".contains(c))
    })
}

/// Takes the dash or tilde between the ends of a range.
pub fn range_mark(cursor: &mut Cursor) -> Option<()> {
    cursor.eat_any(&[" – ", " ~ ", " - ", "–", "-", "~", "～", "〜", "—"]).map(drop)
}

/// Takes the second end of a range. Chains such as `1-2-3` and subtractions are not ranges.
pub fn range_end<'a>(cursor: &mut Cursor<'a>, first: &Number, language: Language) -> Option<Number<'a>> {
    let lead = cursor.before().trim_end_matches(|c: char| c.is_ascii_digit());
    require(first.is_negative || !lead.ends_with('-'))?;
    cursor.attempt(|c| {
        range_mark(c)?;
        let end = Number::take(c, language)?;
        let is_chained = c.look(|c| c.eat("-").is_some() && c.sees_digit());
        require(!is_chained && !c.rest().trim_start().starts_with('='))?;
        Some(end)
    })
}

pub struct Date {
    pub year: u64,
    pub month: u64,
    pub day: u64,
}

/// Takes `2024-01-05`, `2024/1/5` or `2024.1.5`.
pub fn year_first_date(cursor: &mut Cursor) -> Option<Date> {
    cursor.attempt(|c| {
        let year = c.value(4..=4, 1000..=2999)?;
        let mark = c.one_of("-/.")?;
        let month = c.value(1..=2, 1..=12)?;
        require(c.one_of("-/.")? == mark)?;
        Some(Date { year, month, day: c.value(1..=2, 1..=31)? })
    })
}

/// Takes `5.1.2024` or `1/5/2024`. Where either order is a date, `month_first` decides, though never with dots.
pub fn year_last_date(cursor: &mut Cursor, month_first: bool) -> Option<Date> {
    cursor.attempt(|c| {
        let first = c.value(1..=2, 1..=31)?;
        let mark = c.one_of("-/.")?;
        let second = c.value(1..=2, 1..=31)?;
        require(c.one_of("-/.")? == mark)?;
        let year = c.value(4..=4, 1000..=2999).or_else(|| c.value(2..=2, 0..=99).filter(|_| mark == '/'))?;
        let month_first = second > 12 || (first <= 12 && month_first && mark != '.');
        let (month, day) = if month_first { (first, second) } else { (second, first) };
        (month <= 12).then_some(Date { year, month, day })
    })
}

pub struct Time {
    pub hour: u64,
    pub minute: u64,
    pub second: Option<u64>,
}

/// Takes `14:30` or `14:30:15`.
pub fn time(cursor: &mut Cursor) -> Option<Time> {
    let sixtieths = |c: &mut Cursor| c.attempt(|c| c.one_of(":：").and_then(|_| c.value(2..=2, 0..=59)));
    cursor.attempt(|c| {
        Some(Time {
            hour: c.value(1..=2, 0..=24)?,
            minute: sixtieths(c)?,
            second: sixtieths(c).filter(|&second| second > 0),
        })
    })
}

/// Takes a telephone number, and returns its groups of digits. The first keeps its `+`.
pub fn telephone<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<&'a str>> {
    cursor.attempt(|c| {
        let typed = c.rest();
        let is_international = !c.follows(is_letter_or_digit) && c.eat("+").is_some();
        let bracketed = |c: &mut Cursor<'a>| {
            c.attempt(|c| c.eat("(").and_then(|_| c.digits(1..=5)).filter(|_| c.eat(")").is_some()))
        };
        let area = bracketed(c);
        let first = area.or_else(|| c.digits(1..=15))?;
        let is_marked = is_international || area.is_some() || (first.starts_with('0') && first.len() > 1);
        require(is_marked || c.look(|c| c.one_of("-.").and_then(|_| c.digits(2..=4))).is_some())?;
        let mut groups = vec![if is_international && area.is_none() { &typed[..=first.len()] } else { first }];
        let mut has_dots = false;
        while groups.len() < 7 {
            let next = c.attempt(|c| {
                let mark = c.one_of(if is_marked { "-. " } else { "-." });
                require(mark.is_some() || c.follows(|c| c == ')') || c.sees(|c| c == '('))?;
                Some((bracketed(c).or_else(|| c.digits(1..=11))?, mark))
            });
            let Some((group, mark)) = next else { break };
            has_dots |= mark == Some('.');
            groups.push(group);
        }
        let lengths: Vec<usize> = groups.iter().map(|group| group.len()).collect();
        let is_telephone = match lengths[..] {
            _ if is_marked => (8..=16).contains(&lengths.iter().sum::<usize>()) && !(has_dots && groups.len() == 2),
            // 500-1000 is a range, and 555-0123 is not.
            [3, 4] => !(has_dots || groups.iter().all(|group| group.ends_with('0'))),
            [3, 3 | 4, 4] | [1, 3, 3, 4] | [3, 2, 4] | [4, 4, 4, 4] => true,
            _ => false,
        };
        (is_telephone && !c.sees(is_letter)).then_some(groups)
    })
}

/// Takes three or more numbers joined by dots, as in a version or a network address.
pub fn dotted<'a>(cursor: &mut Cursor<'a>) -> Option<Vec<&'a str>> {
    cursor.attempt(|c| {
        let first = c.digits(1..=5)?;
        let mut next = || c.attempt(|c| c.eat(".").and_then(|_| c.digits(1..=5)));
        let second = next()?;
        let parts: Vec<_> = [first, second].into_iter().chain(std::iter::from_fn(next)).collect();
        (parts.len() > 2).then_some(parts)
    })
}

/// A run of digits as a number, or one by one if it is led by a zero or very long.
pub fn plain(digits: &str, language: Language) -> String {
    Number { is_negative: false, whole: digits.to_owned(), fraction: None, is_grouped: false }.spoken(language)
}

/// Takes `3/4` or `¾`, and returns the numerator and the denominator.
pub fn fraction(cursor: &mut Cursor) -> Option<(u64, u64)> {
    let vulgar = VULGAR_FRACTIONS.iter().find(|(glyph, ..)| cursor.eat(glyph).is_some());
    vulgar.map(|&(_, numerator, denominator)| (numerator, denominator)).or_else(|| {
        cursor.attempt(|c| {
            require(!c.follows(|c| c == '/') && !c.sees(|c| c == '0'))?;
            let numerator = c.value(1..=3, 1..=999)?;
            c.one_of("/⁄")?;
            let denominator = c.value(1..=4, numerator + 1..=1000)?;
            require(!c.look(|c| c.one_of("/.").is_some() && c.sees_digit()))?;
            Some((numerator, denominator))
        })
    })
}
