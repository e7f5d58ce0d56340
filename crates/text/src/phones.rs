//! Writes a pronunciation given in CMU phones or pinyin as the model's tags.

use crate::chars::is_han;
use crate::cursor::Cursor;
use crate::tags;

const TONED_VOWELS: [(char, &str); 6] =
    [('a', "āáǎà"), ('e', "ēéěè"), ('o', "ōóǒò"), ('i', "īíǐì"), ('u', "ūúǔù"), ('ü', "ǖǘǚǜ")];

/// What to speak for `pronunciation`, or what is wrong with it. A respelling comes back as it is.
pub fn spoken(word: &str, pronunciation: &str) -> Result<String, String> {
    if pronunciation.contains('[') {
        return match tags::outside(pronunciation).find_map(|rest| rest.find('[').map(|at| &rest[at..])) {
            Some(unknown) => Err(format!("{unknown} is not a CMU phone such as [EH1] or pinyin such as [h][ào]")),
            None => Ok(pronunciation.replace("] [", "][")),
        };
    }
    let bare = pronunciation.trim_matches('/');
    let is_stressed_vowel =
        |phone: &str| phone.ends_with(['0', '1', '2']) && tags::is_tag(&format!("[{}]", phone.to_uppercase()));
    if word.contains(is_han)
        && bare.chars().any(|c| matches!(c, '1'..='5') || is_toned(c))
        && !bare.contains(|c: char| c > 'ǜ' && c != '’')
    {
        let syllables =
            bare.split([' ', '\'', '’', '-']).flat_map(|part| part.split_inclusive(|c: char| c.is_ascii_digit()));
        syllables
            .map(|syllable| {
                pinyin(syllable).ok_or_else(|| format!("{syllable} is not one pinyin syllable, such as hao4 or hào"))
            })
            .collect()
    } else if bare.split_whitespace().any(is_stressed_vowel) {
        let tag = |phone: &str| Some(format!("[{}]", phone.to_uppercase())).filter(|tag| tags::is_tag(tag));
        bare.split_whitespace()
            .map(|phone| tag(phone).ok_or_else(|| format!("{phone} is not a CMU phone, such as R or EH1")))
            .collect()
    } else {
        Ok(pronunciation.to_owned())
    }
}

fn is_toned(c: char) -> bool {
    TONED_VOWELS.iter().any(|(_, toned)| toned.contains(c))
}

/// `hao4` or `hào` as `[h][ào]`.
fn pinyin(syllable: &str) -> Option<String> {
    let syllable = syllable.to_lowercase().replace("u:", "ü").replace('v', "ü");
    let mut cursor = Cursor::new(&syllable);
    let initial = cursor.eat_any(&["zh", "ch", "sh"]).map(str::to_owned);
    let initial = initial.or_else(|| cursor.one_of("bpmfdtnlgkhjqxrzcsyw").map(String::from));
    let mut rhyme = cursor.word().to_owned();
    if initial.as_deref().is_some_and(|initial| "jqxy".contains(initial)) {
        rhyme = rhyme.replace('ü', "u");
    }
    if let Some(tone) = cursor.value(1..=1, 1..=4) {
        // The mark goes on a, e or o in that order, and otherwise on the last vowel.
        let vowel = "aeo"
            .chars()
            .find(|&vowel| rhyme.contains(vowel))
            .or_else(|| rhyme.chars().rfind(|c| "iuü".contains(*c)))?;
        let toned = TONED_VOWELS.iter().find(|(plain, _)| *plain == vowel)?.1.chars().nth(tone as usize - 1)?;
        rhyme = rhyme.replacen(vowel, &toned.to_string(), 1);
    }
    let parts = initial.into_iter().chain([rhyme.replace("üè", "vè")]);
    parts.map(|part| Some(format!("[{part}]")).filter(|tag| tags::is_tag(tag))).collect()
}
