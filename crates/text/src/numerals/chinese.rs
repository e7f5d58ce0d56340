use super::groups;

const DIGITS: [&str; 10] = ["零", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
const PLACES: [&str; 4] = ["", "十", "百", "千"];

pub fn cardinal(value: u64) -> String {
    let spoken = in_full(value);
    if let Some(rest) = spoken.strip_prefix("一十") {
        format!("十{rest}")
    } else if let Some(rest) = spoken.strip_prefix('二').filter(|rest| rest.starts_with(['千', '万', '亿'])) {
        format!("两{rest}")
    } else {
        spoken
    }
}

fn in_full(value: u64) -> String {
    let (scale, name) = match value {
        0 => return DIGITS[0].to_owned(),
        1..10_000 => return below_ten_thousand(value),
        10_000..100_000_000 => (10_000, "万"),
        _ => (100_000_000, "亿"),
    };
    let high = in_full(value / scale) + name;
    match value % scale {
        0 => high,
        rest if rest < scale / 10 => high + DIGITS[0] + &in_full(rest),
        rest => high + &in_full(rest),
    }
}

fn below_ten_thousand(value: u64) -> String {
    let mut spoken = String::new();
    let mut previous_place = None;
    for (digit, place) in groups(value, 10) {
        if previous_place.replace(place).is_some_and(|previous| previous > place + 1) {
            spoken.push_str(DIGITS[0]);
        }
        spoken.extend([DIGITS[digit as usize], PLACES[place]]);
    }
    spoken
}
