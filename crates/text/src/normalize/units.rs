//! Units and currencies in English and Chinese.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::chars::is_letter;
use crate::cursor::{Cursor, require};

#[derive(Clone, Copy)]
pub struct Unit {
    pub one: &'static str,
    pub many: &'static str,
    pub chinese: &'static str,
}

/// Symbols, then the English name with `|` before its plural ending or `/` before a whole plural, then the Chinese.
#[rustfmt::skip]
const UNITS: &[(&str, &str, &str)] = &[
    ("km KM Km", "kilometer|s", "公里"), ("m", "meter|s", "米"), ("cm CM", "centimeter|s", "厘米"),
    ("mm", "millimeter|s", "毫米"), ("µm μm", "micrometer|s", "微米"), ("nm", "nanometer|s", "纳米"),
    ("mi", "mile|s", "英里"), ("yd yds", "yard|s", "码"), ("ft", "foot/feet", "英尺"), ("ha", "hectare|s", "公顷"),
    ("kg KG Kg kgs", "kilogram|s", "千克"), ("g", "gram|s", "克"), ("mg", "milligram|s", "毫克"),
    ("µg μg mcg", "microgram|s", "微克"), ("lb lbs", "pound|s", "磅"), ("oz", "ounce|s", "盎司"),
    ("L l", "liter|s", "升"), ("ml mL ML", "milliliter|s", "毫升"), ("dL dl", "deciliter|s", "分升"),
    ("gal", "gallon|s", "加仑"), ("tsp", "teaspoon|s", "茶匙"), ("tbsp Tbsp", "tablespoon|s", "汤匙"),
    ("h hr hrs", "hour|s", "小时"), ("min mins", "minute|s", "分钟"), ("s sec secs", "second|s", "秒"),
    ("ms", "millisecond|s", "毫秒"), ("µs μs", "microsecond|s", "微秒"), ("ns", "nanosecond|s", "纳秒"),
    ("yr yrs", "year|s", "年"), ("mo", "month|s", "月"), ("wk wks", "week|s", "周"),
    ("mph MPH", "mile per hour/miles per hour", "英里每小时"), ("kph kmh", "kilometer per hour/kilometers per hour", "公里每小时"),
    ("mpg", "mile per gallon/miles per gallon", "英里每加仑"), ("rpm RPM", "revolution per minute/revolutions per minute", "转每分钟"),
    ("fps FPS", "frame per second/frames per second", "帧每秒"), ("bpm BPM", "beat per minute/beats per minute", "拍每分钟"),
    ("°C ºC", "degree Celsius/degrees Celsius", "摄氏度"), ("°F ºF", "degree Fahrenheit/degrees Fahrenheit", "华氏度"),
    ("°", "degree|s", "度"), ("%", "percent|", "百分之"), ("‰", "per mille|", "千分之"), ("¢", "cent|s", "美分"),
    ("Hz", "hertz|", "赫兹"), ("kHz KHz", "kilohertz|", "千赫"), ("MHz", "megahertz|", "兆赫"), ("GHz", "gigahertz|", "吉赫"),
    ("KB kB", "kilobyte|s", "KB"), ("MB", "megabyte|s", "MB"), ("GB", "gigabyte|s", "GB"), ("TB", "terabyte|s", "TB"),
    ("KiB", "kibibyte|s", "KiB"), ("MiB", "mebibyte|s", "MiB"), ("GiB", "gibibyte|s", "GiB"),
    ("kbps Kbps", "kilobit per second/kilobits per second", "千比特每秒"), ("Mbps", "megabit per second/megabits per second", "兆比特每秒"),
    ("Gbps", "gigabit per second/gigabits per second", "吉比特每秒"), ("px", "pixel|s", "像素"), ("dB", "decibel|s", "分贝"),
    ("W", "watt|s", "瓦"), ("kW KW", "kilowatt|s", "千瓦"), ("MW", "megawatt|s", "兆瓦"), ("GW", "gigawatt|s", "吉瓦"),
    ("Wh", "watt hour|s", "瓦时"), ("kWh", "kilowatt hour|s", "千瓦时"), ("V", "volt|s", "伏"), ("kV", "kilovolt|s", "千伏"),
    ("mA", "milliamp|s", "毫安"), ("mAh", "milliamp hour|s", "毫安时"), ("Ω Ω", "ohm|s", "欧姆"), ("hp", "horsepower|", "马力"),
    ("cal", "calorie|s", "卡"), ("kcal", "kilocalorie|s", "千卡"), ("kJ", "kilojoule|s", "千焦"),
    ("Pa", "pascal|s", "帕"), ("hPa", "hectopascal|s", "百帕"), ("kPa", "kilopascal|s", "千帕"), ("MPa", "megapascal|s", "兆帕"),
    ("mmHg", "millimeter of mercury/millimeters of mercury", "毫米汞柱"), ("ppm", "part per million/parts per million", "ppm"),
];

