//! Numbers in Chinese.

use super::figures::{self, Date, Number, Time};
use super::units::{self, Measure};
use crate::Language;
use crate::chars::is_letter;
use crate::cursor::{Cursor, require};
use crate::numerals::chinese::cardinal;
use crate::numerals::digit_by_digit;

const CHINESE: Language = Language::Chinese;
/// Before these, 2 is 两.
const MEASURE_WORDS: &str = "个個位名只隻条條张張本件次天周週岁歲种種家辆輛台部份杯瓶碗块塊元角斤吨米里倍点點人口对双套场遍句首篇页座间栋棵朵头匹支把根片颗粒台项门节小秒分年公千万萬亿億百";
/// After these, digits name something.
const BEFORE_A_CODE: [&str; 14] =
    ["电话", "電話", "手机", "号码", "號碼", "拨打", "拨", "致电", "热线", "编号", "邮编", "验证码", "密码", "尾号"];

const RULES: &[fn(&mut Cursor) -> Option<String>] =
    &[date, time, telephone, code, dotted, year, fraction, ratio, quantity];

pub fn read(cursor: &mut Cursor) -> Option<String> {
    require(figures::may_start(cursor) || cursor.look(units::currency_symbol).is_some())?;
    RULES.iter().find_map(|rule| cursor.attempt(rule))
}

fn date(cursor: &mut Cursor) -> Option<String> {
    if let Some(Date { year, month, day }) = figures::year_first_date(cursor) {
        return Some(format!(
            "{}年{}月{}日",
            digit_by_digit(&year.to_string(), CHINESE),
            cardinal(month),
            cardinal(day)
        ));
    }
    // The zero of 03月 is not spoken.
    let value = cursor.value(2..=2, 1..=9)?;
    cursor.sees(|c| "月日号號点點时時".contains(c)).then(|| cardinal(value))
}

fn time(cursor: &mut Cursor) -> Option<String> {
    let clock = |c: &mut Cursor| {
        let Time { hour, minute, second } = figures::time(c)?;
        let padded =
            |value: u64| if (1..10).contains(&value) { format!("零{}", cardinal(value)) } else { cardinal(value) };
        let mut spoken = if hour == 2 { "两".to_owned() } else { cardinal(hour) } + "点";
        if minute > 0 || second.is_some() {
            spoken = spoken + &padded(minute) + "分";
        }
        c.attempt(|c| c.one_of(if minute > 0 { "分" } else { "点" }));
        Some(spoken + &second.map(|second| padded(second) + "秒").unwrap_or_default())
    };
    require(!cursor.before().trim_end_matches(['是', '为', ' ', '：']).ends_with("比分"))?;
    let first = clock(cursor)?;
    let last = cursor.attempt(|c| figures::range_mark(c).and_then(|()| clock(c)));
    Some(last.map_or(first.clone(), |last| format!("{first}到{last}")))
}

/// Digits as they are dictated, with 幺 for one.
fn dictated(digits: &str) -> String {
    [if digits.starts_with('+') { "加" } else { "" }, &digit_by_digit(digits, CHINESE).replace('一', "幺")].concat()
}

fn telephone(cursor: &mut Cursor) -> Option<String> {
    let groups = figures::telephone(cursor)?;
    Some(groups.into_iter().map(dictated).collect::<Vec<_>>().join("，"))
}

fn code(cursor: &mut Cursor) -> Option<String> {
    let start = *cursor;
    let digits = cursor.digits(3..=20)?;
    require(
        !cursor.sees(|c| MEASURE_WORDS.contains(c) && c != '次')
            && !cursor.look(|c| c.one_of(".,").is_some() && c.sees_digit()),
    )?;
    let lead = start.before().trim_end_matches(['是', '为', '為', '号', ' ', ':', '：']);
    let is_mobile = digits.len() == 11 && digits.starts_with('1') && !digits.ends_with("000000");
    let is_room = ["房间", "室"].iter().any(|word| cursor.rest().starts_with(word));
    if is_mobile || is_room || BEFORE_A_CODE.iter().any(|word| lead.ends_with(word)) {
        return Some(dictated(digits));
    }
    start.follows(is_letter).then(|| digit_by_digit(digits, CHINESE))
}

fn dotted(cursor: &mut Cursor) -> Option<String> {
    let parts = figures::dotted(cursor)?;
    let say = if parts.len() == 4 { digit_by_digit } else { figures::plain };
    Some(parts.iter().map(|part| say(part, CHINESE)).collect::<Vec<_>>().join("点"))
}

