//! Tells the language of each sentence.
//!
//! Statistical detectors need a paragraph, and most requests are a few words. So the script decides first, then common
//! words and spellings, then the surrounding text. Trigram statistics judge only the text as a whole.

mod clues;

use whatlang::Lang;

use self::clues::{LATIN, Scores};
use crate::Language;
use crate::chars::{is_cyrillic, is_han, is_hangul, is_kana, is_latin};
use crate::sentences::Sentence;

/// The lead that a sentence needs to be read in another language than the text around it.
const SWITCHING_LEAD: u32 = 3;
const STATISTICS_SAMPLE_BYTES: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Is(Language),
    /// Some language that the model does not speak.
    Foreign,
    Unclear,
}

#[derive(Default, Clone, Copy)]
struct Evidence {
    latin_words: u32,
    latin: Scores,
    cyrillic: u32,
    /// Letters that Russian lacks, and letters of other scripts.
    foreign: u32,
    hangul: u32,
    han_and_kana: u32,
    japanese: u32,
    chinese: u32,
}

/// The language of `text` as a whole, or `None` if it is unclear or not one of the model's.
pub fn detect_language(text: &str) -> Option<Language> {
    overall(text, &Evidence::of(text), None).language()
}

/// The language of each sentence.
pub(crate) fn languages(text: &str, sentences: &[Sentence], likely: Option<Language>) -> Vec<Option<Language>> {
    let evidence: Vec<_> = sentences.iter().map(|sentence| Evidence::of(&text[sentence.range.clone()])).collect();
    let whole = overall(text, &Evidence::sum(&evidence), likely);
    let mut languages = Vec::with_capacity(sentences.len());
    for paragraph in sentences.split_inclusive(|sentence| sentence.ends_paragraph) {
        let evidence = &evidence[languages.len()..][..paragraph.len()];
        let context = Evidence::sum(evidence).verdict(whole);
        languages.extend(evidence.iter().map(|sentence| sentence.verdict(context).language()));
    }
    languages
}

fn overall(text: &str, evidence: &Evidence, likely: Option<Language>) -> Verdict {
    let by_clues = evidence.verdict(Verdict::Unclear);
    let is_latin_text = by_clues.language().map_or(evidence.latin_words > 0, Language::is_written_in_latin);
    if !is_latin_text {
        let likely = likely.map_or(Verdict::Unclear, Verdict::Is);
        return evidence.verdict(likely);
    }
    let sample = &text[..text.floor_char_boundary(STATISTICS_SAMPLE_BYTES)];
    // One common word in two is beyond what a related language shares.
    let is_certain = evidence.latin.iter().any(|&score| score >= evidence.latin_words);
    let by_statistics = (!is_certain).then(|| whatlang::detect(sample)).flatten().filter(whatlang::Info::is_reliable);
    match (by_clues, by_statistics.map(|info| info.lang())) {
        (Verdict::Unclear, Some(Lang::Eng)) => Verdict::Is(Language::English),
        (Verdict::Unclear, Some(Lang::Deu)) => Verdict::Is(Language::German),
        (Verdict::Unclear, Some(Lang::Spa)) => Verdict::Is(Language::Spanish),
        (Verdict::Unclear, Some(Lang::Fra)) => Verdict::Is(Language::French),
        (Verdict::Unclear, Some(Lang::Ita)) => Verdict::Is(Language::Italian),
        (Verdict::Unclear, None) => {
            let best = evidence.latin.iter().max();
            let is_possible = |language: &Language| evidence.latin_score(Verdict::Is(*language)).as_ref() == best;
            likely.filter(is_possible).map_or(Verdict::Unclear, Verdict::Is)
        }
        (verdict, None | Some(Lang::Eng | Lang::Deu | Lang::Spa | Lang::Fra | Lang::Ita)) => verdict,
        (_, Some(_)) => Verdict::Foreign,
    }
}

impl Verdict {
    fn language(self) -> Option<Language> {
        if let Self::Is(language) = self { Some(language) } else { None }
    }
}

