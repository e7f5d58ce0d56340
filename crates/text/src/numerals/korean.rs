use super::{groups, phrase};

const DIGITS: [&str; 10] = ["영", "일", "이", "삼", "사", "오", "육", "칠", "팔", "구"];
const PLACES: [&str; 4] = ["", "십", "백", "천"];
const SCALES: [&str; 4] = ["", "만", "억", "조"];
const NATIVE_ONES: [&str; 10] = ["", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉"];
const NATIVE_TENS: [&str; 10] = ["", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔"];

/// The Sino-Korean number.
pub fn cardinal(value: u64) -> String {
    if value == 0 {
        return DIGITS[0].to_owned();
    }
    phrase(groups(value, 10_000).map(|(group, power)| {
        let digits = groups(group, 10).flat_map(|(digit, place)| {
            let is_silent_one = digit == 1 && (place > 0 || (group == 1 && power == 1));
            [if is_silent_one { "" } else { DIGITS[digit as usize] }, PLACES[place]]
        });
        digits.chain([SCALES[power]]).collect::<String>()
    }))
}

/// The native number from 1 to 99, as it stands before a counter.
pub fn native(value: u64) -> String {
    if value == 20 {
        "스무".to_owned()
    } else {
        [NATIVE_TENS[value as usize / 10], NATIVE_ONES[value as usize % 10]].concat()
    }
}