/// 2024年 and 2020-2024年, but not the span of 1000年.
fn year(cursor: &mut Cursor) -> Option<String> {
    let first = cursor.digits(2..=4)?;
    let last = cursor
        .attempt(|c| figures::range_mark(c).or_else(|| c.one_of("至到").map(drop)).and_then(|()| c.digits(4..=4)));
    cursor.space();
    cursor.look(|c| c.eat_any(&["年", "届", "级", "财年", "赛季", "学年"]))?;
    let is_span = first.ends_with("00")
        && ["年前", "年的历史", "年历史", "年之久", "年来"].iter().any(|words| cursor.rest().starts_with(words));
    let before_month = cursor.look(|c| c.eat("年").and_then(|_| c.digits(1..=2)).and_then(|_| c.eat("月"))).is_some();
    require(match first.len() {
        4 => ("1001".."2200").contains(&first) && !is_span,
        2 => first.starts_with('0') || before_month,
        _ => false,
    })?;
    Some(
        [Some(first), last]
            .into_iter()
            .flatten()
            .map(|year| digit_by_digit(year, CHINESE))
            .collect::<Vec<_>>()
            .join("到"),
    )
}

fn fraction(cursor: &mut Cursor) -> Option<String> {
    let (numerator, denominator) = figures::fraction(cursor)?;
    Some(format!("{}分之{}", cardinal(denominator), cardinal(numerator)))
}

fn ratio(cursor: &mut Cursor) -> Option<String> {
    let first = cursor.digits(1..=4)?;
    cursor.one_of(":：")?;
    Some(format!("{}比{}", figures::plain(first, CHINESE), figures::plain(cursor.digits(1..=6)?, CHINESE)))
}

fn quantity(cursor: &mut Cursor) -> Option<String> {
    let start = *cursor;
    let is_debt = cursor.attempt(|c| require(figures::minus(c) && !c.sees_digit() && !c.sees(|c| c == '.'))).is_some();
    let currency = units::currency_symbol(cursor).inspect(|_| _ = cursor.space());
    let mut first = Number::take(cursor, CHINESE)?;
    let mut last = figures::range_end(cursor, &first, CHINESE);
    let scale = cursor.eat_any(&["万亿", "千万", "百万", "万", "亿", "萬", "億"]).unwrap_or_default();
    let currency =
        currency.or_else(|| cursor.attempt(|c| (c.space(), units::currency_symbol(c)).1.filter(|_| !c.sees_digit())));
    let measure = if currency.is_some() || start.follows(is_letter) { None } else { units::measure(cursor) };
    if currency.is_some() {
        for number in [Some(&mut first), last.as_mut()].into_iter().flatten() {
            number.fraction = number
                .fraction
                .map(|digits| digits.trim_end_matches('0'))
                .filter(|digits| !digits.is_empty() || number.whole.is_empty());
        }
        cursor.eat("元");
    }

    let symbol = measure.as_ref().map_or("", |measure| measure.unit.chinese);
    let (prefix, unit) = match (&measure, currency) {
        (Some(_), _) if symbol.ends_with("分之") => (symbol, String::new()),
        (Some(measure), _) => ("", measure_name(measure)),
        (None, currency) => ("", currency.map_or("", |currency| currency.name.chinese).to_owned()),
    };
    let next = cursor.rest().trim_start();
    let is_ordinal =
        start.before().trim_end().ends_with('第') || ["年级", "分之"].iter().any(|word| next.starts_with(word));
    let is_counted = !is_ordinal
        && !start.follows(is_letter)
        && prefix.is_empty()
        && !symbol.ends_with('度')
        && (!unit.is_empty() || !scale.is_empty() || next.starts_with(|c| MEASURE_WORDS.contains(c)));
    let is_temperature = symbol.ends_with("氏度") || next.starts_with('度');
    let say = |number: &Number| {
        let spoken = if is_counted && number.count() == Some(2) { "两".to_owned() } else { number.spoken(CHINESE) };
        match spoken.strip_prefix('负') {
            Some(size) if is_temperature => format!("零下{size}"),
            Some(size) => format!("负{prefix}{size}"),
            None => format!("{prefix}{spoken}"),
        }
    };
    let range = last.as_ref().map(|last| format!("到{}", say(last))).unwrap_or_default();
    let continues =
        measure.is_some() && cursor.attempt(|c| figures::range_mark(c).filter(|()| figures::may_start(c))).is_some();
    let per = if currency.is_some() && cursor.attempt(|c| c.eat("/").filter(|_| c.sees(char::is_alphabetic))).is_some()
    {
        "每"
    } else {
        ""
    };
    Some(
        [if is_debt { "负" } else { "" }, &say(&first), &range, scale, &unit, per, if continues { "到" } else { "" }]
            .concat(),
    )
}

fn measure_name(measure: &Measure) -> String {
    let shape = |power: u8| ["", "平方", "立方"][usize::from(power) - 1];
    let per = measure.per.map(|(unit, power)| ["每", shape(power), unit.chinese].concat());
    [shape(measure.power), measure.unit.chinese, &per.unwrap_or_default()].concat()
}