impl Evidence {
    fn of(text: &str) -> Self {
        let mut evidence = Self::default();
        for stretch in crate::tags::outside(text) {
            for c in stretch.chars().filter(|c| !c.is_ascii()) {
                evidence.count_character(c);
            }
            let is_address = |chunk: &&str| chunk.contains('@') || chunk.contains("://") || chunk.contains(".com");
            let chunks = stretch.split(' ').filter(|chunk| !is_address(chunk));
            for word in chunks.flat_map(|chunk| chunk.split(|c| !is_latin(c))).filter(|word| !word.is_empty()) {
                clues::score(word, evidence.latin_words == 0, &mut evidence.latin);
                evidence.latin_words += 1;
            }
        }
        evidence
    }

    fn count_character(&mut self, c: char) {
        if is_kana(c) {
            self.han_and_kana += 1;
            self.japanese += 2;
        } else if is_han(c) {
            self.han_and_kana += 1;
            self.japanese += 2 * u32::from(clues::is_only_japanese(c));
            self.chinese += 3 * u32::from(clues::is_only_chinese(c));
        } else if is_hangul(c) {
            self.hangul += 1;
        } else if is_cyrillic(c) {
            self.cyrillic += 1;
            self.foreign += 30 * u32::from(!matches!(c, 'А'..='я' | 'ё' | 'Ё'));
        } else if matches!(c, '¿' | '¡') {
            self.latin[clues::SPANISH] += 3;
        } else if c.is_alphabetic() && !is_latin(c) {
            self.foreign += 1;
        }
    }

    fn sum(parts: &[Self]) -> Self {
        parts.iter().fold(Self::default(), |sum, part| Self {
            latin_words: sum.latin_words + part.latin_words,
            latin: std::array::from_fn(|index| sum.latin[index] + part.latin[index]),
            cyrillic: sum.cyrillic + part.cyrillic,
            foreign: sum.foreign.saturating_add(part.foreign),
            hangul: sum.hangul + part.hangul,
            han_and_kana: sum.han_and_kana + part.han_and_kana,
            japanese: sum.japanese + part.japanese,
            chinese: sum.chinese + part.chinese,
        })
    }

    fn verdict(&self, context: Verdict) -> Verdict {
        // Brand names and units are written in Latin letters everywhere, so they count only beside common words.
        let best_latin = self.latin.iter().copied().max().unwrap_or(0);
        let latin = self.latin_words.min(best_latin);
        let alphabetic = self.cyrillic.max(self.foreign).div_ceil(3);
        let other = self.han_and_kana.max(2 * self.hangul).max(alphabetic);
        if other == 0 || latin > other {
            self.latin_verdict(context, best_latin)
        } else if other == 2 * self.hangul {
            Verdict::Is(Language::Korean)
        } else if other == self.han_and_kana {
            let by_context = self.japanese == self.chinese && context == Verdict::Is(Language::Japanese);
            Verdict::Is(if self.japanese > self.chinese || by_context { Language::Japanese } else { Language::Chinese })
        } else if self.cyrillic > self.foreign {
            Verdict::Is(Language::Russian)
        } else {
            Verdict::Foreign
        }
    }

    fn latin_verdict(&self, context: Verdict, best: u32) -> Verdict {
        let mut leaders = (0..self.latin.len()).filter(|&index| self.latin[index] == best);
        let (Some(leader), None) = (leaders.next(), leaders.next()) else { return context };
        let lead_needed = match (context, self.latin_score(context)) {
            (Verdict::Foreign, Some(score)) => score + self.latin_words.max(SWITCHING_LEAD),
            (_, Some(score)) => score + SWITCHING_LEAD,
            (Verdict::Unclear, None) => 1,
            (_, None) => 2,
        };
        if best < lead_needed {
            return context;
        }
        LATIN.get(leader).map_or(Verdict::Foreign, |&language| Verdict::Is(language))
    }

    fn latin_score(&self, verdict: Verdict) -> Option<u32> {
        match verdict {
            Verdict::Is(language) => LATIN.iter().position(|&other| other == language).map(|index| self.latin[index]),
            Verdict::Foreign => Some(self.latin[LATIN.len()]),
            Verdict::Unclear => None,
        }
    }
}
