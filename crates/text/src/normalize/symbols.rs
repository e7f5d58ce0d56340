//! Signs that are spoken as words.

use crate::Language;
use crate::chars::{is_letter, is_letter_or_digit};
use crate::cursor::{Cursor, require};

/// Each sign's name, in the order of [`Language::ALL`].
#[rustfmt::skip]
const NAMES: &[(char, [&str; 9])] = &[
    ('.', ["dot", "点", "ドット", "점", "Punkt", "punto", "point", "punto", "точка"]),
    ('/', ["slash", "斜杠", "スラッシュ", "슬래시", "Schrägstrich", "barra", "slash", "barra", "слеш"]),
    ('-', ["dash", "杠", "ハイフン", "하이픈", "Bindestrich", "guion", "tiret", "trattino", "дефис"]),
    ('_', ["underscore", "下划线", "アンダーバー", "밑줄", "Unterstrich", "guion bajo", "tiret bas", "trattino basso", "подчёркивание"]),
    (':', ["colon", "冒号", "コロン", "콜론", "Doppelpunkt", "dos puntos", "deux-points", "due punti", "двоеточие"]),
    ('?', ["question mark", "问号", "ハテナ", "물음표", "Fragezeichen", "interrogación", "point d'interrogation", "punto interrogativo", "вопрос"]),
    ('#', ["hash", "井号", "シャープ", "샵", "Raute", "almohadilla", "dièse", "cancelletto", "решётка"]),
    ('~', ["tilde", "波浪号", "チルダ", "물결", "Tilde", "virgulilla", "tilde", "tilde", "тильда"]),
    ('@', ["at", "艾特", "アット", "골뱅이", "at", "arroba", "arobase", "chiocciola", "собака"]),
    ('&', ["and", "和", "アンド", "앤드", "und", "y", "et", "e", "и"]),
    ('%', ["percent", "百分号", "パーセント", "퍼센트", "Prozent", "por ciento", "pour cent", "per cento", "процент"]),
    ('+', ["plus", "加", "プラス", "플러스", "plus", "más", "plus", "più", "плюс"]),
    ('−', ["minus", "减", "マイナス", "마이너스", "minus", "menos", "moins", "meno", "минус"]),
    ('=', ["equals", "等于", "イコール", "이퀄", "gleich", "igual a", "égale", "uguale a", "равно"]),
    ('×', ["times", "乘", "カケル", "곱하기", "mal", "por", "fois", "per", "умножить на"]),
    ('÷', ["divided by", "除以", "ワル", "나누기", "geteilt durch", "entre", "divisé par", "diviso", "разделить на"]),
    ('±', ["plus or minus", "正负", "プラスマイナス", "플러스 마이너스", "plus minus", "más menos", "plus ou moins", "più o meno", "плюс-минус"]),
    ('≈', ["approximately", "约等于", "ヤク", "약", "ungefähr", "aproximadamente", "environ", "circa", "примерно"]),
];

/// Signs that only English and Chinese read.
#[rustfmt::skip]
const COMPARISONS: &[(&str, &str, &str)] = &[
    ("<=", "less than or equal to", "小于等于"), ("≤", "less than or equal to", "小于等于"),
    (">=", "greater than or equal to", "大于等于"), ("≥", "greater than or equal to", "大于等于"),
    ("!=", "is not equal to", "不等于"), ("≠", "is not equal to", "不等于"),
    ("<", "less than", "小于"), (">", "greater than", "大于"),
];

pub fn name(sign: char, language: Language) -> Option<&'static str> {
    NAMES.iter().find(|(other, _)| *other == sign).map(|(_, names)| names[language as usize])
}

/// Reads a sign that stands in running text.
pub fn read(cursor: &mut Cursor, language: Language) -> Option<String> {
    let start = *cursor;
    let sign = cursor.peek()?;
    if matches!(sign, '<' | '>' | '≤' | '≥' | '≠' | '!') {
        return comparison(cursor, language).map(str::to_owned);
    }
    let run = if matches!(sign, '=' | '&') {
        cursor.take_while(|c| c == sign).len()
    } else {
        cursor.advance(sign.len_utf8()).len()
    };
    let between_numbers =
        || start.before().trim_end().ends_with(|c: char| c.is_ascii_digit()) && operand_follows(*cursor);
    let word = match (sign, language) {
        // A row of signs is decoration.
        ('=' | '&', _) if run > 2 => " ",
        ('&' | '=' | '×' | '÷' | '±' | '≈' | '−' | '@' | '+', _) => name(sign, language)?,
        ('-', _) if between_numbers() && is_in_equation(*cursor) => name('−', language)?,
        ('/', _) if between_numbers() && is_in_equation(*cursor) => name('÷', language)?,
        ('%', Language::English) => name(sign, language)?,
        ('#', Language::English) if start.follows(is_letter) && !cursor.sees(is_letter_or_digit) => "sharp",
        ('#', Language::English) if cursor.sees(is_letter) => "hashtag",
        ('~', Language::English) if operand_follows(*cursor) => "about",
        ('~', Language::Chinese) if operand_follows(*cursor) && !start.follows(char::is_alphanumeric) => "约",
        ('~' | '～' | '〜' | '-' | '–' | '—', Language::Chinese)
            if start.follows(|c| "年月日号点时分".contains(c)) && cursor.sees_digit() =>
        {
            "到"
        }
        ('~' | '～' | '〜', Language::Japanese) if cursor.sees_digit() => "カラ",
        ('№', Language::English) => "number",
        ('№', Language::Russian) => "номер",
        ('§', Language::English) => "section",
        ('°', Language::English) => "degrees",
        ('²', Language::English) => "squared",
        ('³', Language::English) => "cubed",
        ('²', Language::Chinese) => "的平方",
        ('³', Language::Chinese) => "的立方",
        ('^', Language::English) if operand_follows(*cursor) => "to the power of",
        _ => return None,
    };
    Some(word.to_owned())
}

fn operand_follows(mut cursor: Cursor) -> bool {
    cursor.space();
    cursor.one_of("-$£€¥");
    cursor.sees_digit()
}

fn is_in_equation(cursor: Cursor) -> bool {
    cursor.rest().chars().take(24).find(|c| !c.is_ascii_digit() && !" .+-×÷/()".contains(*c)) == Some('=')
}

fn comparison(cursor: &mut Cursor, language: Language) -> Option<&'static str> {
    let has_space_before = cursor.follows(|c| c == ' ');
    let &(sign, english, chinese) = COMPARISONS.iter().find(|(sign, ..)| cursor.eat(sign).is_some())?;
    // Otherwise it is an angle bracket.
    require(sign.len() > 1 || operand_follows(*cursor) || (has_space_before && cursor.sees(|c| c == ' ')))?;
    match language {
        Language::English => Some(english),
        Language::Chinese => Some(chinese),
        _ => None,
    }
}