pub struct Currency {
    symbols: &'static [&'static str],
    pub name: Unit,
    /// The English for one and for several hundredths.
    pub hundredth: Option<(&'static str, &'static str)>,
}

const fn currency(
    symbols: &'static [&'static str],
    [one, many, chinese]: [&'static str; 3],
    hundredth: Option<(&'static str, &'static str)>,
) -> Currency {
    Currency { symbols, name: Unit { one, many, chinese }, hundredth }
}

const CENT: Option<(&str, &str)> = Some(("cent", "cents"));
const CURRENCIES: &[Currency] = &[
    currency(&["$"], ["dollar", "dollars", "美元"], CENT),
    currency(&["US$", "USD"], ["US dollar", "US dollars", "美元"], CENT),
    currency(&["CA$", "C$", "CAD"], ["Canadian dollar", "Canadian dollars", "加元"], CENT),
    currency(&["AU$", "A$", "AUD"], ["Australian dollar", "Australian dollars", "澳元"], CENT),
    currency(&["HK$", "HKD"], ["Hong Kong dollar", "Hong Kong dollars", "港元"], CENT),
    currency(&["£", "GBP"], ["pound", "pounds", "英镑"], Some(("penny", "pence"))),
    currency(&["€", "EUR"], ["euro", "euros", "欧元"], CENT),
    currency(&["¥"], ["yen", "yen", "元"], None),
    currency(&["JPY"], ["yen", "yen", "日元"], None),
    currency(&["CNY", "RMB"], ["yuan", "yuan", "元"], None),
    currency(&["₹", "INR"], ["rupee", "rupees", "卢比"], Some(("paisa", "paise"))),
    currency(&["₩", "KRW"], ["won", "won", "韩元"], None),
    currency(&["₽", "RUB"], ["ruble", "rubles", "卢布"], Some(("kopeck", "kopecks"))),
    currency(&["CHF"], ["Swiss franc", "Swiss francs", "瑞士法郎"], None),
];

static BY_SYMBOL: LazyLock<HashMap<&str, (&str, String, &str)>> = LazyLock::new(|| {
    let mut units = HashMap::new();
    for (symbols, english, chinese) in UNITS {
        let (one, many) = match english.split_once('/') {
            Some((one, many)) => (one, many.to_owned()),
            None => (english.split('|').next().unwrap_or(english), english.replace('|', "")),
        };
        units.extend(symbols.split(' ').map(|symbol| (symbol, (one, many.clone(), *chinese))));
    }
    units
});

/// A unit as it follows a number, such as `km`, `m²` or `km/h`.
pub struct Measure {
    pub unit: Unit,
    /// 2 for square, 3 for cubic, otherwise 1.
    pub power: u8,
    pub per: Option<(Unit, u8)>,
}

pub fn measure(cursor: &mut Cursor) -> Option<Measure> {
    cursor.attempt(|c| {
        c.space();
        let (unit, power) = powered(c)?;
        let per = c.attempt(|c| c.eat("/").and_then(|_| powered(c)));
        Some(Measure { unit, power, per })
    })
}

fn powered(cursor: &mut Cursor) -> Option<(Unit, u8)> {
    let is_square = cursor.eat_any(&["sq. ", "sq "]).is_some();
    let unit = unit(cursor)?;
    let is_length = unit.one.ends_with("meter") || unit.one == "foot";
    let power = cursor.attempt(|c| c.one_of(if is_length { "²³23" } else { "²³" }).filter(|_| !c.sees_digit()));
    // A letter that runs on, as in "2 L&D nurses", belongs to a word.
    require(!cursor.look(|c| c.one_of("'’&").is_some() && c.sees(is_letter)))?;
    Some((
        unit,
        if is_square || matches!(power, Some('²' | '2')) {
            2
        } else if power.is_some() {
            3
        } else {
            1
        },
    ))
}

pub fn unit(cursor: &mut Cursor) -> Option<Unit> {
    let typed = cursor.rest();
    let look_up = |symbol: &str| BY_SYMBOL.get(symbol).map(|(one, many, chinese)| Unit { one, many, chinese });
    let word = cursor.attempt(|c| {
        c.one_of("°");
        c.word();
        look_up(&typed[..typed.len() - c.rest().len()])
    });
    word.or_else(|| cursor.attempt(|c| look_up(&typed[..c.one_of("%‰°¢")?.len_utf8()])))
}

pub fn currency_symbol(cursor: &mut Cursor) -> Option<&'static Currency> {
    require(cursor.sees(|c| c.is_ascii_uppercase() || "$£€¥₹₩₽".contains(c)))?;
    CURRENCIES.iter().find(|currency| {
        cursor
            .attempt(|c| c.eat_any(currency.symbols).filter(|_| !(c.follows(is_letter) && c.sees(is_letter))))
            .is_some()
    })
}
