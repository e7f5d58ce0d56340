//! Whole numbers as words, in each language.

pub mod chinese;
pub mod english;
pub mod german;
pub mod japanese;
pub mod korean;
pub mod romance;
pub mod russian;

use crate::Language;

/// The largest number that every language here has words for.
pub const LARGEST: u64 = 999_999_999_999_999;

/// `value`, at most [`LARGEST`], as it is said when counting.
pub fn cardinal(value: u64, language: Language) -> String {
    match language {
        Language::English => english::cardinal(value),
        Language::Chinese => chinese::cardinal(value),
        Language::Japanese => japanese::cardinal(value),
        Language::Korean => korean::cardinal(value),
        Language::German => german::cardinal(value),
        Language::Spanish => romance::spanish(value),
        Language::French => romance::french(value),
        Language::Italian => romance::italian(value),
        Language::Russian => russian::cardinal(value),
    }
}

/// The digits of `text` one by one.
pub fn digit_by_digit(text: &str, language: Language) -> String {
    let mut spoken = String::new();
    for digit in text.chars().filter_map(|c| c.to_digit(10)) {
        if !spoken.is_empty() && !matches!(language, Language::Chinese | Language::Korean) {
            spoken.push(' ');
        }
        spoken.push_str(&cardinal(digit.into(), language));
    }
    spoken
}

/// The non-zero digits of `value` in `base`, highest first, each with its power.
fn groups(value: u64, base: u64) -> impl Iterator<Item = (u64, usize)> {
    let highest = value.checked_ilog(base).unwrap_or(0);
    (0..=highest)
        .rev()
        .map(move |power| (value / base.pow(power) % base, power as usize))
        .filter(|&(group, _)| group > 0)
}

/// The non-empty `words`, with spaces between them.
pub fn phrase<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let mut phrase = String::new();
    for word in words {
        if !phrase.is_empty() && !word.as_ref().is_empty() {
            phrase.push(' ');
        }
        phrase.push_str(word.as_ref());
    }
    phrase
}
